"""What holds for any rows, tried on a few that Hypothesis makes up from a fixed seed."""

import csv
import functools
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import cda

COMMAND = Path(__file__).parents[2] / "build/cda"
pytestmark = pytest.mark.filterwarnings("ignore::cda.DataWarning")
few = settings(max_examples=20, derandomize=True, database=None, deadline=None)

RANDOM = np.random.default_rng(0)
JOBS = ["nurse", "cook, head", 'the "boss"', "élève"]
TRAINING = {
    "pictures": RANDOM.integers(256, size=(80, 6, 6), dtype=np.uint8),
    "numbers": RANDOM.normal([5, -300, 0, 1], [1, 50, 3, 0.1], (80, 4)),
    "counts": sparse.csr_array(RANDOM.poisson(1, (80, 12))),
    "table": pd.DataFrame(
        {
            "job": RANDOM.choice(JOBS, 120),
            "age": RANDOM.integers(18, 80, 120),
            "height": RANDOM.normal(1.7, 0.1, 120),
            "commutes": RANDOM.random(120) < 0.5,
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(0, 900, 120), "D"),
        }
    ),
}
PRESETS = {"pictures": "paper", "numbers": "fast", "counts": "counts", "table": "table"}

# Each column's type and cells. These go beyond what training saw.
COLUMNS = {
    "job": ("string", st.sampled_from([*JOBS, "pilot"])),
    "age": ("Int64", st.integers(0, 120)),
    "height": ("float64", st.floats(0.5, 2.5)),
    "commutes": ("boolean", st.booleans()),
    "day": ("datetime64[us]", st.dates(pd.Timestamp("2015").date(), pd.Timestamp("2030").date())),
}


def frame_of(rows):
    columns = zip(COLUMNS.items(), zip(*rows, strict=True), strict=True)
    return pd.DataFrame({name: pd.Series(cells, dtype=dtype) for (name, (dtype, _)), cells in columns})


def rows_of(dtype, shape, cells=None):
    return arrays(dtype, st.tuples(st.integers(1, 9), *map(st.just, shape)), elements=cells)


ROWS = {
    "pictures": rows_of(np.uint8, (6, 6)),
    "numbers": rows_of(np.float64, (4,), st.floats(-500, 500)),
    "counts": rows_of(np.int64, (12,), st.integers(0, 50)).map(sparse.csr_array),
    "table": st.lists(
        st.tuples(*(cells | st.none() for _, cells in COLUMNS.values())), min_size=1, max_size=9
    ).map(frame_of),
}
each_kind = pytest.mark.parametrize("kind", PRESETS)


def autoencoder(**options):
    small = {"units": 16, "epochs": 3, "random_state": 0, "n_jobs": 1}
    return cda.CompositeDenoisingAutoencoder(**small | options)


@pytest.fixture(scope="module")
def models():
    return {kind: autoencoder(preset=preset).fit(TRAINING[kind]) for kind, preset in PRESETS.items()}


@pytest.fixture(scope="module")
def folder(models, tmp_path_factory):
    """Has each model's file, under the name of its kind."""
    folder = tmp_path_factory.mktemp("properties")
    for kind, model in models.items():
        model.save(folder / kind)
    return folder


@pytest.fixture(scope="module")
def command(folder):
    def run(line):
        words = [COMMAND, *line.split(), "--threads", "1"]
        result = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr

    return run


# Products of other shapes round differently.
assert_close = functools.partial(assert_allclose, rtol=1e-4, atol=1e-4)


@each_kind
@few
@given(data=st.data())
def test_a_rows_features_and_score_do_not_depend_on_its_neighbours(models, kind, data):
    X = data.draw(ROWS[kind])
    chosen = data.draw(st.lists(st.integers(0, X.shape[0] - 1), min_size=1, max_size=12))
    others = X.iloc[chosen] if kind == "table" else X[chosen]
    assert_close(models[kind].transform(others), models[kind].transform(X)[chosen])
    assert_close(models[kind].score_samples(others), models[kind].score_samples(X)[chosen])


@few
@given(frame=ROWS["table"], order=st.permutations(list(COLUMNS)))
def test_the_order_of_a_frames_columns_changes_nothing(models, frame, order):
    model = models["table"]
    assert_array_equal(model.transform(frame[order]), model.transform(frame))
    assert_array_equal(model.score_samples(frame[order]), model.score_samples(frame))
    pd.testing.assert_frame_equal(model.impute(frame[order]), model.impute(frame)[order], check_exact=True)


@each_kind
@few
@given(data=st.data())
def test_a_model_from_its_file_or_a_pickle_gives_the_same_bits(models, folder, kind, data):
    X = data.draw(ROWS[kind])
    for copy in (cda.load(folder / kind), pickle.loads(pickle.dumps(models[kind]))):
        assert_array_equal(copy.transform(X), models[kind].transform(X))
        assert_array_equal(copy.score_samples(X), models[kind].score_samples(X))


OPTIONS = st.fixed_dictionaries(
    {
        "noise": st.lists(st.floats(0, 0.9), min_size=1, max_size=3).map(lambda levels: sorted(levels)[::-1]),
        "corruption": st.sampled_from(["mask", "gaussian", "salt-pepper", "swap"]),
        "activation": st.sampled_from(["sigmoid", "rectifier", "thresholded", "silu"]),
        "tied": st.booleans(),
        "biases": st.booleans(),
        "components": st.integers(0, 4),
        "depth": st.integers(1, 3),
        "members": st.integers(1, 3),
        "dropout": st.floats(0, 0.5),
        "random_state": st.integers(0, 2**32 - 1),
    }
)


@few
@given(options=OPTIONS)
def test_any_options_survive_the_model_file(folder, options):
    X = TRAINING["numbers"]
    fitted = autoencoder(preset="fast", units=[5] * len(options["noise"]), **options).fit(X)
    fitted.save(folder / "first")
    loaded = cda.load(folder / "first")
    np.testing.assert_equal({name: loaded.get_params()[name] for name in options}, options)
    assert_array_equal(loaded.denoise(X), fitted.denoise(X))
    loaded.save(folder / "second")
    assert (folder / "second").read_bytes() == (folder / "first").read_bytes()


@few
@given(X=ROWS["numbers"], name=st.sampled_from(["out.npy", "out.csv"]))
def test_the_commands_features_read_back_to_the_same_bits(models, folder, command, X, name):
    np.save(folder / "rows.npy", X)
    command(f"encode numbers rows.npy -o {name}")
    if name == "out.npy":
        written = np.load(folder / name)
    else:
        written = np.loadtxt(folder / name, np.float32, delimiter=",", skiprows=1, ndmin=2)
    assert_array_equal(written, models["numbers"].transform(X), strict=True)


@few
@given(
    X=arrays(
        st.sampled_from(["u1", "<i2", ">i2", "<f2", "<f4", ">f4"]),
        array_shapes(min_dims=2, max_dims=2),
        elements={"allow_nan": False, "allow_infinity": False},
    ),
    order=st.sampled_from("CF"),
)
def test_an_array_is_read_as_numpy_wrote_it(folder, X, order):
    np.save(folder / "rows.npy", np.asarray(X, order=order))
    assert_array_equal(cda.load_data(folder / "rows.npy")[0], X)


@few
@given(frame=ROWS["table"], separator=st.sampled_from(",;\t"), order=st.permutations(list(COLUMNS)))
def test_a_filled_file_keeps_its_cells_and_reads_back_whole(models, folder, command, frame, separator, order):
    def cells(name):
        with (folder / name).open(newline="", encoding="utf-8") as file:
            return np.array(list(csv.reader(file, delimiter=separator)))

    frame[order].to_csv(folder / "gaps.csv", sep=separator, index=False, na_rep="NA")
    command("impute table gaps.csv -o filled.csv")
    before, after = cells("gaps.csv"), cells("filled.csv")
    assert_array_equal(after != before, before == "NA")
    command("encode table filled.csv -o features.npy")
    filled = pd.read_csv(folder / "filled.csv", sep=separator, parse_dates=["day"])
    assert filled.notna().all(axis=None)
    assert_close(np.load(folder / "features.npy"), models["table"].transform(filled))


@few
@given(frame=ROWS["table"], draws=st.sampled_from([None, 2]))
def test_impute_changes_only_a_frames_gaps(models, frame, draws):
    given_frame = frame.copy()
    results = models["table"].impute(frame, draws=draws) if draws else [models["table"].impute(frame)]
    pd.testing.assert_frame_equal(frame, given_frame, check_exact=True)
    for filled in results:
        assert filled.notna().all(axis=None)
        pd.testing.assert_frame_equal(filled.mask(frame.isna()), frame, check_exact=True)


@pytest.mark.parametrize("kind", ["pictures", "numbers"])
@few
@given(data=st.data())
def test_impute_changes_only_an_arrays_gaps_and_never_reads_them(models, kind, data):
    X = data.draw(ROWS[kind])
    gaps = data.draw(arrays(bool, X.shape))
    filled = models[kind].impute(X, mask=gaps)
    assert np.isfinite(filled).all()
    assert_array_equal(filled[~gaps], X[~gaps])
    assert_array_equal(models[kind].impute(np.where(gaps, 77, X), mask=gaps), filled)
