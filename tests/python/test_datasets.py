import gzip
import os
import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cda


@pytest.mark.parametrize("shape", [(5, 7), (5, 6, 7), (5, 6, 7, 3), (5, 2, 6, 7)])
@pytest.mark.parametrize(("stored", "loaded"), [(np.uint8, np.uint8), (np.float64, np.float32)])
def test_values_keep_their_shape_and_bytes_stay_bytes(tmp_path, shape, stored, loaded):
    values = np.random.default_rng(0).uniform(0, 256, shape).astype(stored)
    np.save(tmp_path / "a.npy", values)
    X, y, groups = cda.load_data(tmp_path / "a.npy", return_groups=True)
    assert_array_equal(X, values.astype(loaded), strict=True)
    assert y is None
    assert groups is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10\n-2\n10\n", [10, -2, 10]),
        ("0.5\n2\n2\n", [0.5, 2, 2]),
        ("1\n?\n2\n", [1, np.nan, 2]),
        ("cat\n7\ncat\n", ["cat", "7", "cat"]),
        ("1_1\n2_1\n1_1\n", ["1_1", "2_1", "1_1"]),
        ("cat\n\ndog\n", ["cat", None, "dog"]),
    ],
)
def test_labels_get_their_natural_type(tmp_path, text, expected):
    np.save(tmp_path / "a.npy", np.eye(3))
    (tmp_path / "y.txt").write_text(text)
    _, y = cda.load_data(tmp_path / "a.npy", labels=tmp_path / "y.txt")
    assert_array_equal(y, np.array(expected), strict=True)


def test_a_label_column_leaves_the_rows(tmp_path):
    np.save(tmp_path / "a.npy", [[1, 2, 3], [4, 5, 6]])
    X, y = cda.load_data(str(tmp_path / "a.npy"), label=1)
    assert (X.tolist(), y.tolist()) == ([[2, 3], [5, 6]], [1, 4])


def test_names_come_on_request(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1.5,2\n2.5,7\n3.5,1\n")
    assert cda.load_data(tmp_path / "a.csv", return_names=True)[2:] == ([], ["x", "y"])


def test_a_table_that_no_array_can_hold_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("x,kind\n1.5,a\n2.5,b\n3.5,a\n")
    with pytest.raises(cda.InputError, match="pandas"):
        cda.load_data(tmp_path / "a.csv")


def test_a_tables_gap_words_are_missing_labels_among_numbers(tmp_path):
    np.save(tmp_path / "rows.npy", np.eye(4))
    (tmp_path / "labels.txt").write_text("1\n#N/A\nnull\n2\n")
    labels = cda.load_data(tmp_path / "rows.npy", labels=tmp_path / "labels.txt")[1]
    np.testing.assert_array_equal(labels, [1, np.nan, np.nan, 2])


def test_norb_is_cropped_and_grouped_by_toy(mirror, tmp_path):
    with pytest.raises(cda.InputError, match="cda fetch norb"):
        cda.load_data("norb:test")
    pairs = np.random.default_rng(0).integers(0, 256, (3, 2, 96, 96), dtype=np.uint8)
    folder = tmp_path / "data/norb-v1.0-small"
    folder.mkdir(parents=True)
    for kind, header, values in [
        ("dat", [0x1E3D4C55, 4, 3, 2, 96, 96], pairs),
        ("cat", [0x1E3D4C54, 1, 3, 1, 1], np.array([0, 4, 4], "<i4")),
        ("info", [0x1E3D4C54, 2, 3, 4, 1], np.array([[5, 1, 2, 3], [5, 0, 0, 0], [2, 8, 34, 5]], "<i4")),
    ]:
        packed = gzip.compress(np.array(header, "<i4").tobytes() + values.tobytes())
        (folder / f"smallnorb-5x01235x9x18x6x2x96x96-testing-{kind}.mat.gz").write_bytes(packed)
    X, y, groups = cda.load_data("norb:test", return_groups=True)
    assert_array_equal(X, pairs[:, :, 16:80, 16:80], strict=True)
    assert y.tolist() == [0, 4, 4]
    assert len(set(groups)) == 3  # No two rows share both category and instance.


def test_fetch_then_load(fashion_mirror, tmp_path, capsys):
    assert cda.fetch("fashion-mnist", force=True) == tmp_path / "data/fashion-mnist"
    assert "/30879" in capsys.readouterr().err
    X, y = cda.load_data("fashion-mnist:test")
    assert X.shape == (10_000, 28, 28)
    assert X.tobytes() == gzip.decompress(fashion_mirror.files["t10k-images-idx3-ubyte.gz"])[16:]
    assert np.bincount(y).tolist() == [1000] * 10


def test_a_failed_or_interrupted_fetch_raises_and_leaves_nothing(mirror, tmp_path, capsys):
    with pytest.raises(cda.IoError, match=r"/elsewhere/cifar-10-binary\.tar\.gz.*404"):
        cda.fetch("cifar10", mirror=f"{mirror.address}/elsewhere", verbose=False)

    def interrupt(*_):
        os.kill(os.getpid(), signal.SIGINT)
        mirror.closing.wait()

    mirror.answer = interrupt
    with pytest.raises(KeyboardInterrupt):
        cda.fetch("cifar10", verbose=False)
    assert list((tmp_path / "data").iterdir()) == []
    assert capsys.readouterr().err == ""
