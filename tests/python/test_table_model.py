"""What a statistician relies on in the table preset, against tables whose truth is known."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import cda


def line(rows, seed):
    """y = 3 x + noise of 0.3, beside columns that nothing predicts."""
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    columns = {"x": x, "y": 3 * x + random.normal(0, 0.3, rows), "wait": random.exponential(size=rows)}
    return pd.DataFrame(columns).round(2).assign(coin=random.choice(["heads", "tails"], rows, p=[0.7, 0.3]))


def fit(table, **options):
    return cda.CompositeDenoisingAutoencoder(random_state=0, n_jobs=1, **options).fit(table)


SEEN, UNSEEN = line(400, 0), line(1000, 1)


@pytest.fixture(scope="module")
def model():
    return fit(SEEN)


def rmse(guess, truth):
    return np.sqrt(np.mean((guess - truth) ** 2))


def test_a_line_is_filled_to_within_its_noise_and_the_quality_says_so(model):
    error = rmse(model.impute(UNSEEN.assign(y=np.nan)).y, UNSEEN.y)
    assert 0.28 < error < 0.42
    assert model.quality_.error["y"] == pytest.approx(error, rel=0.25)
    assert model.quality_.baseline["y"] == pytest.approx(SEEN.y.std(), rel=0.02)


def test_what_nothing_predicts_gets_its_mean_even_in_training_rows(model):
    filled = model.impute(SEEN.assign(wait=np.nan, coin=None))
    np.testing.assert_allclose(filled.wait, SEEN.wait.mean(), atol=0.02)
    assert set(filled.coin) == {"heads"}
    assert model.quality_.error["coin"] == pytest.approx(np.mean(SEEN.coin == "tails"))


def test_twins_do_not_flatter_the_quality():
    quality = fit(pd.concat([SEEN[:150]] * 2)).quality_.loc[["wait", "coin"]]
    assert (quality.error > 0.97 * quality.baseline).all()


def test_draws_are_joint_cover_the_truth_and_differ_between_calls(model):
    draws = [draw.y for draw in model.impute(UNSEEN[:300].assign(y=np.nan), draws=39, random_state=0)]
    low, high = np.sort(draws, axis=0)[[1, -2]]
    assert 0.84 < UNSEEN.y[:300].between(low, high).mean() < 0.99
    first, second = (model.impute(UNSEEN.assign(x=np.nan, y=np.nan), draws=1)[0] for _ in range(2))
    assert first.x.corr(first.y) > 0.95
    assert not first.equals(second)


def test_a_slope_survives_gaps_that_depend_on_the_outcome():
    random = np.random.default_rng(0)
    x = random.normal(size=600)
    y = x + random.normal(size=600)
    gappy = pd.DataFrame({"x": np.where(y + random.normal(size=600) > 0.5, np.nan, x), "y": y})
    slopes = [np.polyfit(draw.x, y, 1)[0] for draw in fit(gappy).impute(gappy, draws=10, random_state=0)]
    assert np.mean(slopes) == pytest.approx(np.polyfit(x, y, 1)[0], abs=0.1)


def test_codes_are_filled_with_codes():
    random = np.random.default_rng(0)
    kind = random.integers(0, 3, 300)
    table = pd.DataFrame({"dose": np.array([0.25, 1.5, 40])[kind], "hint": kind + random.normal(0, 0.5, 300)})
    assert set(fit(table).impute(table.assign(dose=np.nan)).dose) == {0.25, 1.5, 40}


def test_only_the_named_columns_are_filled(model):
    gappy = UNSEEN[:5].assign(x=np.nan, wait=np.nan)
    assert list(model.impute(gappy, columns=["x"]).isna().any()) == [False, False, True, False]
    assert list(model.impute(gappy, columns=[2]).isna().any()) == [True, False, False, False]
    with pytest.raises(cda.InputError, match=r"no column 'wiat'\. Did you mean 'wait'"):
        model.impute(gappy, columns=["wiat"])


def test_structural_gaps_are_named_and_stay():
    table = SEEN.assign(wait=SEEN.wait.where(SEEN.coin == "heads"))
    table.loc[table.index[table.coin == "heads"][:5], "wait"] = np.nan
    fitted = fit(table, epochs=3)
    with pytest.warns(cda.DataWarning, match="'wait' never has a value where 'coin' is 'tails'"):
        assert fitted.impute(table).wait.isna().equals(table.coin == "tails")
    with pytest.warns(cda.DataWarning, match="rest on no example"):
        assert fitted.impute(table, columns=["wait"]).wait.notna().all()
    samples = fitted.sample(100)
    assert samples.wait.isna().equals(samples.coin == "tails")


def test_p_values_hold_for_training_rows_new_rows_and_rows_with_gaps(model):
    for rows in (SEEN, UNSEEN):
        assert stats.kstest(model.p_values(rows), "uniform").statistic < 0.09
    assert np.mean(model.p_values(UNSEEN.assign(y=np.nan)) < 0.05) < 0.07


def test_p_values_of_pictures_hold_after_many_epochs():
    pictures = cda.load_data("fashion-mnist:test")[0][:, ::2, ::2]
    assert 0.01 < np.mean(fit(pictures[:600], epochs=30).p_values(pictures[600:1600]) < 0.1) < 0.2


def test_denoising_mends_a_wrong_cell_and_leaves_sound_ones(model):
    rows = UNSEEN[:100].copy()
    rows.loc[0, "y"] += 1000
    mended = model.denoise(rows)
    assert mended.y[0] == pytest.approx(3 * rows.x[0], abs=0.4)
    assert np.isclose(mended.y, rows.y, atol=1e-5).mean() > 0.9


def test_features_lead_back_to_their_rows(model):
    rows = model.inverse_transform(model.transform(SEEN))
    assert rmse(rows[:, 2], SEEN.wait) < 0.3 * SEEN.wait.std()


def test_samples_are_like_the_rows_and_obey_what_is_given(model):
    samples = model.sample(2000)
    assert np.mean(samples.coin == "tails") == pytest.approx(np.mean(SEEN.coin == "tails"), abs=0.04)
    assert stats.ks_2samp(samples.wait, SEEN.wait).statistic < 0.06
    assert np.std(samples.y - 3 * samples.x) < 0.6
    assert samples.x.equals(samples.x.round(2))
    assert samples.x.between(SEEN.x.min(), SEEN.x.max()).all()
    given = model.sample(200, given={"x": 1, "coin": "tails"})
    assert (set(given.x), set(given.coin)) == ({1}, {"tails"})
    assert given.y.mean() == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_samples_come_back_in_the_kind_of_frame_that_went_in(kind):
    frame = kind({"x": SEEN.x.to_numpy(), "y": SEEN.y.to_numpy()})
    samples = pickle.loads(pickle.dumps(fit(frame, epochs=1))).sample(3)
    assert (type(samples), samples.shape) == (type(frame), (3, 2))


HARD = {
    "20 rows": SEEN[:20],
    "one column": SEEN[["x"]],
    "wide": pd.DataFrame(np.random.default_rng(0).normal(size=(40, 300))).add_prefix("c"),
    "nearly all gaps": SEEN.mask(np.random.default_rng(0).random(SEEN.shape) < 0.9),
    "all rows alike": SEEN.iloc[[0] * 30].reset_index(drop=True),
}


@pytest.mark.parametrize("table", HARD.values(), ids=HARD)
def test_a_hard_table_gets_sound_results(table):
    gappy = table.mask(np.eye(*table.shape, dtype=bool))
    fitted = fit(gappy, epochs=5)
    known = table.iloc[:, 0]
    for result in (fitted.impute(gappy), fitted.sample(5)):
        assert result.notna().all(axis=None)
        assert result.iloc[:, 0].between(known.min() - 1e-5, known.max() + 1e-5).all()
    assert np.isfinite(fitted.score_samples(gappy)).all()


def test_a_table_of_few_distinct_rows_is_learnt_from_their_numbers():
    """A contingency table: three quarters of the crew are on deck, and no passenger is."""
    cells = {("crew", "deck"): 150, ("crew", "cabin"): 50, ("passenger", "cabin"): 200}
    table = pd.DataFrame(
        [cell for cell, count in cells.items() for _ in range(count)], columns=["who", "where"]
    )
    model = fit(table)
    assert model.impute(table.assign(where=None))["where"][[0, 399]].tolist() == ["deck", "cabin"]
    assert (model.sample(1000, given={"who": "crew"})["where"] == "deck").mean() == pytest.approx(
        0.75, abs=0.08
    )
