"""The scikit-learn outlier detector."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data
from cda._settings import context_of


class CDAOutlierDetector(OutlierMixin, BaseEstimator):
    """Find unusual rows by how badly they are reconstructed at three levels of noise.

    It trains only the small network that `CompositeDenoisingAutoencoder(detector=True)` adds to its own, and
    gives the same scores. Columns need no scaling, and may have gaps.

    Parameters
    ----------
    contamination : float, default=0.1
        The share of the training rows that `predict` calls outliers, above 0 and at most 0.5.
        Scores and p-values don't depend on it.
    random_state, device, n_jobs, verbose
        As for `CompositeDenoisingAutoencoder`.

    Attributes
    ----------
    offset_ : float
        `decision_function` is `score_samples` less this.
    autoencoder_ : CompositeDenoisingAutoencoder
        Holds the network. Its `save` writes a model for `cda score`; its features are untrained.
    n_features_in_ : int
        The number of values in a row.
    feature_names_in_ : ndarray of str
        The column names, if the training data had them.
    """

    def __init__(
        self,
        *,
        contamination: float = 0.1,
        random_state: int | np.random.RandomState | None = None,
        device: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.contamination = contamination
        self.random_state = random_state
        self.device = device
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data, y: object = None) -> Self:
        """Learn what is normal from `X`, holding some rows out for p-values; `y` is ignored."""
        settings = self.get_params()
        share = settings.pop("contamination")
        if not isinstance(share, Real) or not 0 < float(share) <= 0.5:
            raise _core.InputError(f"contamination is {share!r}. Give a share above 0 and at most 0.5.")
        autoencoder = CompositeDenoisingAutoencoder(
            preset="table", noise=0, units=1, epochs=0, bins=1, examples=0, detector=True, **settings
        ).fit(X)
        self.offset_ = float(np.quantile(autoencoder.score_samples(X).astype(np.float64), float(share)))
        self.autoencoder_ = autoencoder
        return self

    def score_samples(self, X: Data) -> NDArray[np.float64]:
        """Return the opposite of each row's anomaly score: higher is more normal."""
        return self._fitted().score_samples(X).astype(np.float64)

    def decision_function(self, X: Data) -> NDArray[np.float64]:
        """Return `score_samples` less `offset_`, which is negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Data) -> NDArray[np.int_]:
        """Return -1 for each outlier and 1 for each other row."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def p_values(self, X: Data) -> NDArray[np.float64]:
        """Return for each row how often a row like those of training is at least as unusual."""
        return np.array(_core.score(*self._arguments(X))[1])

    def contributions(self, X: Data) -> Any:
        """Return each column's part of each row's anomaly score. A row's parts sum to `-score_samples`.

        For a pandas frame they are a frame, with its index.
        """
        parts = _core.score_contributions(*self._arguments(X))
        if not hasattr(X, "iloc"):
            return parts
        return type(X)(parts, index=X.index, columns=self.autoencoder_._model.column_names or X.columns)

    @property
    def n_features_in_(self) -> int:
        return self._fitted().n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        return self._fitted().feature_names_in_

    def _fitted(self) -> CompositeDenoisingAutoencoder:
        check_is_fitted(self, "autoencoder_")
        return self.autoencoder_

    def _arguments(self, X: Data) -> tuple[_core.Model, _core.Rows, _core.Context]:
        autoencoder = self._fitted()
        return autoencoder._fitted_model(), autoencoder._rows(X), context_of(autoencoder)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.three_d_array = True
        return tags
