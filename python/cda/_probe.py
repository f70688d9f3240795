"""The linear probe, as a measure of features."""

from dataclasses import dataclass

from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data, Floats, as_rows, label_texts, rows_beside
from cda._settings import context_of, seed_of


@dataclass(frozen=True)
class ProbeResult:
    """Errors are fractions. A given strength has no `validation_error`, and only one-vs-rest has `c`."""

    test_error: float
    validation_error: float | None
    l2: float
    c: float | None
    classes: list[str]
    weights: Floats  # Classes × features. The highest of `features @ weights.T + bias` wins.
    bias: list[float]


def probe(
    model: CompositeDenoisingAutoencoder | None,
    X: Data,
    y: Data,
    X_test: Data,
    y_test: Data,
    *,
    l2: float | None = None,
    one_vs_rest: bool = False,
    c: float | None = None,
    random_state: object = 0,
) -> ProbeResult:
    """Fit a linear classifier to a fitted model's features of `X`, and measure its error on `X_test`.

    With None for `model`, it is fitted to the values themselves. Held-out rows choose the strength unless
    `l2` or `c` gives it, and `one_vs_rest` is LIBLINEAR's logistic regression.
    """
    if model is None:
        blank = CompositeDenoisingAutoencoder()
        fitted, context = None, context_of(blank)
        rows, test_rows = as_rows(X, blank), rows_beside(X, X_test, blank, "X_test")
    else:
        fitted, context = model._fitted_model(), context_of(model)
        rows, test_rows = model._rows(X), model._rows(X_test)
    training, test = (
        _core.Dataset(rows, label_texts(y)),
        _core.Dataset(test_rows, label_texts(y_test)),
    )
    return ProbeResult(
        *_core.probe(fitted, training, test, l2, bool(one_vs_rest), c, seed_of(random_state), context)
    )
