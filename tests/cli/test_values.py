"""What a cell is taken for: words for a gap, codes, dates and sentinels."""

import io
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROWS = 300
HIDDEN = np.arange(ROWS) % 7 == 0


def as_text(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)


def train_and_fill(cda, table, flags=""):
    table.to_csv("t.csv", index=False)
    notes = cda(f"train t.csv -o model --epochs 40 {flags}").stderr
    return as_text(cda("impute model t.csv -o -")), notes


def keyed(words):
    """A table in which `key` tells the word, with some words hidden, and all the words."""
    key = np.arange(ROWS) % len(words)
    truth = np.array(words)[key]
    return pd.DataFrame({"word": np.where(HIDDEN, "", truth), "key": 10 * key}), list(truth)


@pytest.fixture
def weather():
    """The dew point is five degrees under the temperature."""
    temperature = np.random.default_rng(0).uniform(5, 30, ROWS).round(1)
    return pd.DataFrame({"temperature": temperature, "dew": (temperature - 5).round(1)})


@pytest.mark.parametrize(
    "words",
    [
        ["NA", "DE", "ZA"],
        ["Na", "Cl", "Fe", "K"],
        ["K", "Na", "SO4"],
        ["N1", "NA", "B2"],
        ["001.0", "038.9", "250.00"],
        ["mW", "MW", "kW"],
        ["BB", "Bb", "bb"],
        ["01", "02", "10"],
        ["000000000000000000017", "100000000000000000018"],
    ],
    ids=lambda words: words[0],
)
def test_a_code_stays_and_is_given_as_a_fill(cda, words):
    table, truth = keyed(words)
    assert list(train_and_fill(cda, table)[0].word) == truth


@pytest.mark.parametrize("words", [["yellow", "green"], ["LOW", "MED", "HIGH"]])
def test_na_among_words_is_a_gap(cda, words):
    table, truth = keyed(words)
    assert list(train_and_fill(cda, table.replace("", "NA"))[0].word) == truth


def test_a_stray_spelling_joins_the_common_one(cda):
    table, _ = keyed(["Male", "Female"])
    table.loc[2, "word"] = "male"
    assert "word (2)" in train_and_fill(cda, table)[1]


def test_an_accent_matches_however_it_is_stored(cda):
    table, _ = keyed(["São Paulo", "Besançon"])
    train_and_fill(cda, table)
    Path("apart.csv").write_text(unicodedata.normalize("NFD", Path("t.csv").read_text()))
    assert cda("encode model apart.csv -o -").stdout == cda("encode model t.csv -o -").stdout


def test_eight_digits_that_spell_days_are_filled_with_days(cda):
    days = pd.Timestamp("2021-11-15") + pd.to_timedelta(np.arange(ROWS), "D")
    table = pd.DataFrame({"day": np.where(HIDDEN, "", days.strftime("%Y%m%d")), "km": np.arange(ROWS) / 2})
    fills = pd.to_datetime(train_and_fill(cda, table)[0].day, format="%Y%m%d")
    assert (fills - days).abs().mean() < pd.Timedelta(days=3)


@pytest.mark.parametrize("sentinel", [-9999, 9999, -999.9, -99])
def test_a_sentinel_is_named_and_filled(cda, weather, sentinel):
    filled, notes = train_and_fill(cda, weather.assign(dew=weather.dew.mask(HIDDEN, sentinel)))
    assert f"{sentinel} in 'dew' is taken for a gap" in notes
    assert (filled.dew.astype(float) - weather.dew).abs().max() < 3


def test_the_end_of_time_is_a_gap(cda):
    days = (pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(ROWS), "D")).strftime("%Y-%m-%d")
    table = pd.DataFrame({"until": np.where(HIDDEN, "9999-12-31", days), "km": np.arange(ROWS) / 2})
    assert train_and_fill(cda, table)[0].until.str.startswith("2020").all()


@pytest.mark.parametrize("spike", [0, 100])
def test_a_real_spike_is_no_gap(cda, weather, spike):
    table = weather.assign(amount=np.where(HIDDEN, spike, 3 * weather.temperature).round(1))
    filled, notes = train_and_fill(cda, table)
    assert "gap" not in notes
    assert list(filled.amount.astype(float)) == list(table.amount)


def test_a_common_price_is_no_gap_however_round(cda):
    table, _ = keyed(["0", "19", "49", "999"])
    assert "gap" not in train_and_fill(cda, table)[1]


def test_a_declared_gap_matches_by_value_in_its_own_column(cda, weather):
    table = weather.astype(str)
    table.loc[0, "dew"], table.loc[1, "dew"], table.loc[2, "temperature"] = "-1", "-1.00", "-1"
    filled, _ = train_and_fill(cda, table, "--gap dew=-1")
    assert (filled.dew[:2].astype(float) - weather.dew[:2]).abs().max() < 3
    assert filled.temperature[2] == "-1"


@pytest.mark.parametrize(("dtype", "start"), [("float64", 1.6e9 + 0.25), ("int64", 2**58)])
def test_an_array_keeps_its_type_and_digits(cda, dtype, start):
    offsets = np.arange(ROWS) % 40
    truth = np.c_[np.array(start, dtype) + offsets, offsets].astype(dtype)
    np.save("x.npy", truth)
    np.save("mask.npy", np.c_[HIDDEN, 0 * HIDDEN])
    cda("train x.npy -o model --epochs 40")
    cda("impute model x.npy --mask mask.npy -o y.npy")
    filled = np.load("y.npy")
    assert filled.dtype == truth.dtype
    assert filled[~HIDDEN].tobytes() == truth[~HIDDEN].tobytes()
    assert np.abs(filled - truth)[HIDDEN, 0].mean() < 3


def test_a_quantity_never_becomes_classes(cda, weather):
    weather.to_csv("t.csv", index=False)
    cda("train t.csv --label dew -o model --epochs 1")
    cda("finetune model t.csv --label dew -o tuned --epochs 1")
    cda("predict tuned t.csv -o predicted.npy")
    assert np.load("predicted.npy").dtype.kind == "f"


def test_a_fill_is_a_formula_only_where_the_column_has_that_text(cda):
    table, truth = keyed(["=A1", "+44", "plain"])
    assert list(train_and_fill(cda, table)[0].word) == truth
    Path("new.csv").write_text("word,key\n,0\n,20\n")
    assert list(as_text(cda("impute model new.csv -o -")).word) == ["'=A1", "plain"]
