"""Pictures' files keep what they came with, held against tifffile and Pillow."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms

RNG = np.random.default_rng(0)
# Without noise nothing changes, so a file comes back as it was read.
COPY = "denoise blank.safetensors {} -o {} --sigma 0"


@pytest.fixture(autouse=True)
def blank(cda):
    np.save("blank.npy", np.zeros((16, 16)))
    cda("denoise blank.npy --patch 3 -o same.npy --save-model blank.safetensors")


def noise(shape, dtype):
    if np.dtype(dtype).kind == "f":
        return RNG.normal(0, 1e3, shape).astype(dtype)
    return RNG.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "i1", "i2", "i4", "f4", "f8"])
def test_a_tiff_keeps_every_bit_of_its_depth(cda, dtype):
    tifffile.imwrite("a.tif", pixels := noise((21, 37), dtype), byteorder=">")
    cda(COPY.format("a.tif", "b.TIFF"))
    assert_array_equal(tifffile.imread("b.TIFF"), pixels, strict=True)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((70, 50, 3), {"photometric": "rgb", "tile": (32, 16), "compression": "zlib", "predictor": True}),
        ((3, 70, 50), {"photometric": "rgb", "planarconfig": "separate", "rowsperstrip": 9}),
        ((70, 50, 4), {"photometric": "rgb", "extrasamples": ["assocalpha"], "bigtiff": True}),
        ((70, 50, 2), {"photometric": "minisblack", "extrasamples": ["unassalpha"]}),
        ((5, 20, 30), {"photometric": "miniswhite"}),
        ((2, 5, 20, 30), {"imagej": True, "metadata": {"axes": "TZYX", "unit": "um"}}),
    ],
)
def test_a_tiff_keeps_its_layout_pages_and_tags(cda, shape, options):
    tifffile.imwrite("a.tif", pixels := noise(shape, "u2"), resolution=(12.5, 300), **options)
    cda(COPY.format("a.tif", "b.tif"))
    assert_array_equal(tifffile.imread("b.tif"), pixels, strict=True)
    with tifffile.TiffFile("a.tif") as before, tifffile.TiffFile("b.tif") as after:
        for name in ("resolution", "resolutionunit", "photometric", "extrasamples", "description"):
            assert getattr(after.pages[0], name) == getattr(before.pages[0], name)


@pytest.mark.parametrize(("mode", "shown_as"), [("P", "RGB"), ("1", "L"), ("CMYK", "RGB")])
def test_other_kinds_of_tiff_come_as_they_look(cda, mode, shown_as):
    picture = Image.fromarray(noise((20, 30, 3), "u1")).convert(mode)
    picture.save("a.tif")
    cda(COPY.format("a.tif", "b.png"))
    assert_allclose(np.array(Image.open("b.png"), int), picture.convert(shown_as), atol=1)


def test_a_folder_gives_a_folder_with_the_same_names_depths_and_profiles(cda):
    Path("in/deep").mkdir(parents=True)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    pictures = {
        "a.png": noise((20, 30, 4), "u1"),
        "deep/b.png": noise((33, 17), "u2"),
        "c.JPG": np.full((24, 24, 3), (10, 120, 240), "u1"),
    }
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(f"in/{name}", dpi=(254, 127), icc_profile=profile * (pixels.ndim == 3))
    cda(COPY.format("in", "out"))
    assert len(list(Path("out").rglob("*.*"))) == 3
    for name, pixels in pictures.items():
        with Image.open(f"out/{name}") as after:
            assert_allclose(np.array(after, int), pixels, atol=2 * name.endswith("JPG"))
            assert_allclose(after.info["dpi"], (254, 127))
            assert after.info.get("icc_profile", b"") == profile * (pixels.ndim == 3)


def test_an_array_keeps_its_shape_and_type(cda):
    np.save("a.npy", pixels := noise((2, 20, 30, 1), "i2"))
    cda(COPY.format("a.npy", "b.npy"))
    assert_array_equal(np.load("b.npy"), pixels, strict=True)


def test_small_tiffs_are_rows(cda):
    tifffile.imwrite("stack.tif", noise((30, 6, 6), "f4"))
    cda("train stack.tif -o model --epochs 1")
    assert cda("encode model stack.tif -o -").stdout.splitlines()[30].startswith("stack.tif:30,")


@pytest.mark.parametrize("kept", [3, 100, 0.5, 0.99])
def test_a_cut_off_tiff_is_refused(cda, kept):
    tifffile.imwrite("a.tif", noise((5, 40, 40), "u2"), photometric="minisblack", compression="zlib")
    whole = Path("a.tif").read_bytes()
    Path("a.tif").write_bytes(whole[: int(kept * len(whole)) if kept < 1 else kept])
    cda.refuses(COPY.format("a.tif", "b.tif"), "'a.tif' is damaged")


def test_an_absurd_size_is_refused_from_the_header(cda):
    tifffile.imwrite("a.tif", noise((20, 20), "u1"))
    with tifffile.TiffFile("a.tif") as file:
        places = [file.pages[0].tags[name].valueoffset for name in ("ImageWidth", "ImageLength")]
    data = bytearray(Path("a.tif").read_bytes())
    for place in places:
        data[place : place + 4] = struct.pack("<I", 200_000)
    Path("a.tif").write_bytes(data)
    cda.refuses("denoise a.tif -o b.tif", "200000x200000 pixels, past the limit")


@pytest.mark.parametrize(
    ("output", "reason"),
    [("b.png", "PNG cannot hold float32"), ("b.csv", "pictures go to"), ("a.tif", "a.tif"), (".", "a.tif")],
)
def test_an_output_that_would_lose_something_is_refused(cda, output, reason):
    tifffile.imwrite("a.tif", noise((20, 20), "f4"))
    cda.refuses(f"denoise a.tif -o {output}", reason)
