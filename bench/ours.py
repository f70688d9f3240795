"""cda's side, through the public Python package."""

import math
import time
from pathlib import Path

import cda
import workloads


def version() -> str:
    return f"cda {cda.__version__}"


def step_rate(batch: int, precision: str, seconds: float) -> float:
    """Rows a second. The time of a fit with no epochs is taken off, as set-up."""
    images = workloads.random_images()

    def time_fit(epochs: int) -> float:
        autoencoder = cda.CompositeDenoisingAutoencoder(
            preset="paper",
            noise=workloads.NOISE,
            units=workloads.UNITS,
            epochs=epochs,
            batch_size=batch,
            learning_rate=workloads.LEARNING_RATE,
            precision=precision,
            random_state=0,
        )
        start = time.perf_counter()
        autoencoder.fit(images)
        return time.perf_counter() - start

    epochs = math.ceil(seconds / time_fit(1))  # Also the warm-up.
    return epochs * len(images) / (time_fit(epochs) - time_fit(0))


def fast_recipe(seed: int, folder: Path) -> float:
    """Seconds from images in memory to a model. The features go into `folder`."""
    images, _ = workloads.read_cifar("train")
    start = time.perf_counter()
    autoencoder = cda.CompositeDenoisingAutoencoder(preset="fast", random_state=seed).fit(images)
    seconds = time.perf_counter() - start
    workloads.write_features(autoencoder.transform, folder)
    return seconds
