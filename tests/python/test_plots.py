import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import cda

RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def fitted(X, y=None, **options):
    small = {"noise": (0.3, 0.1), "units": (3, 5), "epochs": (2, 3), "random_state": 0, "n_jobs": 1}
    return cda.CompositeDenoisingAutoencoder(**small | options).fit(X, y)


@pytest.mark.parametrize(
    ("shape", "as_picture"),
    [
        ((5, 6), lambda image: image[..., None]),
        ((5, 6, 3), lambda image: image),
        ((3, 5, 6), lambda image: np.moveaxis(image, 0, -1)),
        ((2, 5, 6), lambda image: np.hstack(image)[..., None]),
    ],
)
def test_a_filter_is_drawn_as_its_picture(shape, as_picture):
    ae = fitted(RANDOM.integers(256, size=(40, *shape), dtype=np.uint8), preset="paper")
    second_block = cda.plot_filters(ae, count=4).axes[1]
    weights = ae.components_[3].reshape(shape)
    expected = as_picture(0.5 + 0.5 * weights / np.abs(weights).max())
    drawn = np.atleast_3d(second_block.images[0].get_array())
    assert_allclose(drawn[: expected.shape[0], : expected.shape[1]], expected, atol=1e-6)
    assert second_block.get_title() == "noise 0.1: 4 of 5 units"


def test_a_tables_filters_carry_its_names_as_they_are():
    figure = cda.plot_filters(fitted(pd.DataFrame(RANDOM.normal(size=(60, 2)), columns=["$\\a$", "b"])))
    figure.canvas.draw()
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == ["$\\a$", "b"]


def test_a_saved_models_weights_are_drawn_for_a_standard_deviation(tmp_path):
    X = RANDOM.normal(0, [1, 1000], (80, 2))
    ae = fitted(X, preset="fast")
    ae.save(tmp_path / "model")
    weights = ae.components_[0] * X.std(axis=0)
    drawn = cda.plot_filters(tmp_path / "model").axes[0].images[0].get_array()
    assert_allclose(drawn[0], weights / np.abs(weights).max(), atol=1e-3)


def test_the_history_has_a_curve_for_each_stage_and_measure():
    ae = fitted(RANDOM.random((90, 9)), np.arange(90) % 3, validation=0.3, patience=0, preset="paper")
    losses, errors = cda.plot_history(ae).axes
    (curve,) = [line for line in losses.lines if line.get_label() == "stage 2"]
    assert curve.get_xydata().tolist() == [[x, ae.history_[x - 1]["loss"]] for x in (3, 4, 5)]
    assert list(errors.lines[0].get_ydata()) == [epoch["validation_error"] for epoch in ae.history_[:2]]
