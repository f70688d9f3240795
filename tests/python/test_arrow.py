"""pandas, polars and pyarrow are one way in, and each gets its own kind of frame back."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import cda

QUICK = {"epochs": 30, "random_state": 0, "n_jobs": 1}
GRADES = ["low", "middling", "high"]


@pytest.fixture(scope="module")
def frame():
    """Three kinds of row, in turns. Any column tells the kind."""
    kind = np.arange(300) % 3
    return pd.DataFrame(
        {
            "text": np.array(["hen", "cow", "ewe"])[kind],
            "grade": pd.Categorical.from_codes(kind, GRADES, ordered=True),
            "count": pd.array(5 * kind, "Int16"),
            "weight": 0.1 + kind,
            "wait": pd.to_timedelta(10 * kind, "s"),
            "at": pd.Timestamp("2024-05-01", tz="America/Lima") + pd.to_timedelta(5 * kind, "h"),
        }
    )


@pytest.fixture(scope="module")
def fitted(frame):
    return cda.CompositeDenoisingAutoencoder(**QUICK).fit(frame)


def with_gaps(frame):
    return frame.mask(np.eye(*frame.shape, dtype=bool))


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table])
def test_every_library_trains_the_same_model_and_matches_by_name(frame, fitted, convert):
    other = cda.CompositeDenoisingAutoencoder(**QUICK).fit(convert(frame))
    turned = convert(frame[frame.columns[::-1]])
    np.testing.assert_array_equal(fitted.transform(turned), fitted.transform(frame))
    assert list(other.feature_names_in_) == list(frame.columns)
    assert other.impute(with_gaps(frame)).text.equals(frame.text)


@pytest.mark.parametrize("method", ["impute", "denoise"])
@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, lambda x: pl.from_pandas(x).cast({"grade": pl.Enum(GRADES)}), pa.table],
    ids=["polars", "enum", "pyarrow"],
)
def test_a_frame_comes_back_in_its_own_kind_and_types(frame, fitted, convert, method):
    gappy = with_gaps(frame)[:30]
    given = convert(gappy)
    result = getattr(fitted, method)(given)
    assert (type(result), result.schema) == (type(given), given.schema)
    assert pa.table(result).to_pydict() == pa.table(getattr(fitted, method)(gappy)).to_pydict()


@pytest.mark.parametrize("build", [pl.DataFrame, pa.table])
def test_a_column_of_nothing_but_nulls_takes_the_type_of_its_fills(fitted, build):
    row = build(
        {"text": [None], "grade": [None], "count": [None], "weight": [1.1], "wait": [None], "at": [None]}
    )
    (filled,) = pa.table(fitted.impute(row)).select(["text", "grade", "count"]).to_pylist()
    assert filled == {"text": "cow", "grade": "middling", "count": 5}


def test_names_that_are_no_text_match_too(frame):
    years = frame[["weight", "count", "text"]].set_axis([2019, 2020, "kind"], axis=1)
    fitted = cda.CompositeDenoisingAutoencoder(**QUICK).fit(years)
    np.testing.assert_array_equal(fitted.transform(years[[2020, 2019, "kind"]]), fitted.transform(years))


def test_an_instant_is_the_same_in_any_zone(frame, fitted):
    moved = frame.assign(at=frame["at"].dt.tz_convert("Asia/Kathmandu"))
    np.testing.assert_array_equal(fitted.transform(moved), fitted.transform(frame))
    assert (fitted.impute(with_gaps(moved))["at"] == fitted.impute(with_gaps(frame))["at"]).all()


def test_ordered_categories_keep_their_order(frame, fitted):
    rows = frame[:3].assign(grade=pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True))
    assert fitted.impute(rows).grade.equals(frame.grade[:3])
    assert fitted.sample(5).grade.dtype == frame.grade.dtype


def test_a_fill_widens_an_integer_and_never_wraps():
    step = np.arange(200) % 2
    fitted = cda.CompositeDenoisingAutoencoder(**QUICK).fit(pd.DataFrame({"n": 5 + 995 * step, "x": step}))
    filled = fitted.impute(pd.DataFrame({"n": pd.array([5, None], "Int8"), "x": [0, 1]}))
    assert filled.n.dtype == "Int64"
    assert filled.n[1] == pytest.approx(1000, abs=50)


@pytest.mark.parametrize("names", [range(3), [f"c{j}" for j in range(300)]], ids=["unnamed", "wide"])
def test_a_cell_that_is_not_filled_keeps_every_bit(names):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(60, len(names))), columns=names)
    frame[names[0]] = 2**61 + generator.integers(50, size=60)
    gappy = frame.copy()
    gappy.iloc[4, 1] = np.nan
    filled = cda.CompositeDenoisingAutoencoder(**QUICK | {"epochs": 1}).fit(gappy).impute(gappy)
    assert np.argwhere((filled != frame).to_numpy()).tolist() == [[4, 1]]
    assert filled.dtypes.equals(frame.dtypes)


def test_a_masked_cell_is_a_gap():
    truth = np.random.default_rng(0).uniform(0, 10, (300, 1)) * [1, 2]
    hidden = np.eye(2, dtype=bool)[np.arange(300) % 2] & (np.arange(300) % 5 == 0)[:, None]
    masked, gappy = np.ma.array(np.where(hidden, 1e8, truth), mask=hidden), np.where(hidden, np.nan, truth)
    a, b = (cda.CompositeDenoisingAutoencoder(**QUICK).fit(X).impute(X) for X in (masked, gappy))
    np.testing.assert_array_equal(a, b)


def test_what_the_command_notes_is_a_warning_at_the_callers_line(frame, fitted):
    with pytest.warns(cda.DataWarning, match="'goat'") as caught:
        fitted.transform(frame[:1].assign(text="goat"))
    assert caught[0].filename == __file__
    with pytest.warns(cda.DataWarning, match="email"):
        cda.CompositeDenoisingAutoencoder(epochs=1).fit(
            frame.assign(email=[f"{i}@b.org" for i in frame.index])
        )
