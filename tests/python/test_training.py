import contextlib
import io

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import cda


def test_labels_turn_validation_to_the_probes_error_and_may_be_missing(make, digits):
    labels = [None if i % 7 == 0 else float(row[20] > 0.5) for i, row in enumerate(digits)]
    ae = make(validation=0.25, validate_every=2)
    assert set(ae.fit(digits).history_[1]) == {"stage", "loss", "validation_loss"}
    assert set(ae.fit(digits, labels).history_[0]) == {"stage", "loss"}
    assert 0 <= ae.history_[1]["validation_error"] < 0.5
    with pytest.raises(ValueError, match="200 rows but 199 labels"):
        ae.fit(digits, labels[1:])


def test_a_loaded_stack_has_the_parameters_that_train_it_again(make, digits, tmp_path):
    ae = make(layers=[{}, {"noise": 0.2, "units": np.int64(5)}]).fit(digits)
    ae.save(tmp_path / "stack")
    features = clone(cda.load(tmp_path / "stack")).set_params(n_jobs=1).fit_transform(digits)
    np.testing.assert_array_equal(features, ae.transform(digits))
    np.testing.assert_array_equal(features[:, 8:20], ae.encode(digits, block=2))
    assert len(ae.get_feature_names_out()) == 25
    assert [epoch["layer"] for epoch in ae.history_] == [1, 1, 1, 1, 2, 2]
    with pytest.raises(ValueError, match="one layer"):
        ae.partial_fit(digits)


def test_going_on_equals_one_longer_run(make, digits):
    first = make(epochs=(2, 0)).fit(digits)
    second = make(epochs=(0, 2)).fit(digits, init_from=first)
    np.testing.assert_array_equal(second.components_, make().fit(digits).components_)


def test_early_stopping_leaves_no_independent_block_untrained(digits):
    options = {"preset": "fast", "schedule": "independent", "noise": (0.5, 0.3, 0.1), "random_state": 0}
    fitted = cda.CompositeDenoisingAutoencoder(epochs=3, validation=0.2, learning_rate=0.3, **options).fit(
        digits
    )
    assert min(fitted.kept_epochs_[0]) >= 1


def test_going_on_never_ends_worse_than_it_began(digits):
    base = cda.CompositeDenoisingAutoencoder(preset="fast", epochs=20, random_state=0).fit(digits[:150])
    wild = cda.CompositeDenoisingAutoencoder(epochs=2, learning_rate=1.0, random_state=0)
    wild.fit(digits[:150], X_val=digits[150:], init_from=base)
    np.testing.assert_array_equal(wild.components_, base.components_)


def test_every_block_must_get_a_turn(digits):
    with pytest.raises(cda.InputError, match="never reach the last of 2 blocks"):
        cda.CompositeDenoisingAutoencoder(
            preset="fast", schedule="alternating", switch_every=5, epochs=5
        ).fit(digits)


def test_a_regression_target_is_not_taken_for_classes(digits):
    autoencoder = cda.CompositeDenoisingAutoencoder(preset="fast", epochs=1, validation=0.2, random_state=0)
    assert "validation_error" not in autoencoder.fit(digits, np.linspace(0, 1, len(digits))).history_[-1]
    with pytest.raises(cda.InputError, match="need the rows of X_val"):
        autoencoder.fit(digits, y_val=[1, 2])


def test_the_best_preset_is_a_stack(digits):
    fitted = cda.CompositeDenoisingAutoencoder(preset="best", epochs=1, random_state=0).fit(digits)
    assert {epoch["layer"] for epoch in fitted.history_} == {1, 2}
    with pytest.raises(cda.InputError, match="one layer"):
        cda.CompositeDenoisingAutoencoder(preset="best").partial_fit(digits)


def test_the_raw_probe_is_liblinears_regression():
    X, y = load_digits(return_X_y=True)
    peer = OneVsRestClassifier(LogisticRegression(C=0.01, solver="liblinear", fit_intercept=False, tol=1e-6))
    error = 1 - peer.fit(X[:600], y[:600]).score(X[600:], y[600:])
    result = cda.probe(None, X[:600], y[:600], X[600:], y[600:], one_vs_rest=True, c=0.01)
    assert result.test_error == pytest.approx(error, abs=0.002)


def test_going_on_from_blocks_without_biases_may_join_them(digits):
    start = cda.CompositeDenoisingAutoencoder(
        preset="fast",
        schedule="independent",
        noise=(0.9, 0.5, 0.2),
        units=(8, 8, 8),
        epochs=2,
        random_state=0,
    ).fit(digits)
    joined = cda.CompositeDenoisingAutoencoder(schedule="cascade", epochs=(0, 1), random_state=0).fit(
        digits, init_from=start
    )
    same = (joined.components_ == start.components_).all(axis=1)
    assert same.tolist() == [True] * 12 + [False] * 12


@pytest.mark.parametrize(("options", "schedule"), [({}, "independent"), ({"noise": (0.5, 0.2)}, "cascade")])
def test_large_pictures_get_blocks_apart_unless_blocks_are_asked_for(options, schedule):
    class StopsAtThePlan(io.StringIO):
        def write(self, text):
            if " epochs" in text:
                raise InterruptedError(text)

    pictures = np.random.default_rng(0).integers(256, size=(10_000, 33, 33), dtype=np.uint8)
    estimator = cda.CompositeDenoisingAutoencoder(components=2, verbose=True, n_jobs=1, **options)
    with (
        contextlib.redirect_stderr(StopsAtThePlan()),
        pytest.raises(InterruptedError, match=f", {schedule} epochs"),
    ):
        estimator.fit(pictures)
