"""The jobs on a table that take one command, and regression."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cda import load


@pytest.fixture
def people(cda):
    """people.csv: weight follows height, to within 2."""
    random = np.random.default_rng(0)
    height = random.normal(170, 10, 240).round(1)
    table = pd.DataFrame({"id": [f"P{i:03}" for i in range(240)], "height": height})
    table["weight"] = (height - 100 + random.normal(0, 2, 240)).round(1)
    table["town"] = random.choice(["Leeds", "Perth"], 240)
    table.to_csv("people.csv", index=False)
    return table


def test_impute_trains_fills_and_says_how_well(cda, people):
    gappy = people.assign(weight=people.weight.mask(people.index < 30), town=people.town.shift())
    gappy.to_csv("gappy.csv", index=False)
    (line,) = cda.json("impute gappy.csv --columns weight -o filled.csv --save-model m")["columns"]
    assert (line["column"], line["filled"], line["cells"]) == ("weight", 30, 210)
    assert 1.6 < line["error"] < 3 < 8 < line["baseline"]
    filled = pd.read_csv("filled.csv")
    assert (filled.weight - people.weight).abs().max() < 8
    assert filled.town.isna().sum() == 1

    figure = f"±{line['error']:.3g}"
    assert figure in cda("impute m gappy.csv -o filled.csv").stdout
    cda("report m -o report.html")
    assert figure in Path("report.html").read_text("utf-8")

    seed = cda.json("impute m gappy.csv --draws 1 -o first.csv")["seed"]
    cda("impute m gappy.csv --draws 1 -o second.csv")
    cda(f"impute m gappy.csv --draws 1 -o third.csv --seed {seed}")
    first, second, third = (Path(f"{name}_1.csv").read_text() for name in ("first", "second", "third"))
    assert third == first != second


def test_score_finds_the_wrong_cells_of_its_own_file(cda, people):
    wrong = people.copy()
    wrong.loc[3, "weight"], wrong.loc[7, "town"] = 712.5, "Leesd"
    wrong.to_csv("wrong.csv", index=False)
    cda("score wrong.csv -o scores.csv --cells cells.csv")
    assert set(pd.read_csv("scores.csv").score.nlargest(2).index) == {3, 7}
    cells = pd.read_csv("cells.csv")
    assert list(cells) == ["row", "column", "value", "expected", "low", "high", "p_value", "id"]
    worst = cells.nsmallest(2, "p_value").sort_values("row")
    assert worst[["row", "column", "value", "id"]].to_numpy().tolist() == [
        [4, "weight", "712.5", "P003"],
        [8, "town", "Leesd", "P007"],
    ]
    assert worst.low.iloc[0] < people.height[3] - 100 < worst.high.iloc[0]


def test_a_sound_cell_is_not_blamed_for_one_that_follows_from_it(cda):
    random = np.random.default_rng(1)
    area = random.uniform(30, 200, 300)
    price = 2500 * area * random.normal(1, 0.03, 300)
    price[0] /= 1000
    rooms = (area / 35 + random.normal(0, 0.4, 300)).round()
    pd.DataFrame({"area": area, "rooms": rooms, "price": price}).to_csv("flats.csv", index=False)
    cda("score flats.csv -o scores.csv --cells cells.csv")
    assert pd.read_csv("cells.csv").query("row == 1").column.tolist() == ["price"]


def test_denoise_trains_and_mends(cda, people):
    people.assign(weight=people.weight.mask(people.index == 3, 712.5)).to_csv("wrong.csv", index=False)
    mended = pd.read_csv(io.StringIO(cda("denoise wrong.csv -o -").stdout))
    assert (mended.weight - people.weight).abs().max() < 10


def test_samples_obey_what_is_given_and_the_check_tells_good_from_bad(cda, people):
    cda("train people.csv -o m")
    good = cda.json("sample m -n 500 --check people.csv -o samples.csv")["check"]
    assert good["detector_auc"] < 0.62
    assert 0.35 < good["nearer"] < 0.65
    bad = cda.json("sample m -n 500 --given height=180 --given town=Perth --check people.csv -o tall.csv")
    assert bad["check"]["detector_auc"] > 0.95
    tall = pd.read_csv("tall.csv")
    assert (set(tall.height), set(tall.town)) == ({180}, {"Perth"})
    assert tall.weight.mean() == pytest.approx(80, abs=1.5)
    cda.refuses("sample m --given town=Prth -o s.csv", "no category 'Prth'", "Did you mean 'Perth'")
    cda.refuses("sample m --given height=1.8 -o s.csv", "'height' cannot be '1.8'")


def test_a_quantity_is_regressed_on(cda, people):
    cda("train people.csv --label weight -o m")
    assert cda.json("finetune m people.csv --label weight -o r")["task"] == "regress"
    assert cda.json("predict r people.csv --label weight --interval 0.8 -o p.csv")["error"] < 3.5
    predicted = pd.read_csv("p.csv")
    assert list(predicted) == ["id", "prediction", "low", "high"]
    assert 0.7 < people.weight.between(predicted.low, predicted.high).mean() < 0.95
    cda("predict r people.csv -o p.npy")
    np.testing.assert_allclose(np.load("p.npy"), predicted.prediction)
    assert "regression" in cda("info r").stdout
    assert "a prediction" in cda("export r -o r.onnx").stdout
    cda.refuses("predict r people.csv --probabilities -o p.csv", "--interval")
    cda.refuses("finetune m people.csv --label id --task regress -o x", "'P000' is no number")


def test_columns_are_shown_without_training(cda, people):
    Path("t.csv").write_text(people.to_csv(index=False) + "P999,?,70,Leeds\n")
    assert cda.json("columns t.csv")["columns"] == [
        {"name": "id", "role": "identifier"},
        {"name": "height", "role": "input", "type": "number", "gaps": 1},
        {"name": "weight", "role": "input", "type": "number", "gaps": 0},
        {"name": "town", "role": "input", "type": "category", "gaps": 0, "categories": ["Leeds", "Perth"]},
    ]
    assert f"{people.height.min()} to {people.height.max()}" in cda("columns t.csv").stdout


def test_a_one_line_job_is_refused_before_it_trains(cda, people):
    cda.refuses("impute people.csv -o people.csv", "people.csv")
    cda.refuses("impute model.safetensors -o out.csv", "DATA is required")
    cda.refuses("score people.csv -o out.csv --cells out.csv", "a file of its own")
    cda.refuses("score people.csv -o out.csv --save-model people.csv", "people.csv")


@pytest.fixture
def houses():
    """Long numbers, a flag that four rows have, and a year that needs a garage."""
    random = np.random.default_rng(0)
    garage = random.choice(["none", "brick"], 400)
    table = pd.DataFrame(
        {
            "latitude": random.normal(51, 1, 400).round(8),
            "price": random.lognormal(10, 0.8, 400).round(2),
            "flooded": (np.arange(400) < 4).astype(int),
            "garage": garage,
            "year": np.where(garage == "none", np.nan, random.integers(1950, 2000, 400)),
        }
    )
    table.to_csv("houses.csv", index=False)
    return table


def test_denoising_and_sampling_respect_digits_rare_codes_and_structural_gaps(cda, houses):
    cda("denoise houses.csv -o mended.csv --save-model model")
    for mended in (pd.read_csv("mended.csv"), load("model").denoise(houses)):
        assert (mended.latitude == houses.latitude).mean() > 0.98
        assert mended.flooded.equals(houses.flooded)
        assert mended.year.isna().equals(houses.year.isna())
    cda("sample model -n 300 --given year=1990 -o samples.csv")
    samples = pd.read_csv("samples.csv")
    assert set(samples.garage) == {"brick"}
    assert samples.price.equals(samples.price.round(2))


def test_twins_among_the_real_rows_do_not_change_a_check_of_samples(cda, houses):
    pd.concat([houses, houses]).to_csv("twice.csv", index=False)
    cda("train houses.csv -o model --epochs 2")
    once, twice = (
        cda.json(f"sample model -n 99 --check {name}.csv -o x.csv") for name in ("houses", "twice")
    )
    assert once == twice
