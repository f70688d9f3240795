"""Whatever was stored with a release still opens, and gives what it gave then."""

import json
import pickle
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from safetensors.numpy import load_file
from sklearn.base import clone
from store import HERE, outputs_of, pickled_outputs_of, rows_in, training
from store_jobs import JOBS

import cda


@pytest.fixture(params=sorted(HERE.glob("*/*/expected.npz")), ids=lambda path: "-".join(path.parts[-3:-1]))
def folder(request):
    return request.param.parent


def assert_as_then(outputs, folder):
    with np.load(folder / "expected.npz") as expected:
        for name, values in outputs.items():
            assert_allclose(values, expected[name], rtol=1e-3, atol=1e-4, err_msg=name)


def test_a_model_and_a_classifier(folder):
    model, classifier = cda.load(folder / "model.safetensors"), cda.load(folder / "classifier.safetensors")
    assert_as_then(outputs_of(model, classifier, rows_in(folder)), folder)
    assert list(classifier.classes_) == ["ant", "bee", "cat"]


def test_pickles(folder):
    estimators, rows = pickle.loads((folder / "estimators.pickle").read_bytes()), rows_in(folder)
    assert_as_then(outputs_of(estimators["autoencoder"], estimators["classifier"], rows), folder)
    assert_as_then(pickled_outputs_of(estimators, rows), folder)
    for estimator in estimators.values():
        assert repr(clone(estimator)) == repr(estimator)


def test_a_checkpoint(folder, tmp_path):
    shutil.copy(folder / "checkpoint.safetensors", tmp_path / "model.checkpoint")
    line = training(folder.name, next(folder.glob("rows.*")), tmp_path / "model")
    assert json.loads(subprocess.check_output([*line, "--resume", "--json"]))["resumed_from_step"] > 0
    assert "examples" not in load_file(tmp_path / "model")  # Those of pictures hold ten.
    losses = [epoch["loss"] for epoch in cda.load(tmp_path / "model").history_]
    # Another processor rounds otherwise, and training magnifies that.
    with np.load(folder / "expected.npz") as expected:
        assert_allclose(losses, expected["losses"], rtol=0.05)


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*/outputs.npz")), ids=lambda path: path.parent.name)
def test_a_jobs_model_and_its_pickle(path):
    pickled = pickle.loads(path.with_name("model.pickle").read_bytes())
    with np.load(path) as then:
        for model in (cda.load(path.with_name("model.safetensors")), pickled):
            for name, values in JOBS[path.parent.name].outputs(model, then["data"]).items():
                assert_allclose(values, then[name], rtol=1e-3, atol=1e-3, err_msg=name)
