"""What the estimator computes, from what inputs, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit

import cda


def test_results_follow_the_papers_equations_from_the_attributes(make, digits):
    ae = make().fit(digits)
    weights = ae.components_.astype(np.float64)
    features = expit(digits @ weights.T + ae.intercept_hidden_)
    reconstruction = expit(features @ weights + ae.intercept_visible_)
    assert weights.shape == (20, 64)
    assert_allclose(ae.transform(digits), features, atol=1e-5)
    assert_allclose(ae.inverse_transform(features), reconstruction, atol=1e-5)
    assert_allclose(ae.denoise(digits, one_pass=True), reconstruction, atol=1e-5)


def test_weights_cannot_be_changed_behind_the_models_back(make, digits):
    with pytest.raises(ValueError, match="read-only"):
        make().fit(digits).components_[0] = 0


def test_history_has_each_epochs_stage_and_loss(make, digits):
    history = make(epochs=(3, 2)).fit(digits).history_
    assert [epoch["stage"] for epoch in history] == [1, 1, 1, 2, 2]
    assert history[-1]["loss"] < history[0]["loss"] < 2 * 64 * np.log(2)


def test_the_reference_engine_agrees(make, digits):
    assert_allclose(
        make(device="reference").fit(digits).components_, make().fit(digits).components_, atol=1e-4
    )


@pytest.mark.parametrize(
    "convert",
    [
        pytest.param(lambda X: X.astype(np.float64), id="float64"),
        pytest.param(lambda X: X.astype(np.float16), id="float16"),
        pytest.param(lambda X: X.astype(">f4"), id="big-endian"),
        pytest.param(lambda X: np.repeat(X, 2, axis=1)[:, ::2], id="strided"),
        pytest.param(lambda X: X.reshape(-1, 8, 8), id="grey images"),
        pytest.param(lambda X: X.reshape(-1, 4, 4, 4), id="colour images"),
        pytest.param(lambda X: X.reshape(-1, 2, 2, 4, 4), id="rank 5"),
        pytest.param(lambda X: list(X.reshape(-1, 8, 8)), id="list of images"),
        pytest.param(np.ndarray.tolist, id="lists"),
        np.asfortranarray,
        pd.DataFrame,
        sparse.csr_matrix,
        sparse.csc_array,
    ],
)
def test_every_form_of_the_same_numbers_gives_the_same_features(make, digits, convert):
    ae = make().fit(convert(digits))
    assert ae.n_features_in_ == 64
    assert_array_equal(ae.transform(convert(digits)), make().fit_transform(digits))


def test_bytes_are_fractions_of_255(make, digits):
    pixels = (digits * 255).astype(np.uint8)
    assert_allclose(make().fit_transform(pixels), make().fit_transform(pixels / 255), atol=1e-5)


def test_denoise_gives_back_images_and_frames_as_they_came(make, digits):
    flat = make().fit(digits).denoise(digits)
    images = digits.reshape(-1, 8, 8)
    assert_array_equal(make().fit(images).denoise(images), flat.reshape(-1, 8, 8))
    frame = pd.DataFrame(digits, index=range(500, 700)).add_prefix("pixel ")
    pd.testing.assert_frame_equal(
        make().fit(frame).denoise(frame), pd.DataFrame(flat, frame.index, frame.columns)
    )


def test_parameters_may_be_numpy_values(make, digits):
    ae = make(noise=np.array([0.3, 0.1]), units=range(8, 13, 4), epochs=np.int64(2), random_state=np.uint8(0))
    assert_array_equal(ae.set_params(tied=np.True_).fit(digits).components_, make().fit(digits).components_)


def test_choices_are_spelt_as_the_flags_spell_them(make, digits):
    salted = make(corruption="salt-pepper", loss="cross-entropy").fit(digits)
    assert not np.array_equal(salted.components_, make().fit(digits).components_)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("noise", (0.1, 0.3)),
        ("units", (8, -1)),
        ("units", (8, 1.5)),
        ("units", (8, 8, 8)),
        ("corruption", "masc"),
        ("batch_size", 0),
        ("batch_size", object()),
        ("learning_rate", float("nan")),
        ("device", "gpu"),
        ("n_jobs", 0),
        ("random_state", -1),
    ],
)
def test_a_bad_parameter_is_named(make, digits, name, value):
    with pytest.raises(cda.InputError, match="(?i)" + name.replace("_", ".")):
        make(**{name: value}).fit(digits)


@pytest.mark.parametrize(("value", "words"), [(np.nan, "NaN"), (np.inf, "infinity"), (1e300, "too large")])
def test_a_bad_value_is_located(make, digits, value, words):
    X = digits.astype(np.float64)
    X[4, 6] = value
    with pytest.raises(ValueError, match=f"X has .*{words}.* row 5, column 7"):
        make().fit(X)


def test_a_wrong_width_is_refused(make, digits):
    ae = make().fit(digits)
    with pytest.raises(ValueError, match=r"56 features.* 64"):
        ae.transform(digits.reshape(-1, 8, 8)[:, 1:])
    with pytest.raises(cda.InputError, match="20"):
        ae.inverse_transform(digits)


def test_a_failed_fit_leaves_the_earlier_model(make, digits):
    ae = make().fit(digits)
    features = ae.transform(digits)
    ae.set_params(loss="squared", activation="rectifier", learning_rate=1e6)
    with pytest.raises(cda.DivergedError):
        ae.fit(pd.DataFrame(digits[:, :30]).add_prefix("other"))
    assert not hasattr(ae, "feature_names_in_")
    assert_array_equal(ae.transform(digits), features)


def test_only_verbose_prints(make, digits, capfd):
    make().fit(digits)
    assert capfd.readouterr() == ("", "")
    make(verbose=True).fit(digits)
    out, err = capfd.readouterr()
    assert out == ""
    assert "stage 2" in err
    assert "loss" in err


def test_samples_take_the_shape_of_the_training_data(make, digits):
    ae = make().fit(digits)
    assert_array_equal(make().fit(digits.reshape(-1, 8, 8)).sample(3), ae.sample(3).reshape(3, 8, 8))
    assert ae.sample(np.int64(3), random_state=None).shape == (3, 64)
    for count in (0, -1, 2.5):
        with pytest.raises(ValueError, match="samples"):
            ae.sample(count)
