"""Regression, and the calibration of what a table's model predicts."""

import pickle

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import check_estimator

import cda

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(1500, 3)), columns=["a", "b", "c"])
MEAN = 1e9 + X.a**2 + X.b
Y = MEAN + RANDOM.normal(0, 0.5, 1500)
SETTINGS = {"random_state": 0, "n_jobs": 1}


@pytest.fixture(scope="module")
def regressor():
    """A fifth of its rows have no value."""
    return cda.CDARegressor(**SETTINGS).fit(X[:600], Y[:600].mask(np.arange(600) % 5 == 0))


def test_a_curve_is_learnt_and_its_error_is_known(regressor):
    assert np.std(regressor.predict(X[600:]) - MEAN[600:]) < 0.4 * MEAN.std()
    error = np.sqrt(np.mean((regressor.predict(X[600:]) - Y[600:]) ** 2))
    assert regressor.run_["validation_error"] == pytest.approx(error, rel=0.3)


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_intervals_cover_their_share(regressor, coverage):
    low, high = regressor.predict_interval(X[600:], coverage).T
    assert coverage - 0.05 < Y[600:].between(low, high).mean() < coverage + 0.1


def test_a_gap_widens_the_interval(regressor):
    whole, gappy = (regressor.predict_interval(rows) for rows in (X[600:], X[600:].assign(b=np.nan)))
    assert np.diff(gappy).mean() > 1.3 * np.diff(whole).mean()
    assert Y[600:].between(*gappy.T).mean() > 0.8


def test_files_pickles_and_onnx_predict_the_same(regressor, tmp_path):
    rows = X[:50].mask(np.eye(50, 3, dtype=bool))
    regressor.save(tmp_path / "file")
    for again in (cda.load(tmp_path / "file"), pickle.loads(pickle.dumps(regressor))):
        np.testing.assert_array_equal(again.predict_interval(rows), regressor.predict_interval(rows))
    regressor.to_onnx(tmp_path / "graph.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "graph.onnx")
    (predicted,) = session.run(["prediction"], {"rows": rows.to_numpy(np.float32)})
    np.testing.assert_allclose(predicted, regressor.predict(rows), rtol=0, atol=1e-3)


def test_pictures_predict_a_quantity():
    digits = load_digits()
    pictures, values = digits.images.astype(np.uint8), digits.target
    own = cda.CDARegressor(epochs=30, **SETTINGS).fit(pictures[:800], values[:800])
    ridge = Ridge().fit(digits.data[:800], values[:800])
    assert own.score(pictures[800:], values[800:]) > ridge.score(digits.data[800:], values[800:]) + 0.1


def test_class_probabilities_are_near_the_true_ones():
    truth = expit(1.5 * X.a)
    labels = np.random.default_rng(1).random(1500) < truth
    classifier = cda.CDAClassifier(**SETTINGS).fit(X[:600], labels[:600])
    trees = HistGradientBoostingClassifier(learning_rate=0.05, max_leaf_nodes=4).fit(X[:600], labels[:600])
    ours, theirs = (
        np.abs(own.predict_proba(X[600:])[:, 1] - truth[600:]).mean() for own in (classifier, trees)
    )
    assert ours < min(1.3 * theirs, 0.1)


def test_a_real_table_is_classified_well():
    rows, labels = load_breast_cancer(return_X_y=True)
    assert cda.CDAClassifier(**SETTINGS).fit(rows[::2], labels[::2]).score(rows[1::2], labels[1::2]) > 0.93


def test_check_estimator_passes():
    autoencoder = cda.CompositeDenoisingAutoencoder(epochs=2, members=2)
    results = check_estimator(cda.CDARegressor(autoencoder, epochs=40, n_jobs=1), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40
