"""Folders of pictures, held against Pillow."""

import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import cda

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)


def save(path, pixels=PIXELS, mode=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).convert(mode).save(path, **options)
    return path


@pytest.mark.parametrize(
    ("name", "mode", "shown_as"),
    [
        ("a.png", "RGB", "RGB"),
        ("a.png", "RGBA", "RGB"),
        ("a.png", "P", "RGB"),
        ("a.png", "L", "L"),
        ("a.png", "LA", "L"),
        ("a.png", "1", "L"),
        ("a.JPG", "RGB", "RGB"),
        ("a.jpeg", "L", "L"),
        ("a.jpg", "CMYK", "RGB"),
    ],
)
def test_every_kind_of_file_gives_its_pixels(tmp_path, name, mode, shown_as):
    path = save(tmp_path / name, mode=mode)
    X, y = cda.load_data(path)
    assert (X.dtype, y) == (np.uint8, None)
    with Image.open(path) as picture:
        assert_allclose(X[0].astype(int), picture.convert(shown_as), atol=0 if name == "a.png" else 3)


def test_sixteen_bits_become_eight_and_transparent_is_white(tmp_path):
    grey = PIXELS[..., 0]
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert_array_equal(cda.load_data(tmp_path / "deep.png")[0][0], grey)
    black = np.dstack([np.zeros_like(grey), grey])
    assert_array_equal(cda.load_data(save(tmp_path / "clear.png", black))[0][0], 255 - grey)


def test_sub_folders_are_labels_and_other_files_are_skipped(tmp_path):
    for value, name in enumerate(["cat/b.PNG", "cat/young/a.png", "dog/a.jpg", "loose.png"]):
        save(tmp_path / name, np.full((2, 2), value, np.uint8), "RGB" if value else "L", format="PNG")
    save(tmp_path / ".thumbnails/a.png")
    (tmp_path / "cat/._b.png").write_text("a resource fork")
    (tmp_path / "dog/notes.txt").write_text("good")
    (tmp_path / "dog/loop").symlink_to(tmp_path)
    X, y = cda.load_data(tmp_path)
    assert_array_equal(X, np.broadcast_to(np.arange(4).reshape(4, 1, 1, 1), (4, 2, 2, 3)))
    assert y.tolist() == ["cat", "cat", "dog", None]


def test_unequal_sizes_need_resize_which_averages_areas(tmp_path):
    save(tmp_path / "a.png")
    save(tmp_path / "b.png", PIXELS[:2, :3])
    with pytest.raises(cda.InputError, match=r"a\.png' is 6x9.*b\.png' is 2x3.*--resize HxW"):
        cda.load_data(tmp_path)
    X, _ = cda.load_data(tmp_path, resize=(4, 2))
    for resized, pixels in zip(X, [PIXELS, PIXELS[:2, :3]], strict=True):
        fine = pixels.repeat(4, axis=0).repeat(2, axis=1)
        assert_allclose(resized, fine.reshape(4, len(pixels), 2, -1, 3).mean(axis=(1, 3)), atol=0.501)
    grey, _ = cda.load_data(tmp_path / "a.png", resize=(6, 9, 1))
    assert_allclose(grey[0], PIXELS @ [0.299, 0.587, 0.114], atol=0.501)


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
@pytest.mark.parametrize("kept", [0, 20, -25])
def test_a_cut_off_file_is_named(tmp_path, name, kept):
    path = save(tmp_path / name)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(cda.InputError, match=f"{name}' is damaged"):
        cda.load_data(tmp_path)


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    path = save(tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(cda.InputError, match="50000x50000 pixels, past the limit"):
        cda.load_data(tmp_path, resize=(8, 8))
