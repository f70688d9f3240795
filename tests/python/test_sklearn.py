"""The estimator keeps scikit-learn's conventions."""

import doctest
import inspect

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from cda import CompositeDenoisingAutoencoder


def test_check_estimator_passes_with_the_defaults():
    results = estimator_checks.check_estimator(CompositeDenoisingAutoencoder(n_jobs=1), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_output_and_feature_name_checks_pass(check):
    check("CompositeDenoisingAutoencoder", CompositeDenoisingAutoencoder(n_jobs=1))


def test_a_grid_search_over_a_pipeline_learns_digits():
    X, y = load_digits(return_X_y=True)
    autoencoder = CompositeDenoisingAutoencoder(epochs=5, random_state=0, n_jobs=1)
    pipeline = make_pipeline(autoencoder, StandardScaler(), LogisticRegression(max_iter=300))
    grid = {"compositedenoisingautoencoder__units": [(1, 1), (30, 30)]}
    pipeline.set_params(compositedenoisingautoencoder__noise=(0.3, 0.1))
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X[:600], y[:600])
    assert search.best_index_ == 1
    assert search.score(X[600:], y[600:]) > 0.8


@pytest.mark.parametrize("name", ["components_", "intercept_hidden_", "intercept_visible_", "history_"])
def test_attributes_exist_only_once_fitted(make, digits, name):
    fitted = make().fit(digits)
    assert hasattr(fitted, name)
    assert not hasattr(clone(fitted), name)


def test_methods_ask_for_a_fit_first(make, digits, tmp_path):
    unfitted = make()
    for method in (unfitted.transform, unfitted.inverse_transform, unfitted.denoise):
        with pytest.raises(NotFittedError):
            method(digits)
    with pytest.raises(NotFittedError):
        unfitted.save(tmp_path / "model.safetensors")


def test_random_state_may_be_a_generator_or_none(make, digits):
    def weights(random_state):
        return make(random_state=random_state, epochs=0).fit(digits).components_

    assert np.array_equal(weights(np.random.RandomState(1)), weights(np.random.RandomState(1)))
    assert not np.array_equal(weights(np.random.RandomState(1)), weights(np.random.RandomState(2)))
    assert not np.array_equal(weights(None), weights(None))


def test_the_docstring_describes_every_parameter_and_its_example_runs():
    text = inspect.getdoc(CompositeDenoisingAutoencoder)
    for name in CompositeDenoisingAutoencoder().get_params():
        assert f"\n{name} : " in text
    example = doctest.DocTestParser().get_doctest(text, {}, "example", None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0
    assert failed == 0
