"""Model files, pickles and training in parts."""

import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import cda

COMMAND = os.environ.get("CDA_COMMAND", Path(__file__).parents[2] / "build/cda")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors"


@pytest.mark.parametrize("preset", ["paper", "fast", "table"])
def test_a_loaded_model_is_the_saved_one(make, digits, path, preset):
    frame = pd.DataFrame(digits).add_prefix("größe ")
    ae = make(preset=preset, random_state=None).fit(frame)
    ae.save(path)
    loaded = cda.load(str(path)).set_params(n_jobs=1)
    assert_array_equal(loaded.transform(frame), ae.transform(frame))
    assert_array_equal(loaded.feature_names_in_, frame.columns)
    assert loaded.history_ == ae.history_
    assert_array_equal(clone(loaded).fit(frame).components_, ae.components_)


def test_python_and_the_command_write_the_same_file(make, digits, path, tmp_path):
    images = (digits * 255).astype(np.uint8).reshape(-1, 8, 8)
    np.save(tmp_path / "images.npy", images)
    flags = "--preset paper --noise 0.3,0.1 --units 8,12 --epochs 2 --precision float32 --seed 7 --threads 1"
    subprocess.run([COMMAND, "train", tmp_path / "images.npy", "-o", path, *flags.split()], check=True)
    make(random_state=7).fit(images).save(tmp_path / "python.safetensors")
    assert (tmp_path / "python.safetensors").read_bytes() == path.read_bytes()


def test_bad_files_and_paths_are_named(make, digits, path):
    with pytest.raises(cda.InputError, match=path.name):
        cda.load(path)
    ae = make().fit(digits)
    with pytest.raises(cda.InputError, match="absent"):
        ae.save(path.parent / "absent" / path.name)
    ae.save(path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(cda.InputError, match=path.name):
        cda.load(path)


def test_errors_cross_between_processes():
    error = pickle.loads(pickle.dumps(cda.InputError("the message")))
    assert isinstance(error, ValueError)
    assert isinstance(error, cda.Error)
    assert str(error) == "the message"


def test_a_new_fit_forgets_the_old_one(make, digits):
    ae = make().partial_fit(pd.DataFrame(digits[:, :10]).add_prefix("old"))
    assert ae.components_.shape == (20, 10)
    ae.fit(digits).partial_fit(digits)
    assert not hasattr(ae, "feature_names_in_")
    assert_array_equal(ae.components_, make().fit(digits).partial_fit(digits).components_)


def test_partial_fit_moves_through_the_cascade(make, digits):
    ae = make().partial_fit(digits).partial_fit(digits)
    before = ae.components_
    ae.partial_fit(digits, stage=2).partial_fit(digits[:1])
    assert [epoch["stage"] for epoch in ae.history_] == [1, 1, 2, 2]
    assert_array_equal(ae.components_[:8], before[:8])
    assert (ae.components_[8:] != before[8:]).any(axis=1).all()


@pytest.mark.parametrize("stage", [0, 3, 1.5])
def test_a_stage_outside_the_cascade_changes_nothing(make, digits, stage):
    ae = make().partial_fit(digits)
    with pytest.raises(cda.InputError, match=r"(?i)stage"):
        ae.partial_fit(digits, stage=stage)
    assert_array_equal(
        ae.partial_fit(digits).components_, make().partial_fit(digits).partial_fit(digits).components_
    )


def test_a_pickle_keeps_the_optimisers_state_and_a_model_file_does_not(make, digits, path):
    ae = make(optimizer="adam").partial_fit(digits)
    unpickled = pickle.loads(pickle.dumps(ae))
    ae.save(path)
    loaded = cda.load(path).set_params(n_jobs=1)
    expected = ae.partial_fit(digits).components_
    assert_array_equal(unpickled.partial_fit(digits).components_, expected)
    assert not np.array_equal(loaded.partial_fit(digits).components_, expected)


def test_partial_fit_goes_on_alike_after_fit_and_after_load(make, digits, path):
    frame = pd.DataFrame(digits).add_prefix("pixel")
    ae = make().fit(frame)
    ae.save(path)
    loaded = cda.load(path).set_params(n_jobs=1).partial_fit(frame)
    assert_array_equal(ae.partial_fit(frame).components_, loaded.components_)
    assert [epoch["stage"] for epoch in loaded.history_] == [1, 1, 2, 2, 2]
    assert loaded.history_[-1]["loss"] < loaded.history_[0]["loss"]
    assert_array_equal(loaded.feature_names_in_, frame.columns)
