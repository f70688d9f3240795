"""The scikit-learn regressor."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, column_or_1d

from cda import _core
from cda._anndata import is_anndata
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data, as_stored, spelt
from cda._finetuned import Finetuned
from cda._frames import is_frame
from cda._matching import matched
from cda._outputs import require_no_model_at
from cda._settings import context_of, seed_of


class CDARegressor(RegressorMixin, Finetuned):
    """Pretrain an autoencoder on all rows, then fine-tune it to predict the distribution of a quantity.

    Each member is fine-tuned without one fold of the rows, on which it stops early and is calibrated.

    Parameters
    ----------
    autoencoder : CompositeDenoisingAutoencoder, optional
        As for `CDAClassifier`.
    finetune : bool, default=True
        False trains only the head, and ignores `epochs` to `validation`.
    epochs, batch_size, learning_rate, encoder_rate, dropout, noise : optional
        As for `CDAClassifier`.
    validation : float, optional
        0 trains on all rows, with no early stopping and no calibration.
    random_state, device, n_jobs, verbose : optional
        As for `CDAClassifier`.

    Attributes
    ----------
    autoencoder_ : CompositeDenoisingAutoencoder
        The autoencoder as pretrained.
    run_ : dict
        As for `CDAClassifier`. Its `validation_error` is the root mean square error on held-out rows.
    n_features_in_ : int
        The number of values in a row or image.
    feature_names_in_ : ndarray of str
        The column names, if the training data had them.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from cda import CDARegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> CDARegressor(random_state=0).fit(X, y).predict_interval(X[:3]).shape
    (3, 2)
    """

    def __init__(
        self,
        autoencoder: CompositeDenoisingAutoencoder | FrozenEstimator | None = None,
        *,
        finetune: bool = True,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        encoder_rate: float | None = None,
        dropout: float | None = None,
        noise: float | None = None,
        validation: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        device: str | None = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.autoencoder = autoencoder
        self.finetune = finetune
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.encoder_rate = encoder_rate
        self.dropout = dropout
        self.noise = noise
        self.validation = validation
        self.random_state = random_state
        self.device = device
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data, y: Any) -> Self:
        """Pretrain on the rows or images of `X`, and fine-tune on those whose `y` is not NaN or None.

        A call that fails or is interrupted leaves the estimator as it was.
        """
        autoencoder = self._with_own_settings(self._autoencoder_to_fit())
        method, numbers = ("auto", self._numbers()) if self.finetune else ("probe", {})
        options = _core.FinetuneOptions(method, seed=seed_of(autoencoder.random_state), **numbers)
        values = _quantities(y, len(X) if is_frame(X) or is_anndata(X) else as_stored(X, self).shape[0])
        if not isinstance(self.autoencoder, FrozenEstimator):
            autoencoder.fit(X)
        model, context = autoencoder._fitted_model(), context_of(autoencoder)
        return self._adopt(
            _core.finetune_regressor(model, autoencoder._rows(X), values, options, context), autoencoder
        )

    def predict(self, X: Data) -> NDArray[np.float64]:
        """Return the expected value for each row of `X`."""
        return self._predicted(X, 0.9)[:, 0].copy()

    def predict_interval(self, X: Data, coverage: float = 0.9) -> NDArray[np.float64]:
        """Return a low and a high end for each row of `X`, between which that share of true values lie."""
        return self._predicted(X, coverage)[:, 1:].copy()

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Return R² on the rows of `X` that have a value in `y`."""
        predicted = self.predict(X)
        values = _quantities(y, len(predicted))
        known = ~np.isnan(values)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(r2_score(values[known], predicted[known], sample_weight=weights))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the regressor's file, whole or not at all. `cda.load` and `cda predict` read it."""
        check_is_fitted(self)
        self._regressor.save(path)

    def to_onnx(self, path: str | os.PathLike[str]) -> None:
        """Write an ONNX file that turns `rows` into a `prediction`."""
        check_is_fitted(self)
        require_no_model_at(path)
        self._regressor.to_onnx(path)

    def _predicted(self, X: Data, coverage: float) -> NDArray[np.float64]:
        check_is_fitted(self)
        rows = matched(X, self, self.autoencoder_._model).rows
        return self._regressor.predict(rows, float(coverage), self._context()).reshape(-1, 3)

    def _adopt(self, regressor: _core.Regressor, autoencoder: CompositeDenoisingAutoencoder) -> Self:
        self._regressor = regressor
        self._describe(autoencoder, regressor.run_json())
        return self


def _quantities(y: Any, count: int) -> NDArray[np.float64]:
    given = column_or_1d(y, warn=True)
    if given.dtype.kind not in "biuf":
        given = np.array([text or "nan" for text in spelt(given)])
    values = np.ascontiguousarray(given, np.float64)
    if len(values) != count:
        raise _core.InputError(f"X has {count} rows but y has {len(values)} values. Give one for each row.")
    if np.isinf(values).any() or np.isnan(values).all():
        raise _core.InputError(
            "y holds infinity, or only NaN. Give numbers, and NaN for rows that have none."
        )
    return values
