"""Rows without a label, in classifiers that have few."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.frozen import FrozenEstimator

import cda

X, Y = load_digits(return_X_y=True)
X = X.reshape(-1, 8, 8)


@pytest.fixture(scope="module")
def frozen():
    return FrozenEstimator(
        cda.CompositeDenoisingAutoencoder(epochs=10, random_state=0, n_jobs=1).fit(X[:1300])
    )


def three_of_each(labels):
    few = np.full(1300, -1)
    for label in range(10):
        few[np.flatnonzero(labels == label)[:3]] = label
    return few


def test_labels_spread_to_the_other_rows(frozen, tmp_path):
    few = three_of_each(Y)
    spread, probe = (
        cda.CDAClassifier(frozen, finetune=on, missing_label=-1).fit(X[:1300], few) for on in (True, False)
    )
    assert (spread.run_["method"], probe.run_["method"]) == ("spread", "probe")
    accuracy = spread.score(X[1300:], Y[1300:])
    assert accuracy > probe.score(X[1300:], Y[1300:]) + 0.03
    assert spread.predict_proba(X[1300:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.15)
    spread.save(tmp_path / "saved")
    assert np.array_equal(cda.load(tmp_path / "saved").predict(X), spread.predict(X))


def test_labels_that_neighbours_do_not_share_are_not_spread(frozen):
    few = three_of_each(np.random.default_rng(0).permutation(Y[:1300]))
    assert cda.CDAClassifier(frozen, missing_label=-1).fit(X[:1300], few).run_["method"] == "probe"
