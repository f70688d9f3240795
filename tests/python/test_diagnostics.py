import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError

import cda

LABELS = load_digits().target[:200]


def effective_inputs(filters):
    return (filters**2).sum(axis=1) ** 2 / (filters**4).sum(axis=1)


def roughness(filters):
    steps = sum((np.diff(filters.reshape(-1, 8, 8), axis=axis) ** 2).sum(axis=(1, 2)) for axis in [1, 2])
    return steps / (filters**2).sum(axis=1)


def test_statistics_follow_their_definitions(make, digits):
    model = make(epochs=60, learning_rate=0.2).fit(digits)
    weights, initial = model.components_.astype(float), make(epochs=0).fit(digits).components_
    lengths = np.linalg.norm(weights, axis=1)
    cosines = (weights * initial).sum(axis=1) / lengths / np.linalg.norm(initial, axis=1)
    shapeless = (effective_inputs(weights) >= 2 / 3 * 64 / 3) & (
        roughness(weights) >= 2 / 3 * np.median(roughness(initial))
    )
    undertrained = (cosines >= 0.5) | (lengths < np.quantile(lengths, 0.9) / 2) | shapeless
    assert 0 < undertrained.mean() < 1
    mass = weights**4 / (weights**4).sum(axis=1, keepdims=True)
    radii = np.sqrt(sum(mass @ axis**2 - (mass @ axis) ** 2 for axis in np.divmod(np.arange(64), 8)))

    for block, units in zip(cda.block_statistics(model), [np.arange(8), np.arange(8, 20)], strict=True):
        trained = units[~undertrained[units]]
        assert block["undertrained"] == undertrained[units].mean()
        assert block["radius"] == pytest.approx(np.median(radii[trained]))
        assert block["effective_inputs"] == pytest.approx(np.median(effective_inputs(weights[trained])))
        assert block["probe_error"] is None


def test_report_takes_estimators_and_files(make, digits, tmp_path):
    model = make(schedule="independent").fit(digits)
    model.save(tmp_path / "model")
    page = tmp_path / "page.html"
    blocks = cda.block_statistics(tmp_path / "model", digits, LABELS)
    assert [block["noise"] for block in blocks] == [0.3, 0.1]

    result = cda.report({"<mine>": model}, page, digits, LABELS, title="Digits")
    assert result["blocks"] == [{"model": "<mine>", **block} for block in blocks]
    assert [[len(cell) for cell in row] for row in result["concatenation"]["errors"]] == [[0, 1], [1, 0]]
    assert "<h1>Digits</h1>" in page.read_text("utf-8")

    result = cda.report([model, tmp_path / "model"], page)
    assert [block["model"] for block in result["blocks"][::2]] == ["Model 1", str(tmp_path / "model")]
    assert result["concatenation"] is None


def test_errors_are_measured_on_the_test_rows(make, digits):
    model = make().fit(digits)
    right, wrong = (
        cda.block_statistics(model, digits, LABELS, X_test=digits, y_test=labels)[1]["probe_error"]
        for labels in [LABELS.astype(float), (LABELS + 1) % 10]
    )
    assert right < 0.2
    assert wrong > 0.8


def test_refusals_write_nothing(make, digits, tmp_path):
    model = make().fit(digits)
    model.save(tmp_path / "model")
    page = tmp_path / "page.html"
    for message, arguments in {
        "no models": ([], page),
        "int is no model": ([3], page),
        "overwrite": (tmp_path / "model", tmp_path / "model"),
        "no X": (model, page, None, LABELS),
        "200 rows but 199 labels": (model, page, digits, LABELS[1:]),
    }.items():
        with pytest.raises(cda.InputError, match=message):
            cda.report(*arguments)
    with pytest.raises(NotFittedError):
        cda.report(make(), page)
    assert not page.exists()


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert [{"model": "joint", **block} for block in names["blocks"]] == names["numbers"]["blocks"][2:]
    assert "Validation error" in Path("report.html").read_text("utf-8")
