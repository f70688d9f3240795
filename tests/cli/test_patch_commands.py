"""The command on pictures of any size."""

import csv
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from skimage import data

RNG = np.random.default_rng(0)
CLEAN = data.camera()[100:180, 200:296]


def test_denoise_needs_only_the_picture_and_says_what_it_found(cda):
    tifffile.imwrite("noisy.tif", (100 * (CLEAN + RNG.normal(100, 20, CLEAN.shape))).astype("u2"))
    (found,) = cda.json("denoise noisy.tif -o clean.png")["noise"]
    assert found["sigma"] == pytest.approx(2000, rel=0.12)
    assert not found["correlated"]
    assert (np.array(Image.open("clean.png")) / 100 - 100 - CLEAN).std() < 11


def test_impute_changes_only_the_masked_pixels_and_never_writes_jpeg(cda):
    Path("in").mkdir()
    Image.fromarray(CLEAN).save("in/a.jpg")
    given, mask = np.array(Image.open("in/a.jpg")), np.eye(*CLEAN.shape, dtype=bool)
    Image.fromarray(mask).save("mask.png")
    cda.refuses("impute in -o out", "--mask")
    cda.refuses("impute in --mask mask.png -o out.jpg", "JPEG would change")
    assert cda.json("impute in --mask mask.png -o out")["filled"] == 80
    whole = np.array(Image.open("out/a.png"))
    assert_array_equal(whole[~mask], given[~mask])
    assert 0 < np.abs(whole[mask] - given[mask].astype(int)).mean() < 8


def test_a_model_of_mixed_sizes_maps_a_defect_and_reports_it(cda):
    gravel = data.gravel()
    Path("good").mkdir()
    Path("new").mkdir()
    Image.fromarray(gravel[:200, :256]).save("good/a.png")
    Image.fromarray(gravel[200:360, :200]).save("good/b.png")
    Image.fromarray(gravel[:128, 384:]).save("new/sound.png")
    spoilt = gravel[384:, 384:].copy()
    spoilt[20:44, 80:104] = 128
    Image.fromarray(spoilt).save("new/<spoilt>.png")
    assert "patches of 9x9" in cda("train good -o model --epochs 1 --units 16").stderr
    assert cda.json("info model")["patch"] == 9
    cda("score model new -o scores.csv --maps maps")
    rows = csv.DictReader(Path("scores.csv").read_text().splitlines())
    p = {row["file"]: float(row["p_value"]) for row in rows}
    assert p["<spoilt>.png"] < 0.05 < p["sound.png"]
    y, x = np.unravel_index(np.argmax(Image.open("maps/<spoilt>.png")), spoilt.shape)
    assert (20 <= y < 44, 80 <= x < 104) == (True, True)
    cda("report model --data new -o page.html")
    page = Path("page.html").read_text("utf-8")
    assert (page.count("<b>Removed</b>"), page.count("<b>Heat map</b>"), "<spoilt>" in page) == (2, 1, False)
    cda.refuses("encode model new -o features.npy", "patch model")


def test_options_of_rows_keep_pictures_as_rows(cda):
    np.save("few.npy", RNG.integers(256, size=(6, 64, 64), dtype="u1"))
    for flags in ("--patch 0", "--preset fast"):
        assert cda.json(f"train few.npy -o model --epochs 1 {flags}")["inputs"] == 64 * 64
    cda.refuses("train few.npy -o model --patch 5 --preset fast", "patches take only")
    cda.refuses("train few.npy -o model --patch 99", "from 3 to 32")


def test_a_constant_picture_stays_and_a_tiny_one_is_refused(cda):
    Image.new("L", (40, 30), 77).save("flat.png")
    assert "no noise" in cda("denoise flat.png -o same.png").stderr
    assert_array_equal(Image.open("same.png"), np.full((30, 40), 77))
    Image.new("L", (40, 5)).save("tiny.png")
    cda.refuses("denoise tiny.png -o out.png", "5x40 pixels, too few")


def test_many_small_frames_keep_their_names_and_depth(cda):
    Path("in").mkdir()
    for i in range(20):
        Image.fromarray(RNG.normal(3000, 100, (36, 36)).astype("u2")).save(f"in/{i}.png")
    cda("denoise in -o patches")
    assert np.std(Image.open("patches/7.png")) < 50
    cda("denoise in -o rows --patch 0")
    assert np.mean(Image.open("rows/00001-0.png")) == pytest.approx(3000, rel=0.05)


def test_noise_is_found_where_both_ends_are_clipped(cda):
    noisy = 2.0 * data.camera()[::2, ::2] - 100 + RNG.normal(0, 25, (256, 256))
    Image.fromarray(noisy.clip(0, 255).astype("u1")).save("noisy.png")
    assert 15 < cda.json("denoise noisy.png -o clean.png")["noise"][0]["sigma"] < 30


def test_an_offset_that_would_drown_the_detail_is_refused(cda):
    tifffile.imwrite("far.tif", CLEAN + 1e8)
    cda.refuses("denoise far.tif -o clean.tif", "Subtract the offset")
