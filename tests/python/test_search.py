import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits

import cda


def test_search_returns_the_saved_model_and_parameters_that_train_it_again(digits, tmp_path):
    labels = load_digits().target[:200].astype(float)
    labels[::7] = np.nan
    found = cda.search(
        digits,
        labels,
        folder=tmp_path,
        strategy="paper",
        levels=(0.3, 0.1),
        rates=[0.1],
        level_sets=[(0.3, 0.2, 0.1)],
        units=12,
        epochs=2,
        budget="1h",
        n_jobs=1,
    )
    assert (found.measure, found.retrained, found.default_score) == ("probe_error", True, None)
    assert [trial["noise"] for trial in found.trials[:3]] == [[0.3], [0.1], [0.3, 0.1]]
    assert found.best_score == min(trial["score"] for trial in found.trials) < 0.5
    features = found.best_estimator.transform(digits)
    np.testing.assert_allclose(cda.load(tmp_path / "best.safetensors").transform(digits), features, atol=1e-6)
    np.testing.assert_array_equal(clone(found.best_estimator).fit_transform(digits), features)
    assert (tmp_path / "report.html").exists()


def test_the_papers_strategy_takes_the_papers_preset(digits, tmp_path):
    grid = {"levels": (0.3, 0.1), "rates": [0.1], "units": 8, "epochs": 1, "n_jobs": 1}
    assert cda.search(digits, folder=tmp_path, strategy="paper", **grid).best_estimator.preset == "paper"


def test_search_refuses_bad_arguments(digits, tmp_path):
    with pytest.raises(cda.InputError, match="budget"):
        cda.search(digits, folder=tmp_path, budget=-1)
    with pytest.raises(cda.InputError, match="200 rows but 3 labels"):
        cda.search(digits, [0, 1, 0], folder=tmp_path)
    with pytest.raises(cda.InputError, match="columns"):
        cda.search(digits, folder=tmp_path, X_val=digits[:, :5])
    assert not list(tmp_path.iterdir())
