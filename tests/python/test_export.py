"""Models outside cda: in ONNX Runtime, and through the safetensors library."""

import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file

import cda

ROOT = Path(__file__).parents[2]
RANDOM = np.random.default_rng(0)
LABELS = np.array(["ant", "bee", "é"])[np.arange(150) % 3]
PIXELS = (RANDOM.integers(0, 150, (150, 64)) + 50 * (np.arange(150) % 3)[:, None]).astype(np.uint8)
NUMBERS = RANDOM.normal([5, -300, 0, 1], [1, 50, 0, 0.01], (150, 4)).astype(np.float32)
GAPPY = np.where(RANDOM.random(NUMBERS.shape) < 0.1, np.nan, NUMBERS)
COUNTS = RANDOM.poisson(3, (150, 40)) * (np.arange(150) != 149)[:, None]
CASES = {
    "paper": (PIXELS, {"preset": "paper"}),
    "sigmoid stack": (PIXELS, {"preset": "paper", "layers": 2}),
    "fast": (PIXELS, {"preset": "fast", "components": 20}),
    "fractions": (PIXELS / 255, {"preset": "fast", "components": 0}),
    "standardised": (NUMBERS, {"preset": "fast"}),
    "best": (PIXELS, {"preset": "best", "components": 20}),
    "table": (GAPPY, {"preset": "table", "bins": 4}),
    "table stack": (GAPPY, {"preset": "table", "layers": 2}),
    "counts": (COUNTS, {"preset": "counts", "size_factors": True}),
    "words": (COUNTS, {"preset": "counts", "size_factors": False, "schedule": "independent"}),
}


def autoencoder(**options):
    small = {"units": 24, "epochs": 2, "detector": False, "random_state": 0, "n_jobs": 1}
    return cda.CompositeDenoisingAutoencoder(**small | options)


def run(path, rows, dtype=np.float32):
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path).run(None, {"rows": np.asarray(rows, dtype)})


@pytest.mark.parametrize(("X", "options"), CASES.values(), ids=CASES)
def test_onnx_runtime_gives_the_features_of_new_rows(X, options, tmp_path):
    fitted = autoencoder(**options).fit(X[:100])
    fitted.to_onnx(tmp_path / "a.onnx")
    assert_allclose(run(tmp_path / "a.onnx", X)[0], fitted.transform(X), atol=1e-4, rtol=0)


@pytest.mark.parametrize("case", ["paper", "best", "table", "counts"])
@pytest.mark.parametrize("tuning", [{"finetune": False}, {"method": "modern", "epochs": 3, "validation": 0}])
def test_onnx_runtime_gives_the_probabilities_and_labels(case, tuning, tmp_path):
    X, options = CASES[case]
    classifier = cda.CDAClassifier(autoencoder(**options), **tuning).fit(X, LABELS)
    classifier.to_onnx(tmp_path / "a.onnx")
    probabilities, labels = run(tmp_path / "a.onnx", X)
    assert_allclose(probabilities, classifier.predict_proba(X), atol=1e-4, rtol=0)
    assert_array_equal(labels, classifier.predict(X))


def test_a_table_goes_in_by_the_files_own_metadata(tmp_path):
    table = pd.DataFrame(
        {
            "kind": pd.Series(LABELS).mask(np.isnan(GAPPY[:, 1])),
            "size": GAPPY[:, 0],
            "stamp": 1.7e9 + RANDOM.uniform(0, 50, 150),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(0, 90, 150), "D"),
        }
    )
    fitted = autoencoder().fit(table)
    fitted.to_onnx(tmp_path / "a.onnx")
    metadata = {entry.key: json.loads(entry.value) for entry in onnx.load(tmp_path / "a.onnx").metadata_props}
    rows = table.assign(
        kind=table["kind"].map({name: k for k, name in enumerate(metadata["categories"]["kind"])}),
        day=(table["day"] - pd.Timestamp(0)).dt.days,
    )[metadata["columns"]]
    assert_allclose(run(tmp_path / "a.onnx", rows, np.float64)[0], fitted.transform(table), atol=1e-4, rtol=0)


def test_the_command_writes_the_same_files(tmp_path):
    classifier = cda.CDAClassifier(autoencoder(), finetune=False).fit(PIXELS, LABELS)
    for fitted in (classifier, classifier.autoencoder_):
        fitted.save(tmp_path / "saved")
        fitted.to_onnx(tmp_path / "python.onnx")
        subprocess.run(
            [ROOT / "build/cda", "export", "saved", "-o", "command.onnx"], cwd=tmp_path, check=True
        )
        assert (tmp_path / "command.onnx").read_bytes() == (tmp_path / "python.onnx").read_bytes()


@pytest.mark.parametrize(("X", "options"), CASES.values(), ids=CASES)
def test_the_manual_names_every_tensor(X, options, tmp_path):
    autoencoder(**options).fit(X).save(tmp_path / "model")
    manual = (ROOT / "docs/model-file.md").read_text("utf-8")
    names = {name.split(".")[-1].replace("hidden_3", "hidden_2") for name in load_file(tmp_path / "model")}
    assert [name for name in names if name + "`" not in manual] == []


def test_only_a_model_replaces_a_model(make, digits, tmp_path):
    path = tmp_path / "model"
    make().fit(digits).save(path)
    saved, loaded = path.read_bytes(), cda.load(path)
    for write in (loaded.to_onnx, lambda path: cda.report(loaded, path)):
        with pytest.raises(cda.InputError, match="overwrite a model"):
            write(path)
        for _ in range(2):
            write(tmp_path / "other")
    loaded.save(path)
    assert path.read_bytes() == saved
