"""Floors on real data. One linear classifier of scikit-learn's judges the features and the raw pixels."""

import functools

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import train_test_split

import cda


@functools.cache
def digits():
    X, y = load_digits(return_X_y=True)
    return train_test_split(X / 16, y, train_size=1000, shuffle=False)


@functools.cache
def clothes():
    """7000 pictures of Fashion-MNIST, shrunk to 14 × 14 pixels."""
    X, y = cda.load_data("fashion-mnist:test")
    halved = X[:7000].reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4))
    return train_test_split(halved / 255, y[:7000], train_size=3000, shuffle=False)


def error(encode, X, X_test, y, y_test):
    classifier = RidgeClassifierCV(np.logspace(-2, 4, 7)).fit(encode(X).astype(float), y)
    return 1 - classifier.score(encode(X_test), y_test)


@functools.cache
def raw_error(data):
    return error(lambda X: X.reshape(len(X), -1), *data())


# Untrained networks have as little as 0.69 and 0.97 of the raw errors, so these shares need learning.
@pytest.mark.parametrize(("data", "share"), [(digits, 0.6), (clothes, 0.94)], ids=["digits", "clothes"])
@pytest.mark.parametrize("preset", ["paper", "fast", "best"])
def test_features_make_fewer_errors_than_raw_pixels(data, share, preset):
    fitted = cda.CompositeDenoisingAutoencoder(preset=preset, units=200, epochs=20, random_state=0, n_jobs=1)
    assert error(fitted.fit(data()[0]).transform, *data()) < share * raw_error(data)
