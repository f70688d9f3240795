"""The scikit-learn imputer."""

import inspect
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data
from cda._frames import is_frame, names_of
from cda._matching import Matched, in_training_order
from cda._parameters import AutoencoderParameters


class CDAImputer(OneToOneFeatureMixin, TransformerMixin, AutoencoderParameters):
    """Fill gaps with a composite denoising autoencoder's estimates, as a step of a `Pipeline`.

    A data frame may have columns of any type, and keeps its index and dtypes.

    {parameters}

    Attributes
    ----------
    autoencoder_ : CompositeDenoisingAutoencoder
        The fitted model. Its `impute` also gives random draws.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of str
        The column names, if the training data had them.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from cda import CDAImputer
    >>> imputer = CDAImputer(random_state=0).fit(load_iris().data)
    >>> float(imputer.transform([[5.0, 3.4, np.nan, 0.2]])[0, 2]) < 2
    True
    """

    if __doc__:
        __doc__ = inspect.cleandoc(__doc__).format(parameters=inspect.getdoc(AutoencoderParameters.__init__))

    def fit(self, X: Data, y: object = None) -> Self:
        """Train on `X`, which may have gaps or none; `y` is ignored."""
        autoencoder = CompositeDenoisingAutoencoder(**self.get_params(deep=False)).fit(X)
        self.autoencoder_ = autoencoder
        self._empty = np.flatnonzero(X.isna().all()) if is_frame(X) else np.array([], int)
        self.n_features_in_ = autoencoder.n_features_in_
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(autoencoder, "feature_names_in_"):
            self.feature_names_in_ = autoencoder.feature_names_in_
        return self

    def transform(self, X: Data) -> Any:
        """Return `X` with its gaps filled, and its columns in training's order.

        A column of numbers that was empty in training is filled with 0. Identifiers keep their gaps.
        """
        check_is_fitted(self)
        X = in_training_order(X, self)
        if is_frame(X):
            validate_data(self, X, reset=False, skip_check_array=True)
        filled = self.autoencoder_._imputed(Matched(X, self, self.autoencoder_._model))
        if not is_frame(filled):
            return filled
        filled = filled.fillna(
            {name: 0 for name, dtype in filled.dtypes.iloc[self._empty].items() if dtype.kind in "iuf"}
        )
        return filled.set_axis(self.get_feature_names_out(), axis=1) if names_of(filled) else filled

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
