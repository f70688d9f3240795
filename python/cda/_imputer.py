"""The scikit-learn imputer."""

import inspect
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cda import _frames
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data
from cda._matching import matched, require_order_of_floats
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
        self._empty = np.flatnonzero(
            [_is_empty(own) for own in _frames.as_arrow(X)] if _frames.is_frame(X) else []
        )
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
        if _frames.is_frame(X):
            X = self._in_training_order(X)
        filled = self.autoencoder_._imputed(matched(X, self, self.autoencoder_._model), fills_all=True)
        if not _frames.is_frame(filled) or len(self._empty) == 0:
            return filled
        table = _frames.as_arrow(filled)
        return _frames.changed(
            filled, table, (change for j in self._empty.tolist() for change in _zeros(table, j))
        )

    def _in_training_order(self, frame: _frames.Frame) -> _frames.Frame:
        names = list(getattr(self, "feature_names_in_", []))
        if not _frames.is_pandas(frame):
            is_complete = names and set(names) <= set(_frames.as_arrow(frame).column_names)
            return frame.select(names) if is_complete else frame
        require_order_of_floats(frame, self)
        given = _frames.names_of(frame)
        frame = frame[names] if given != names and sorted(given) == sorted(names) else frame
        validate_data(self, frame, reset=False, skip_check_array=True)
        return frame.set_axis(self.get_feature_names_out(), axis=1) if given else frame

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _is_empty(own: pa.ChunkedArray) -> bool:
    return bool(own.is_null(nan_is_null=True).to_numpy().all())


def _zeros(table: pa.Table, position: int) -> list[_frames.Change]:
    """Return the change that puts 0 in the gaps of a column, if it is one of numbers."""
    own = table[position]
    gaps = own.is_null(nan_is_null=True).to_numpy()
    holds_numbers = pa.types.is_integer(own.type) or pa.types.is_floating(own.type)
    return [(position, gaps, pa.repeat(pa.scalar(0, own.type), gaps.sum()))] if holds_numbers else []
