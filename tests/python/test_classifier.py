import doctest
import inspect
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils import estimator_checks

import cda
from cda import CDAClassifier

CODES = load_digits().target[:200] % 2


@pytest.fixture
def classifier(make):
    return CDAClassifier(make(preset="table"), epochs=10, validation=0)


def test_check_estimator_passes_with_the_defaults():
    results = estimator_checks.check_estimator(CDAClassifier(n_jobs=1), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45
    estimator_checks.check_dataframe_column_names_consistency("CDAClassifier", CDAClassifier(n_jobs=1))


@pytest.mark.parametrize("finetune", [True, False])
def test_a_row_of_a_small_set_gets_the_same_bits_alone_as_in_company(finetune):
    X, y = make_classification(23, 5, n_informative=3, n_classes=3, random_state=0)
    classifier = CDAClassifier(finetune=finetune, random_state=0, n_jobs=1).fit(X, y)
    alone = np.vstack([classifier.predict_proba([row]) for row in X])
    np.testing.assert_array_equal(alone, classifier.predict_proba(X))


def test_small_tables_end_better_than_the_probe_on_average():
    gains = []
    for seed in range(4):
        X, y = make_classification(1100, 10, n_informative=5, random_state=seed)
        tuned, probe = (
            CDAClassifier(finetune=finetune, random_state=seed, n_jobs=1).fit(X[:100], y[:100])
            for finetune in (True, False)
        )
        assert probe.run_["method"] == "probe"
        gains.append(tuned.score(X[100:], y[100:]) - probe.score(X[100:], y[100:]))
    assert np.mean(gains) > 0


@pytest.mark.parametrize(
    "classes", [[-1, 1], [2.0, 10.0], [False, True], ["10", "9"], ["=été", "猫"]], ids=ascii
)
def test_classes_keep_their_type_through_files_and_pickles(classifier, digits, tmp_path, classes):
    classifier.fit(digits, [classes[code] for code in CODES]).save(tmp_path / "saved")
    for other in (classifier, cda.load(tmp_path / "saved"), pickle.loads(pickle.dumps(classifier))):
        assert [(name, type(name)) for name in other.classes_.tolist()] == [(c, type(c)) for c in classes]
        assert np.array_equal(other.predict(digits), classifier.predict(digits))
        assert np.allclose(other.predict_proba(digits), classifier.predict_proba(digits), atol=1e-6)


@pytest.mark.parametrize(
    ("y", "missing_label"),
    [
        ([*CODES[:100], *[None] * 100], None),
        (np.r_[CODES[:100], [np.nan] * 100], None),
        (np.r_[CODES[:100], [-1] * 100], -1),
        ([*map(str, CODES[:100]), *["", np.nan] * 50], None),
        (pd.Series([*CODES[:100], *[pd.NA] * 100], dtype="Int64"), None),
        (pd.Series([*map(str, CODES[:100]), *[None] * 100], dtype="category"), None),
    ],
)
def test_rows_without_a_label_serve_pretraining_alone(classifier, digits, y, missing_label):
    frozen = FrozenEstimator(clone(classifier.autoencoder).fit(digits))
    expected = clone(classifier).set_params(autoencoder=frozen).fit(digits[:100], CODES[:100])
    classifier.set_params(missing_label=missing_label).fit(digits, y)
    assert np.array_equal(classifier.predict_proba(digits), expected.predict_proba(digits))
    assert classifier.score(digits, y) == np.mean(expected.predict(digits[:100]) == CODES[:100])


def test_a_given_autoencoder_is_left_as_it_was(classifier, digits):
    assert not hasattr(classifier.fit(digits, CODES).autoencoder, "components_")
    fitted = classifier.autoencoder_
    features = fitted.transform(digits)
    on_few_rows = CDAClassifier(FrozenEstimator(fitted), epochs=2, random_state=5).fit(
        digits[:40], CODES[:40]
    )
    assert np.array_equal(on_few_rows.autoencoder_.transform(digits), features)
    assert np.array_equal(fitted.transform(digits), features)
    assert fitted.random_state == 0
    with pytest.raises(NotFittedError):
        CDAClassifier(FrozenEstimator(clone(fitted))).fit(digits, CODES)


@pytest.mark.parametrize(
    ("parameters", "y", "message"),
    [
        ({}, CODES[:-1], "200 rows but y has 199"),
        ({}, [None] * 200, "no row has a label"),
        ({}, ["a", -1] * 100, "missing_label"),
        ({"missing_label": 0}, CODES, "only one class"),
        ({"epochs": 2.5}, CODES, "epochs is 2.5"),
        ({"dropout": "half"}, CODES, "dropout is 'half'"),
        ({"dropout": 1}, CODES, "dropout is 1"),
        ({"method": "best"}, CODES, "modern, paper"),
        ({"autoencoder": "fast"}, CODES, "CompositeDenoisingAutoencoder"),
    ],
)
def test_bad_input_leaves_the_estimator_unfitted(classifier, digits, parameters, y, message):
    with pytest.raises(cda.InputError, match=message):
        classifier.set_params(**parameters).fit(digits, y)
    with pytest.raises(NotFittedError):
        classifier.predict(digits)


def test_the_docstring_and_the_manual_hold(tmp_path, monkeypatch, capsys):
    text = inspect.getdoc(CDAClassifier)
    assert [name for name in CDAClassifier().get_params() if f"\n{name} : " not in text] == []
    assert doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "", None, None)) == (
        0,
        4,
    )
    manual = (Path(__file__).parents[2] / "docs/classify.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert float(capsys.readouterr().out) > 0.85


def test_a_table_with_very_few_labels_is_no_worse_than_the_probe():
    X, y = make_classification(400, 10, n_informative=6, n_classes=4, n_clusters_per_class=1, random_state=0)
    known = np.where(np.arange(400) < 20, y, -1)
    tuned, probe = (
        CDAClassifier(finetune=finetune, missing_label=-1, random_state=0, n_jobs=1).fit(X, known).score(X, y)
        for finetune in (True, False)
    )
    assert tuned >= probe - 0.01


def test_a_few_fractions_are_a_quantity():
    with pytest.raises(ValueError, match="quantity"):
        CDAClassifier().fit(np.eye(12), [str(k + 0.25) for k in range(12)])
