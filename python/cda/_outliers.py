"""The scikit-learn outlier detector."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import OutlierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from cda import _core
from cda._anndata import is_anndata
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data
from cda._estimator import Estimator
from cda._matching import matched
from cda._settings import context_of

# Wider sparse rows are words or genes, which their own preset scores.
MOST_SPARSE_COLUMNS = 1000


class CDAOutlierDetector(OutlierMixin, Estimator):
    """Find rows whose cells don't fit each other, or that lie far from the usual ones.

    It gives the scores of a `CompositeDenoisingAutoencoder` of the table preset. Columns need no scaling,
    and may have gaps. The training rows may hold the outliers themselves.

    Parameters
    ----------
    contamination : float, default=0.1
        The share of rows that `predict` calls outliers, above 0 and at most 0.5.
        Scores and p-values don't depend on it.
    novelty : bool, default=True
        Whether that is a share of new rows that are like the training rows, or else of the training rows
        themselves. Only the latter has `fit_predict`.
    random_state, device, n_jobs, verbose
        As for `CompositeDenoisingAutoencoder`.

    Attributes
    ----------
    offset_ : float
        `decision_function` is `score_samples` less this.
    autoencoder_ : CompositeDenoisingAutoencoder
        The fitted model. Its `save` writes one for `cda score`.
    n_features_in_ : int
        The number of values in a row.
    feature_names_in_ : ndarray of str
        The column names, if the training data had them.
    """

    def __init__(
        self,
        *,
        contamination: float = 0.1,
        novelty: bool = True,
        random_state: int | np.random.RandomState | None = None,
        device: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.contamination = contamination
        self.novelty = novelty
        self.random_state = random_state
        self.device = device
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data, y: object = None) -> Self:
        """Learn what is normal from `X`; `y` is ignored."""
        settings = self.get_params()
        share, for_new_rows = settings.pop("contamination"), settings.pop("novelty")
        if not isinstance(share, Real) or not 0 < float(share) <= 0.5:
            raise _core.InputError(f"contamination is {share!r}. Give a share above 0 and at most 0.5.")
        if not is_anndata(X) and not (sparse.issparse(X) and X.shape[1] > MOST_SPARSE_COLUMNS):
            settings["preset"] = "table"
        autoencoder = CompositeDenoisingAutoencoder(**settings).fit(X)
        usual = -_core.compared_scores(autoencoder._model) if for_new_rows else autoencoder.score_samples(X)
        self.offset_ = float(np.quantile(usual.astype(np.float64), float(share)))
        self.autoencoder_ = autoencoder
        return self

    def _is_for_training_rows(self) -> bool:
        if self.novelty:
            raise AttributeError("fit_predict judges the training rows, so it needs novelty=False.")
        return True

    @available_if(_is_for_training_rows)  # type: ignore[untyped-decorator]
    def fit_predict(self, X: Data, y: object = None) -> NDArray[np.int_]:
        """Fit, and return -1 for the oddest of the training rows and 1 for the others."""
        return self.fit(X).predict(X)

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
        return self._fitted().p_values(X)

    def contributions(self, X: Data) -> Any:
        """Return each column's part of each row's anomaly score. A row's parts sum to `-score_samples`.

        For a pandas frame they are a frame, with its index.
        """
        autoencoder = self._fitted()
        model = autoencoder._model
        data = matched(X, autoencoder, model)
        return data.labelled(_core.score_contributions(model, data.rows, context_of(autoencoder)))

    @property
    def n_features_in_(self) -> int:
        return self._fitted().n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        return self._fitted().feature_names_in_

    def _fitted(self) -> CompositeDenoisingAutoencoder:
        check_is_fitted(self, "autoencoder_")
        return self.autoencoder_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.three_d_array = True
        return tags
