import io
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image


@pytest.fixture
def discs(cda):
    """discs.npy, 300 pictures of 10 × 12 bytes, and the file `model`, trained on them."""
    centres = np.random.default_rng(0).uniform(3, 7, (2, 300, 1, 1))
    y, x = np.mgrid[:10, :12]
    pixels = np.clip(500 - 110 * np.hypot(y - centres[0], x - centres[1]), 0, 210).astype(np.uint8)
    np.save("discs.npy", pixels)
    cda("train discs.npy -o model --units 64 --components 24 --epochs 15")
    return pixels


def test_denoise_keeps_the_shape_and_scale_of_its_input(cda, discs):
    noisy = np.clip(discs + np.random.default_rng(1).normal(0, 50, discs.shape), 0, 255).astype(np.uint8)
    np.save("noisy.npy", noisy)
    assert cda.json("denoise model noisy.npy -o out.npy")["rows"] == 300
    expected = np.load("out.npy")
    assert np.std(expected - discs) < 0.6 * np.std(noisy - discs.astype(float))
    for shape in [(300, 120), (300, 10, 12, 1), (300, 1, 10, 12)]:
        np.save("noisy.npy", noisy.reshape(shape) / np.float32(255))
        cda("denoise model noisy.npy -o out.npy")
        assert_allclose(255 * np.load("out.npy"), expected.reshape(shape), atol=0.01)


def test_sigma_is_in_the_units_of_the_data(cda, discs):
    np.save("fractions.npy", discs / np.float32(255))
    cda("denoise model discs.npy --sigma 51 -o a.npy")
    cda("denoise model fractions.npy --sigma 0.2 -o b.npy")
    assert_allclose(np.load("a.npy"), 255 * np.load("b.npy"), atol=0.01)
    cda.refuses("denoise model fractions.npy --sigma 51 -o c.npy", "from 0 to 1")
    cda.refuses("denoise model discs.npy --sigma 51 --one-pass -o c.npy", "sigma", "one pass")


def test_every_output_holds_the_same_samples(cda, discs):
    for output in ["s.npy", "s.PNG", "folder", "slash.d/"]:
        cda(f"sample model -n 5 -o {output}")
    samples = np.load("s.npy")
    assert samples.shape == (5, 10, 12)
    assert_allclose(
        np.loadtxt(io.StringIO(cda("sample model -n 5 -o -").stdout), delimiter=","), samples.reshape(5, -1)
    )
    for folder in ["folder", "slash.d"]:
        files = sorted(Path(folder).iterdir())
        assert [file.name for file in files] == [f"0000{i}.png" for i in range(1, 6)]
        assert_allclose([np.array(Image.open(file)) for file in files], samples, atol=0.501)
    sheet = np.array(Image.open("s.PNG"))
    assert sheet.shape == (2 * 11 - 1, 3 * 13 - 1)
    assert_allclose(sheet[11:, 13:25], samples[4], atol=0.501)


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_colour_is_drawn_from_either_layout(cda, axes):
    np.save("colour.npy", np.random.default_rng(0).random((20, 5, 6, 3)).transpose(axes))
    cda("train colour.npy -o model --epochs 1")
    cda("sample model -n 1 -o s.npy")
    cda("sample model -n 1 -o s.png")
    picture = np.array(Image.open("s.png"))[None].transpose(axes)
    assert_allclose(picture, 255 * np.load("s.npy"), atol=0.501)


def test_python_gives_the_same_numbers(cda, discs):
    autoencoder = pytest.importorskip("cda").load("model").set_params(n_jobs=1)
    cda("sample model -n 7 -o s.npy")
    assert_array_equal(autoencoder.sample(7), np.load("s.npy"))
    cda("sample model -n 7 --steps 9 --seed 5 -o s.npy")
    assert_array_equal(autoencoder.sample(7, steps=9, random_state=5), np.load("s.npy"))
    cda("denoise model discs.npy --sigma 20 -o d.npy")
    assert_array_equal(autoencoder.denoise(discs, sigma=20), np.load("d.npy"))


def test_bad_requests_are_refused_before_any_work(cda, discs):
    np.save("table.npy", np.random.default_rng(0).normal(size=(30, 4)))
    cda("train table.npy -o table --epochs 1")
    cda.refuses("sample table -o s.png", "not of images", ".npy")
    cda.refuses("denoise table table.npy -o folder", "not of images")
    cda.refuses("denoise model table.npy -o folder", "4 columns")
    cda.refuses("denoise model discs.npy -o discs.npy", "overwrite")
    cda.refuses("sample model -n 0 -o folder", "1 to")
    cda.refuses("sample model -n 5000000 -o s.png", "a sheet holds at most")
    cda.refuses("sample model -o s.jpg", ".npy", ".png")
    cda.refuses("sample model -o table", "cannot make the folder")
    cda.refuses("sample model -o no/such/", "cannot make the folder")
    assert not Path("folder").exists()
