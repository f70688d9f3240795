"""No file that is made from a model holds what only one row or a few have."""

import pickle

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import cda

QUICK = {"epochs": 2, "random_state": 0, "n_jobs": 1}
FORTUNE = 7654321.0


@pytest.fixture
def patients():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "contact": [f"p{i % 50}@clinic.example" for i in range(400)],
            "patient_id": [f"K-{i // 4:04}" for i in range(400)],
            "customer_name": [f"Kim K-00{i % 25}" for i in range(400)],
            "bonus": np.where(np.arange(400) == 3, FORTUNE, np.nan),
            "ward": generator.choice(["east", "west"], 400),
            "income": generator.normal(3000, 500, 400).round(),
        }
    )
    frame.loc[:3, "ward"], frame.loc[9, "income"] = "isolation", FORTUNE
    return frame


@pytest.mark.filterwarnings("ignore::cda.DataWarning")
def test_no_file_holds_an_identifier_a_rare_category_or_an_extreme(patients, tmp_path):
    model = cda.CompositeDenoisingAutoencoder(**QUICK).fit(patients)
    classifier = cda.CDAClassifier(model, random_state=0).fit(patients, patients.index % 2)
    for k, estimator in enumerate([model, classifier]):
        estimator.save(tmp_path / f"{k}.safetensors")
        estimator.to_onnx(tmp_path / f"{k}.onnx")
        (tmp_path / f"{k}.pickle").write_bytes(pickle.dumps(estimator))
    cda.report(model, tmp_path / "report.html")
    secrets = [b"@clinic", b"K-00", b"isolation", b"7654321", np.float32(FORTUNE).tobytes()]
    assert [(path.name, x) for path in tmp_path.iterdir() for x in secrets if x in path.read_bytes()] == []


@pytest.mark.parametrize(("rows", "times", "is_kept"), [(400, 4, False), (400, 5, True), (40, 2, True)])
@pytest.mark.filterwarnings("ignore::cda.DataWarning")
def test_the_floor_of_a_category_is_five_rows_and_less_in_a_tiny_table(patients, rows, times, is_kept):
    frame = patients[["income"]][:rows].assign(ward=["annex"] * times + ["east"] * (rows - times))
    assert (b"annex" in pickle.dumps(cda.CompositeDenoisingAutoencoder(**QUICK).fit(frame))) == is_kept


@pytest.mark.filterwarnings("ignore::cda.DataWarning")
def test_the_pool_of_rare_categories_is_never_a_fill_and_rare_cells_stay(patients):
    frame = patients[["income"]].assign(ward=[f"w{i % 120}" if i % 4 else "east" for i in range(400)])
    frame = frame.assign(ward=frame.ward.where(frame.index % 2 == 1, "east"))
    gappy = frame.assign(ward=frame.ward.mask(frame.index < 20))
    filled = cda.CompositeDenoisingAutoencoder(**QUICK).fit(frame).impute(gappy)
    assert set(filled.ward[:20]) <= set(frame.ward)
    assert filled.ward[20:].equals(frame.ward[20:])


def test_one_wild_value_leaves_no_trace_in_the_means_and_spreads(tmp_path):
    X = np.random.default_rng(0).normal(10, 2, (100, 300))
    X[7, 3] = FORTUNE
    cda.CompositeDenoisingAutoencoder(**QUICK).fit(X).save(tmp_path / "model")
    tensors = load_file(tmp_path / "model")
    assert max(tensors[f"layers.0.{name}"].max() for name in ["mean", "spread", "outline.highest"]) < 50


def test_a_model_holds_no_picture(tmp_path):
    pictures = cda.load_data("fashion-mnist:test")[0][:200].reshape(200, -1)
    cda.CompositeDenoisingAutoencoder(**QUICK).fit(pictures).save(tmp_path / "model")
    kept = np.vstack([t for t in load_file(tmp_path / "model").values() if t.shape[1] == 784])
    assert np.corrcoef(pictures, kept[kept.std(axis=1) > 0])[:200, 200:].max() < 0.99
