import functools

import numpy as np
import pytest
from sklearn.datasets import load_digits

import cda


@pytest.fixture
def digits():
    """200 pictures of 8 × 8 pixels, flat, as fractions."""
    return (load_digits().data[:200] / 16).astype(np.float32)


@pytest.fixture
def make():
    """Makes a small, seeded estimator; keywords override."""
    return functools.partial(
        cda.CompositeDenoisingAutoencoder,
        preset="paper",
        noise=(0.3, 0.1),
        units=(8, 12),
        epochs=2,
        precision="float32",
        random_state=0,
        n_jobs=1,
    )
