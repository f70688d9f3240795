import csv
import io
from pathlib import Path

import numpy as np
import pytest

HEADER = "id,=height,weight,size\n"


@pytest.fixture
def people(cda):
    """people.csv and its model, in which weight and size follow height."""
    generator = np.random.default_rng(0)
    lines = [
        f"P{i:03},{cm:.1f},{cm - 100 + generator.normal():.1f},{'large' if cm > 170 else 'small'}\n"
        for i, cm in enumerate(generator.normal(170, 10, 300))
    ]
    Path("people.csv").write_text(HEADER + "".join(lines))
    cda("train people.csv -o model --epochs 1")


def test_the_csv_has_identifiers_scores_and_the_columns_at_fault(cda, people):
    Path("new.csv").write_text(
        HEADER + "a,178,78,large\nb,1780,78,large\nc,185,85,small\nd,,63,small\n@e,,,\nf,163,63,huge\n"
    )
    header, *rows = csv.reader(io.StringIO(cda("score model new.csv -o -").stdout))
    assert header == ["id", "score", "p_value", "top_1", "top_2", "top_3"]
    usual, tall, mislabelled, with_gap, empty, unknown = rows
    assert float(usual[2]) > 0.05
    assert float(tall[2]) == pytest.approx(1 / 301, rel=1e-5)
    assert tall[3] == "'=height"
    assert float(mislabelled[2]) < 0.05
    assert set(with_gap[3:]) == {"weight", "size", ""}
    assert empty == ["'@e", "0", "1", "", "", ""]
    assert unknown[3] == "size"
    assert float(unknown[2]) < 0.05


def test_the_report_lists_the_oddest_rows_and_keeps_their_text_as_text(cda, people):
    Path("new.csv").write_text(Path("people.csv").read_text() + "<b>giant,1780,78,large\n")
    cda("report model --data new.csv -o report.html")
    page = Path("report.html").read_text()
    oddest = page.split("contributed most</th></tr>")[1].split("</tr>")[0]
    assert "301 (&#60;b&#62;giant)" in oddest
    assert "=height = 1780" in oddest
    assert "<b>giant" not in page


def test_samples_of_a_table_keep_its_spread_and_its_relations(cda, people):
    cda("train people.csv -o model --no-detector")
    rows = list(csv.DictReader(io.StringIO(cda("sample model -n 500 -o -").stdout)))
    height, weight = np.array([[row["'=height"], row["weight"]] for row in rows], float).T
    assert height.std() == pytest.approx(10, rel=0.3)
    assert np.corrcoef(height, weight)[0, 1] > 0.8
    assert np.mean((height > 170) == [row["size"] == "large" for row in rows]) > 0.85


def test_a_npy_file_holds_the_same_scores_as_one_vector(cda, people):
    summary = cda.json("score model people.csv -o scores.npy")
    cda("score model people.csv -o scores.csv --top 0")
    table = np.loadtxt("scores.csv", delimiter=",", skiprows=1, usecols=[1, 2], dtype=np.float32)
    np.testing.assert_array_equal(np.load("scores.npy"), table[:, 0], strict=True)
    assert summary == {
        "output": "scores.npy",
        "rows": 300,
        "unusual_rows": np.sum(table[:, 1] < 0.05),
        "suspect_cells": None,
    }


def test_images_are_scored_with_a_note_on_their_p_values(cda, model):
    result = cda("score model images.npy -o - --top 1")
    assert result.stdout.startswith("score,p_value,top_1\n")
    assert result.stdout.count(",column_") == 120
    assert "optimistic" in result.stderr


def test_bad_input_is_refused_and_nothing_is_written(cda, model):
    np.save("narrow.npy", np.ones((3, 5)))
    cda.refuses("score model narrow.npy -o -", "5 columns", "36")
    cda.refuses("score model narrow.npy -o scores.csv", "5 columns", "36")
    cda.refuses("score model images.npy -o scores.txt", ".npy or .csv")


def test_a_searchs_model_has_a_detector(cda):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(120, 3)))
    cda("search rows.npy -o out --strategy paper --preset table --levels 0.3,0.1 --units 8 --epochs 1")
    result = cda("score out/best.safetensors rows.npy -o scores.npy")
    assert "under 0.05" in result.stdout
    assert "optimistic" not in result.stderr
