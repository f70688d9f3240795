"""Data frames of every kind of column, and the imputer."""

import datetime
import doctest
import inspect
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import cda

QUICK = {"epochs": 30, "random_state": 0, "n_jobs": 1}


@pytest.fixture(scope="module")
def frame():
    """Two kinds of row, in turns. Any column but the identifier tells the kind."""
    kind = np.arange(300) % 2
    days = pd.to_datetime(np.array(["2020-03-01", "2024-07-01"])[kind])
    columns = {
        "id": [f"row{i}" for i in range(300)],
        "text": np.array(["hen", "cow"])[kind],
        "objects": pd.Series(np.array(["cluck", "moo"])[kind], dtype=object),
        "category": pd.Categorical(np.array([10, 20])[kind], [20, 10, 30], ordered=True),
        "flag": pd.array(kind == 1, "boolean"),
        "flags": pd.Series(kind == 1, dtype=object),
        "count": pd.array(2 + 2 * kind, "UInt8"),
        "big": pd.array(10**12 + kind, "Int64"),
        "single": (0.5 + kind).astype("f4"),
        "day": days,
        "zoned": (days + pd.Timedelta(hours=6)).tz_localize("UTC"),
        "wait": pd.to_timedelta(1 + kind, unit="s"),
    }
    return pd.DataFrame(columns).set_axis([f"r{i // 2}" for i in range(300)])


@pytest.fixture(scope="module")
def fitted(frame):
    return cda.CompositeDenoisingAutoencoder(**QUICK).fit(frame)


def test_samples_are_a_frame_of_rows_of_either_kind(frame, fitted):
    rows = fitted.sample(200)
    assert list(rows.columns) == list(frame.columns[1:])
    hens = rows["text"] == "hen"
    assert 0.2 < hens.mean() < 0.8
    assert np.mean(hens == (rows["day"] == "2020-03-01")) > 0.9
    assert np.mean(hens == (rows["big"] == 10**12)) > 0.9
    assert np.mean(hens != rows["flag"]) > 0.9


def test_impute_keeps_index_order_and_dtypes(frame, fitted):
    truth = frame.iloc[:22, ::-1]
    gappy = truth.copy()
    for j in range(11):
        gappy.iloc[2 * j : 2 * j + 2, j] = None
    before = gappy.copy()
    filled = fitted.impute(gappy)
    pd.testing.assert_frame_equal(gappy, before)
    assert filled.dtypes.equals(truth.dtypes)
    for name in ["day", "zoned"]:  # The two kinds lie four years apart.
        assert (filled[name] - truth[name]).abs().max() < pd.Timedelta("180D")
    assert (filled["day"] == filled["day"].dt.normalize()).all()
    pd.testing.assert_frame_equal(*(f.drop(columns=["day", "zoned"]) for f in (filled, truth)), atol=0.1)
    pd.testing.assert_frame_equal(filled.mask(gappy.isna()), truth.mask(gappy.isna()))


def test_a_single_row_may_lack_whole_columns_and_have_new_categories(frame, fitted):
    row = frame.iloc[[1]].assign(text=np.nan, objects="baa", flag=np.nan, day=np.nan, single=None)
    filled = fitted.impute(row).iloc[0]
    assert (filled["text"], filled["objects"], filled["flag"]) == ("cow", "baa", True)
    assert filled["day"].year == 2024
    assert filled["single"] == pytest.approx(1.5, abs=0.2)


def test_columns_match_by_name(frame, fitted, tmp_path):
    features = fitted.transform(frame)
    assert list(fitted.feature_names_in_) == list(frame.columns)
    assert np.array_equal(fitted.transform(frame.iloc[:, :0:-1].assign(other=1)), features)
    with pytest.raises(cda.InputError, match="lacks the column 'flag'"):
        fitted.transform(frame.drop(columns="flag"))
    fitted.save(tmp_path / "model")
    for copy in (cda.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        assert copy.n_features_in_ == frame.shape[1]
        assert np.array_equal(copy.transform(frame), features)


def test_denoise_gives_a_frame_of_the_same_dtypes(frame, fitted):
    clean = fitted.denoise(frame)
    assert clean.dtypes.equals(frame.dtypes)
    names = ["id", "text", "category", "flag", "count"]
    pd.testing.assert_frame_equal(clean[names], frame[names])


def test_validation_partial_fit_and_the_classifier_take_frames(frame):
    labels, reordered = frame["text"], frame.iloc[:, ::-1]
    autoencoder = cda.CompositeDenoisingAutoencoder(**QUICK | {"epochs": 2})
    assert "validation_loss" in autoencoder.fit(frame, X_val=reordered).history_[0]
    assert autoencoder.partial_fit(reordered).n_features_in_ == frame.shape[1]
    assert cda.CDAClassifier(autoencoder, finetune=False).fit(frame, labels).score(reordered, labels) == 1


def test_draws_are_seeded_frames_or_a_first_axis(frame, fitted):
    gappy = frame.iloc[:40].assign(**{name: frame[name].iloc[:40].mask(np.ones(40, bool)) for name in frame})
    first, second = fitted.impute(gappy, draws=2, random_state=0)
    assert not first.equals(second)
    assert first.equals(fitted.impute(gappy, draws=1, random_state=0)[0])
    assert not first.equals(fitted.impute(gappy, draws=1, random_state=1)[0])
    with pytest.raises(cda.InputError, match="draws"):
        fitted.impute(gappy, draws=0)


def test_arrays_keep_their_dtype_and_known_cells(make, digits):
    pixels = (digits * 255).astype(np.uint8).reshape(-1, 8, 8)
    autoencoder = make().fit(pixels)
    hole = np.zeros((8, 8), bool)
    hole[2:5, 2:5] = True
    for given in (pixels, pixels / 255):
        draws = autoencoder.impute(given, mask=hole, draws=2)
        assert (draws.dtype, draws.shape) == (given.dtype, (2, *given.shape))
        assert (draws[:, :, ~hole] == given[:, ~hole]).all()
        assert not np.array_equal(draws[0], draws[1])


def test_counts_and_wide_frames_are_filled():
    counts = np.random.default_rng(0).poisson(np.tile([0.05, 0.05, 6], 100), (200, 300)).astype(float)
    frame = pd.DataFrame(counts).add_prefix("gene")
    autoencoder = cda.CompositeDenoisingAutoencoder(preset="counts", **QUICK).fit(frame)
    filled = autoencoder.impute(frame.assign(gene0=np.nan, gene2=np.nan).iloc[:, ::-1])
    assert list(filled.columns) == list(frame.columns[::-1])
    assert filled["gene0"].mean() < 1 < 4 < filled["gene2"].mean() < 8


def test_the_imputer_beats_the_mean_in_a_pipeline():
    X, y = load_wine(return_X_y=True, as_frame=True)
    hidden = np.random.default_rng(0).random(X.shape) < 0.2
    imputer = cda.CDAImputer(random_state=0, n_jobs=1)
    pipeline = make_pipeline(imputer, StandardScaler(), LogisticRegression()).set_output(transform="pandas")
    assert pipeline.fit(X.mask(hidden), y).score(X.mask(hidden), y) > 0.95
    errors = ((imputer.transform(X.mask(hidden)) - X) / X.std()).to_numpy()
    assert np.sqrt((errors[hidden] ** 2).mean()) < 0.85


def test_the_imputer_gives_trainings_order(frame):
    imputer = cda.CDAImputer(**QUICK | {"epochs": 1}).set_output(transform="pandas").fit(frame)
    pd.testing.assert_frame_equal(imputer.transform(frame.iloc[:, ::-1]), frame)
    assert (imputer.fit_transform(frame.assign(empty=np.nan))["empty"] == 0).all()


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_the_imputer_keeps_scikit_learns_conventions():
    imputer = cda.CDAImputer(epochs=2, n_jobs=1)
    estimator_checks.check_estimator(imputer, on_skip=None)
    estimator_checks.check_dataframe_column_names_consistency("CDAImputer", imputer)
    estimator_checks.check_set_output_transform_pandas("CDAImputer", imputer)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(cda.CDAImputer), {}, "example", None, None)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_gaps_among_objects_and_in_sparse_columns_keep_their_type():
    steps = np.arange(100) % 10
    frame = pd.DataFrame(
        {
            "price": [Decimal(f"{step}.25") for step in steps],
            "opens": [datetime.time(8 + step, 30) for step in steps],
            "rare": pd.arrays.SparseArray(np.where(np.arange(100) == 0, np.nan, steps)),
        }
    )
    frame.loc[1, "price"] = frame.loc[2, "opens"] = None
    filled = cda.CDAImputer(**QUICK).fit_transform(frame)
    assert filled.notna().all(axis=None)
    assert (type(filled["price"][1]), type(filled["opens"][2])) == (Decimal, datetime.time)
    assert filled["rare"].dtype == frame["rare"].dtype
