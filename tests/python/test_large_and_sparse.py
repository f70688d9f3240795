"""Sparse matrices, and arrays that stay in their files."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import io, sparse

import cda


def test_libsvm_as_people_write_it(tmp_path):
    text = "\ufeff# made by hand\r\n+1 qid:7 3:2\t1:+.5 # a note\r\n\r\n-1\r\n1.0 2:1e1"
    (tmp_path / "a.svmlight.gz").write_bytes(gzip.compress(text.encode()))
    X, y = cda.load_data(tmp_path / "a.svmlight.gz")
    assert_array_equal(X.toarray(), [[0.5, 0, 2], [0, 0, 0], [0, 10, 0]])
    assert_array_equal(y, [1, -1, 1])
    assert cda.load_data(tmp_path / "a.svmlight.gz", first_index=0)[0].shape == (3, 4)


@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix])
@pytest.mark.parametrize(("sign", "symmetry"), [(1, "symmetric"), (-1, "skew-symmetric")])
def test_half_a_matrix_is_mirrored(tmp_path, form, sign, symmetry):
    half = np.random.default_rng(0).poisson(1, (5, 5))
    io.mmwrite(tmp_path / "a.mtx", form(half + sign * half.T), symmetry=symmetry)
    assert_array_equal(sparse.csr_array(cda.load_data(tmp_path / "a.mtx")[0]).toarray(), half + sign * half.T)


def test_a_pattern_is_ones(tmp_path):
    (tmp_path / "a.mtx").write_text("%%MatrixMarket matrix coordinate pattern general\n%\n2 3 2\n2 3\n1 1\n")
    assert_array_equal(cda.load_data(tmp_path / "a.mtx")[0].toarray(), [[1, 0, 0], [0, 0, 1]])


def test_entries_of_one_cell_add_up(make, digits):
    X = sparse.csr_array(digits)
    halves = sparse.csr_array((np.repeat(X.data / 2, 2), np.repeat(X.indices, 2), 2 * X.indptr), X.shape)
    assert_array_equal(make().fit_transform(halves), make().fit_transform(digits))


@pytest.mark.parametrize(
    "parameters",
    [
        {"preset": "fast", "components": 8},
        {"preset": "table", "standardize": True},
        {"preset": "best", "components": 8, "layers": [{"units": 256}, {}]},
    ],
)
def test_rows_that_stay_in_a_file_give_the_same_model(tmp_path, parameters):
    X = np.random.default_rng(0).standard_normal((33_000, 256), np.float32)
    np.save(tmp_path / "X.npy", X.astype(">f8"))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    ae = cda.CompositeDenoisingAutoencoder(
        units=4, noise=0.3, epochs=1, random_state=0, n_jobs=1, **parameters
    )
    assert_array_equal(ae.fit(mapped[1:]).transform(mapped[1:]), ae.fit(X[1:]).transform(X[1:]))


def test_a_streamed_file_gives_up_its_label_column(tmp_path):
    table = np.random.default_rng(0).integers(-5, 5, (17_000, 256))
    np.save(tmp_path / "table.npy", table)
    X, y = cda.load_data(tmp_path / "table.npy", label=3)
    assert_array_equal(X, np.delete(table, 2, axis=1))
    assert_array_equal(y, table[:, 2])


GROWTH = """
import numpy as np, cda
from scipy import sparse
def peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line) / 1024
X = {}
before = peak()
ae = cda.CompositeDenoisingAutoencoder(units=2, noise=0.3, epochs=1, n_jobs=1, {})
assert ae.fit_transform(X).shape == (X.shape[0], 2)
print(peak() - before)
"""


@pytest.mark.parametrize(
    ("rows", "parameters"),
    [
        ("sparse.eye_array(2000, 15_000, format='csr')", ""),
        ("sparse.eye_array(2000, 15_000, format='csr')", "standardize=True"),
        (
            "np.memmap('zeros', np.uint8, 'w+', shape=(15_000, 2000))",
            "preset='table', standardize=True, detector=False",
        ),
    ],
)
def test_rows_of_120_mb_are_never_copied(tmp_path, rows, parameters):
    command = [sys.executable, "-c", GROWTH.format(rows, parameters)]
    path = os.pathsep.join(str(Path(folder).resolve()) for folder in sys.path)
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert float(output) < 90


def test_denoised_counts_are_nearer_their_true_means_than_the_counts_or_the_column_means():
    generator = np.random.default_rng(0)
    means = 150 * generator.dirichlet(np.full(120, 0.5), 4)[generator.integers(4, size=400)]
    counts = generator.poisson(means)
    denoised = (
        cda.CompositeDenoisingAutoencoder(random_state=0, epochs=30)
        .fit(sparse.csr_array(counts))
        .denoise(counts)
    )
    np.testing.assert_allclose(denoised.sum(axis=1), counts.sum(axis=1), rtol=1e-4)
    errors = [np.mean((guess - means) ** 2) for guess in (denoised, counts, counts.mean(axis=0))]
    assert errors[0] < 0.8 * min(errors[1:])
