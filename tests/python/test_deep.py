"""Deep networks and members, on plain numbers."""

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.frozen import FrozenEstimator

import cda

DEEP = {"depth": 3, "members": 2, "dropout": 0.1, "weight_decay": 0.1, "average": 5}
RECIPES = {
    "fast": {"preset": "fast"},
    "squared": {"preset": "table", "loss": "squared", "activation": "silu", "detector": False},
}
X = np.random.default_rng(0).normal(size=(700, 4)).astype(np.float32)
# No line parts these classes: the best errs on about a third of the rows.
Y = np.where(X[:, 0] * X[:, 1] > 0, "same", "opposite")


def trained(**options):
    small = {"units": 32, "epochs": 3, "random_state": 0, "n_jobs": 1}
    return cda.CompositeDenoisingAutoencoder(**small | DEEP | options).fit(X[:400])


def run(fitted, path):
    fitted.to_onnx(path)
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path).run(None, {"rows": X})


@pytest.fixture(scope="module", params=RECIPES.values(), ids=RECIPES)
def recipe(request):
    return request.param


@pytest.fixture(scope="module")
def deep(recipe):
    return trained(**recipe)


@pytest.fixture(scope="module")
def tuned(deep):
    return cda.CDAClassifier(FrozenEstimator(deep), epochs=60, validation=0).fit(X[:400], Y[:400])


@pytest.mark.parametrize(
    "change", [{"depth": 2}, {"dropout": 0}, {"weight_decay": 0}, {"average": 0}], ids=str
)
def test_each_option_changes_the_features(recipe, deep, change):
    assert np.abs(trained(**recipe | change).transform(X) - deep.transform(X)).max() > 1e-3


def test_the_first_member_gives_the_features_and_all_denoise(recipe, deep):
    alone = trained(**recipe, members=1)
    assert_array_equal(deep.transform(X), alone.transform(X))
    assert np.abs(deep.denoise(X) - alone.denoise(X)).max() > 1e-3


def test_onnx_runtime_gives_the_features(deep, tmp_path):
    assert_allclose(run(deep, tmp_path / "a.onnx")[0], deep.transform(X), atol=1e-4, rtol=0)


def test_finetuning_learns_what_no_line_can_and_beats_the_probe(deep, tuned):
    probe = cda.CDAClassifier(FrozenEstimator(deep), finetune=False).fit(X[:400], Y[:400])
    assert tuned.score(X[400:], Y[400:]) > max(0.9, probe.score(X[400:], Y[400:]))


def test_a_finetuned_classifier_is_the_same_from_its_file_and_in_onnx_runtime(tuned, tmp_path):
    tuned.save(tmp_path / "classifier")
    loaded = cda.load(tmp_path / "classifier").set_params(n_jobs=1)  # Other threads would round otherwise.
    assert_array_equal(loaded.predict_proba(X), tuned.predict_proba(X))
    probabilities, labels = run(tuned, tmp_path / "a.onnx")
    assert_allclose(probabilities, tuned.predict_proba(X), atol=1e-4, rtol=0)
    assert_array_equal(labels, tuned.predict(X))
