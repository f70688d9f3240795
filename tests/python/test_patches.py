"""Pictures of any size, held against the clean picture and scikit-image."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import data, restoration

import cda

CLEAN = data.camera()[90:218, 190:318].astype(float)
SMALL = {"units": 64, "epochs": 3, "n_jobs": 1}


def noise(sigma, seed=0, shape=CLEAN.shape):
    return np.random.default_rng(seed).normal(0, sigma, shape)


def error(picture, clean=CLEAN):
    return np.sqrt(np.mean((picture - clean) ** 2))


def non_local_means(noisy, sigma):
    return restoration.denoise_nl_means(noisy, 5, 10, 0.6 * sigma, sigma=sigma, preserve_range=True)


@pytest.fixture(scope="module")
def model():
    return cda.PatchAutoencoder(**SMALL).fit(CLEAN + noise(20))


@pytest.mark.parametrize("sigma", [10, 20, 40])
def test_one_model_serves_frames_at_their_own_level(model, sigma):
    noisy = CLEAN + noise(sigma, seed=1)
    assert error(model.denoise(noisy)) < 1.03 * error(non_local_means(noisy, sigma))


def test_noise_that_grows_with_brightness_leaves_no_bias(capsys):
    counts = np.random.default_rng(0).poisson(CLEAN / 10).astype(float)
    clean = cda.denoise(counts, verbose=True, **SMALL)
    assert "grows with brightness" in capsys.readouterr().err
    assert error(clean, CLEAN / 10) < 0.45 * error(counts, CLEAN / 10)
    assert clean.mean() == pytest.approx(counts.mean(), abs=0.15)  # The plain inverse loses 0.25 more.


def test_colour_keeps_its_type_and_alpha():
    clean = data.astronaut()[60:124, 180:260]
    noisy = (clean + noise(15, shape=clean.shape)).clip(0, 255).astype(np.uint8)
    alpha = np.arange(64 * 80, dtype=np.uint8).reshape(64, 80)
    result = cda.denoise(np.dstack([noisy, alpha]), **SMALL)
    assert_array_equal(result[..., 3], alpha, strict=True)
    assert error(result[..., :3], clean.astype(float)) < 7.5


def test_grey_that_is_stored_as_colour_is_denoised_too():
    noisy = CLEAN + noise(20)
    assert error(cda.denoise(np.dstack([noisy] * 3), **SMALL)[..., 1]) < 0.6 * error(noisy)


def test_a_tiny_plain_picture_trains_all_three_jobs():
    ramp = np.tile(np.arange(16.0), (16, 1))
    assert_array_equal(cda.PatchAutoencoder(epochs=0).fit(ramp).denoise(ramp), ramp)


@pytest.mark.filterwarnings("ignore::cda.DataWarning")
def test_a_clean_picture_comes_back_nearly_as_it_was():
    assert error(cda.denoise(CLEAN, **SMALL)) < 1.2


def test_correlated_noise_is_named_and_noisy_pairs_remove_it(model):
    flat = np.kron(np.random.default_rng(0).uniform(0, 255, (4, 4)), np.ones((32, 32)))
    first, second = (flat + ndimage.gaussian_filter(noise(40, seed), 0.7) for seed in (1, 2))
    with pytest.warns(cda.DataWarning, match="correlated"):
        model.denoise(first)
    assert error(cda.denoise(first, target=second, **SMALL), flat) < 0.6 * error(first, flat)


def test_tiles_leave_no_seam(model):
    ramp = np.tile(np.linspace(0, 255, 300), (32, 1))
    steps = np.abs(np.diff(model.denoise(ramp + noise(20, shape=ramp.shape)) - ramp)).mean(axis=0)
    assert steps[149] < 2.5 * np.median(steps)


def test_inpainting_keeps_known_bits_and_beats_a_smooth_fill():
    brick = data.brick()[:128, :128] + 1e-9
    lost = np.random.default_rng(0).random(brick.shape) < 0.5
    whole = cda.inpaint(np.where(lost, np.nan, brick), **SMALL | {"epochs": 6})
    assert_array_equal(whole[~lost], brick[~lost])
    assert error(whole, brick) < error(restoration.inpaint_biharmonic(brick, lost), brick)


def test_a_wide_hole_in_a_plane_is_filled_with_the_plane():
    plane = np.add.outer(np.arange(80.0), 2 * np.arange(90.0))
    mask = np.zeros(plane.shape, bool)
    mask[20:60, 30:70] = True
    assert_allclose(cda.inpaint(plane, mask, epochs=0), plane, atol=0.5)


def test_denoising_leaves_lost_pixels_lost(model):
    noisy = np.where(np.eye(128), np.nan, CLEAN + noise(20))
    assert_array_equal(np.isnan(model.denoise(noisy)), np.eye(128))


def test_few_good_pictures_are_flagged():
    pictures = [ndimage.gaussian_filter(noise(1, seed, (128, 128)), 1.5) for seed in range(44)]
    inspector = cda.PatchAutoencoder(epochs=0, n_jobs=1).fit(pictures[:4])
    p_values = np.array(inspector.inspect(pictures[4:]).p_value)
    assert np.mean(p_values < 0.05) <= 0.1
    assert np.mean(p_values < 0.9) > 0.3


def test_results_take_the_form_of_the_input_and_survive_saving(model, tmp_path):
    frames = (CLEAN + noise(20)).reshape(4, 32, 128).astype(np.float32)
    model.save(tmp_path / "model")
    for other in (cda.load(tmp_path / "model").set_params(n_jobs=1), pickle.loads(pickle.dumps(model))):
        assert_array_equal(other.denoise(frames), np.stack(model.denoise(list(frames))), strict=True)
        assert_array_equal(other.inpaint(frames, frames > 200), model.inpaint(frames, frames > 200))
        assert_array_equal(other.inspect(CLEAN).map, model.inspect(CLEAN).map)


@pytest.mark.parametrize(
    ("X", "reason"),
    [(np.ones(9), "no pictures"), (np.full((20, 20), np.inf), "infinite"), (CLEAN * np.nan, "lost all")],
)
def test_what_is_no_picture_is_refused(model, X, reason):
    with pytest.raises(cda.InputError, match=reason):
        model.denoise(X)
