"""Sparse formats, held against the dense array that SciPy and scikit-learn wrote them from."""

import bz2
import gzip
import lzma
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file

from cda import load

TRAIN = "-o model --preset counts --units 4,4 --epochs 1"


@pytest.fixture
def counts(cda):
    """counts.npy: 40 rows of 12 counts, one of them empty."""
    counts = np.random.default_rng(0).poisson(0.7, (40, 12))
    counts[5] = 0
    np.save("counts.npy", counts)
    return counts


def features(cda, source):
    cda(f"encode model {source} -o features.npy")
    return np.load("features.npy")


def libsvm(name, rows, first_index):
    dump_svmlight_file(rows, np.arange(len(rows)) % 2, name, zero_based=first_index == 0)
    return name


def test_every_format_trains_the_weights_that_the_dense_array_does(cda, counts):
    sparse.save_npz("csr.npz", sparse.csr_array(counts))
    sparse.save_npz("csc.npz", sparse.csc_matrix(counts.astype("f8")), compressed=False)
    sparse.save_npz("coo.npz", sparse.coo_matrix(counts.astype("u1")))
    io.mmwrite("coordinate.mtx", sparse.coo_matrix(counts))
    io.mmwrite("array.mtx", counts.astype(float))
    Path("10x").mkdir()
    io.mmwrite("turned.mtx", sparse.coo_matrix(counts.T))
    Path("10x/matrix.mtx.gz").write_bytes(gzip.compress(Path("turned.mtx").read_bytes()))
    Path("10x/features.tsv").write_text("".join(f"E{j}\tgene {j}\tGene Expression\n" for j in range(12)))
    cda(f"train counts.npy {TRAIN}")
    expected = features(cda, "counts.npy")
    names = [libsvm("0.libsvm", counts, 0), libsvm("1.SVM", counts, 1), "csr.npz", "csc.npz", "coo.npz"]
    for name in [*names, "coordinate.mtx", "array.mtx", "10x/matrix.mtx.gz", "10x"]:
        cda(f"train {name} {TRAIN}")
        assert_array_equal(features(cda, name), expected, name)
    assert cda.json("info model")["column_names"] == [f"gene {j}" for j in range(12)]


@pytest.mark.parametrize("first_index", [0, 1])
def test_a_later_libsvm_file_lines_up_with_the_training_file(cda, counts, first_index):
    cda(f"train {libsvm('train.svm', counts, first_index)} {TRAIN}")
    narrow = counts.copy()
    narrow[:, [0, 10, 11]] = 0
    np.save("narrow.npy", narrow)
    assert_array_equal(features(cda, libsvm("narrow.svm", narrow, first_index)), features(cda, "narrow.npy"))
    wide = libsvm("wide.svm", np.hstack([narrow, counts]), first_index)
    assert_array_equal(features(cda, wide), features(cda, "narrow.npy"))
    cda(f"train train.svm {TRAIN} --validate-on narrow.svm --retrain")


@pytest.mark.parametrize("first_index", [0, 1])
@pytest.mark.parametrize("model", ["model", "raw"])
def test_a_narrower_libsvm_test_file_lines_up_in_the_probe(cda, counts, first_index, model):
    # Neighbouring columns tell the classes apart, so a shift by one would mislead.
    counts[np.arange(40), 4 + np.arange(40) % 2] += 30
    cda(f"train {libsvm('train.svm', counts, first_index)} {TRAIN}")
    counts[:, [0, 10, 11]] = 0
    counts[:6] = counts[:6][::-1]  # These six rows now have the other class's label.
    result = cda.json(f"probe {model} train.svm --test {libsvm('narrow.svm', counts, first_index)}")
    assert result["test_error"] == pytest.approx(6 / 40)


@pytest.mark.parametrize("first_index", [0, 1])
def test_a_libsvm_file_that_counts_the_other_way_is_never_shifted(cda, counts, first_index):
    cda(f"train {libsvm('train.svm', counts, first_index)} {TRAIN}")
    other = libsvm("other.svm", counts, 1 - first_index)
    cda.refuses(f"encode model {other} -o out.npy", "other.svm", "--first-index")
    assert_array_equal(features(cda, f"{other} --first-index {1 - first_index}"), features(cda, "counts.npy"))


def test_a_model_of_another_format_takes_libsvm_only_where_it_is_plain(cda, counts):
    cda(f"train counts.npy {TRAIN}")
    assert_array_equal(features(cda, libsvm("whole.svm", counts, 1)), features(cda, "counts.npy"))
    cda.refuses(f"encode model {libsvm('part.svm', counts[:, :5], 1)} -o out.npy", "--first-index")
    cda.refuses(f"encode model {libsvm('wide.svm', np.tile(counts, 2), 1)} -o out.npy", "24 columns", "12")


def test_sparse_text_is_known_by_its_lines_under_any_name_and_in_a_pipe(cda, counts):
    cda(f"train counts.npy {TRAIN}")
    expected = features(cda, "counts.npy")
    io.mmwrite("a.mtx", sparse.coo_matrix(counts))
    for original in (libsvm("a.svm", counts, 1), "a.mtx"):
        for name in ("a9a", "a9a.t", "a.txt", "a.csv", "a.gz"):
            Path(name).write_bytes((gzip.compress if name == "a.gz" else bytes)(Path(original).read_bytes()))
            assert_array_equal(features(cda, name), expected, name)
        with cda.start("encode model - -o piped.npy", stdin=subprocess.PIPE) as process:
            process.communicate(Path(original).read_text())
        assert_array_equal(np.load("piped.npy"), expected)
        Path("piped.npy").unlink()


@pytest.mark.parametrize(("compress", "program"), [(bz2.compress, "bzip2"), (lzma.compress, "xz")])
@pytest.mark.parametrize("name", ["a9a.packed", "a.txt", "a.svm"])
def test_other_compression_is_refused_by_name(cda, compress, program, name):
    Path(name).write_bytes(compress(b"1 1:2 3:4\n"))
    cda.refuses(f"train {name} -o model", name, f"{program} -dk")


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        ("a.svm", "1 1:2\n0 3\n", ["line 2", "'3' is not index:value"]),
        ("a.svm", "1 1:2 2:x\n", ["line 1", "'x' is no number"]),
        ("a.svm", "1 1:1e39\n", ["line 1", "float32"]),
        ("a.svm", "1 2:1 1:1 2:1\n", ["index 2 comes twice"]),
        ("a.svm", "1 4000000000:1\n", ["past the limit"]),
        ("a.svm", "1,2,3\n", [".csv"]),
        ("multi", "1 1:2 3:1\n1,2 2:1\n", ["line 2", "several labels"]),
        ("sized", "2 3 2\n0,1 1:2 3:1\n1 2:1\n", ["line 1", "LIBSVM"]),
        ("fields", "1 0:3:1 1:7:1\n0 0:2:1 1:8:1\n", ["'0:3:1' is not index:value"]),
        ("commas", "1,1:2,3:1\n0,2:1,3:1\n", ["line 1", "LIBSVM"]),
        ("titled", "Words\tby day\n1 1:2 3:1 4:1\n0 2:1\n", ["line 1", "LIBSVM"]),
        ("faulty", "1 1:2\n0 2:1\n1 2:x\n", ["line 3", "'x' is no number"]),
        ("a.svm", "# nothing\n", ["no values"]),
        ("a.mtx", "1 2 3\n", ["line 1", "banner"]),
        ("a.mtx", BANNER + "2 2 2\n1 1 1\n", ["ends before"]),
        ("a.mtx", BANNER + "2 2 1\n1 1 1\n2 2 1\n", ["line 4", "more entries"]),
        ("a.mtx", BANNER + "2 2 1\n0 1 1\n", ["line 3", "no row '0'"]),
        ("a.mtx", BANNER + "99999999999 2 0\n", ["past the limit"]),
    ],
)
def test_a_fault_is_named(cda, name, text, parts):
    Path(name).write_text(text)
    cda.refuses(f"train {name} -o model", name, *parts)


def test_indices_outside_a_saved_matrix_are_refused(cda):
    np.savez("a.npz", format="csr", shape=[1, 2], data=[1.0], indices=[2], indptr=[0, 1])
    cda.refuses("train a.npz -o model", "a.npz", "damaged")


def test_a_denoised_table_of_counts_keeps_its_totals(cda):
    counts = np.random.default_rng(0).poisson(0.1, (200, 120)) * 2
    frame = pd.DataFrame(counts, columns=[f"w{j}" for j in range(120)])
    frame.to_csv("words.csv", index=False)
    cda("train words.csv --preset counts --epochs 2 -o words")
    cda("denoise words words.csv -o expected.csv")
    for expected in (pd.read_csv("expected.csv"), load("words").denoise(frame)):
        np.testing.assert_allclose(expected.sum(axis=1), counts.sum(axis=1), rtol=1e-3)
