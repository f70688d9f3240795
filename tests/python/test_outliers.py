import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

import cda


def related_rows(count, seed):
    """Five columns in different units, which all follow one hidden value."""
    generator = np.random.default_rng(seed)
    rows = generator.normal(size=(count, 1)) + 0.1 * generator.normal(size=(count, 5))
    return (rows * [1, 10, 100, 0.01, 1] + 5).astype(np.float32)


@pytest.fixture(scope="module")
def detector():
    return cda.CDAOutlierDetector(random_state=0, n_jobs=1).fit(related_rows(2500, 0))


def test_check_estimator_passes():
    results = check_estimator(cda.CDAOutlierDetector(n_jobs=1), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 35


def test_a_cell_that_is_odd_only_beside_the_others_is_found(detector):
    rows = related_rows(200, 1)
    rows = rows[np.abs(rows[:, 0] - 5) > 0.7]
    rows[:, 3] = 10 - rows[:, 3]
    assert np.all(detector.p_values(rows) < 0.05)
    assert np.all(detector.predict(rows) == -1)
    assert np.all(detector.contributions(rows).argmax(axis=1) == 3)


def test_about_one_new_normal_row_in_twenty_falls_under_005(detector):
    assert 0.025 < np.mean(detector.p_values(related_rows(5000, 2)) < 0.05) < 0.075


def test_a_detector_networks_scores_follow_the_manuals_equation(tmp_path):
    training, rows = related_rows(4, 0), related_rows(20, 1)  # Too few to hold any out.
    detector = cda.CompositeDenoisingAutoencoder(loss="by-column", random_state=0, n_jobs=1).fit(training)
    detector.save(tmp_path / "model")
    weights = {name.removeprefix("detector."): value for name, value in load_file(tmp_path / "model").items()}
    mean, spread = training.mean(axis=0, dtype=float), training.std(axis=0, dtype=float)

    def errors(rows, level):
        units = np.split(np.arange(len(weights["encoder"])), 3)[level]
        inputs = np.ones((len(rows), 10))
        inputs[:, ::2] = (rows.clip(training.min(axis=0), training.max(axis=0)) - mean) / spread
        hidden = np.maximum(inputs @ weights["encoder"][units].T + weights["hidden_bias"][0, units], 0)
        outputs = hidden @ weights["decoder"][units] + weights["visible_bias"][level]
        return np.sum((outputs[:, ::2] - (rows - mean) / spread) ** 2, axis=1)

    expected = np.mean([errors(rows, level) / errors(training, level).mean() for level in range(3)], axis=0)
    np.testing.assert_allclose(-detector.score_samples(rows), expected, rtol=5e-3)


def test_the_autoencoder_gives_the_detectors_scores():
    rows = related_rows(60, 0)
    autoencoder = cda.CompositeDenoisingAutoencoder(random_state=3, n_jobs=1).fit(rows)
    detector = cda.CDAOutlierDetector(random_state=3, n_jobs=1).fit(rows)
    np.testing.assert_array_equal(autoencoder.score_samples(rows), detector.score_samples(rows))


def test_a_frames_contributions_keep_its_names():
    frame = pd.DataFrame(related_rows(60, 0), columns=list("abcde"), index=range(100, 160))
    detector = cda.CDAOutlierDetector(random_state=0, n_jobs=1).fit(frame)
    parts = detector.contributions(frame)
    assert list(parts.columns) == list(detector.feature_names_in_) == list("abcde")
    assert parts.index.equals(frame.index)
    np.testing.assert_allclose(parts.sum(axis=1), -detector.score_samples(frame), rtol=1e-5)


@pytest.mark.parametrize("preset", ["paper", "fast", "counts"])
def test_a_model_without_a_detector_finds_shuffled_pictures(preset):
    pictures = load_digits().data / (1 if preset == "counts" else 16)
    model = cda.CompositeDenoisingAutoencoder(preset=preset, units=64, epochs=10, random_state=0, n_jobs=1)
    model.fit(pictures[:1500])
    shuffled = np.random.default_rng(0).permuted(pictures[1500:], axis=1)
    scores = model.score_samples(np.vstack([pictures[1500:], shuffled]))
    assert roc_auc_score(np.repeat([1, 0], len(shuffled)), scores) > 0.95


@pytest.mark.parametrize("contamination", [0, 0.6, "auto", float("nan")])
def test_a_bad_contamination_is_named(contamination):
    with pytest.raises(cda.InputError, match="contamination"):
        cda.CDAOutlierDetector(contamination=contamination).fit(related_rows(10, 0))


def test_contamination_is_the_share_of_new_normal_rows():
    shares = []
    for seed in range(4):  # One fit compares with only 200 rows.
        rows = np.random.default_rng(seed).normal(size=(3000, 20))
        detector = cda.CDAOutlierDetector(contamination=0.1, random_state=seed, n_jobs=1).fit(rows[:1000])
        shares.append(np.mean(detector.predict(rows[1000:]) == -1))
    assert np.mean(shares) == pytest.approx(0.1, abs=0.035)


def test_default_p_values_for_images_are_even():
    images = np.random.default_rng(0).permutation(load_digits().images) / 16
    fitted = cda.CompositeDenoisingAutoencoder(random_state=0).fit(images[:1200])
    _, p_values = cda._core.score(
        fitted._model, fitted._rows(images[1200:]), cda._core.Context(1, cda._core.Device.auto)
    )
    assert np.mean(p_values < 0.05) == pytest.approx(0.05, abs=0.04)
