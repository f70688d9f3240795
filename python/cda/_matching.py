"""Data as a fitted model sees it, and the model's values back in the form that the data came in."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from cda import _core, _frames
from cda._data import Data, Floats, checked, view


class Matched:
    """Holds `data` against the columns of `model`, which `estimator` has fitted.

    A frame's columns match by name. Unless `any_order` is set, a frame of nothing but floats follows
    scikit-learn's rule, and must have training's columns in training's order.
    """

    def __init__(
        self,
        data: Data,
        estimator: BaseEstimator,
        model: _core.Model,
        *,
        any_order: bool = False,
        name: str = "X",
    ) -> None:
        self._data, self._columns = data, model.columns
        self._ordered = in_training_order(data, estimator, any_order=any_order)
        self._table = None
        if self._columns and (_frames.is_frame(data) or not _are_plain(self._columns, estimator)):
            self._table = _frames.as_table(_frames.as_frame(data), name)
            self.rows = self._table.rows()
        else:
            self._array = checked(self._ordered, estimator)
            self.rows = view(self._array, name)

    def replaced(self, values: Floats) -> Any:
        """Return `values` in the form of the data."""
        if self._table is not None:
            return self._with_values(self._table, values, only_gaps=False)
        return self._as_frame(values) if _frames.is_frame(self._data) else values.reshape(self._array.shape)

    def filled(self, values: Floats) -> Any:
        """Return a copy of the data with `values` in its gaps. Other cells keep their type and all digits."""
        if self._table is not None:
            return self._with_values(self._table, values, only_gaps=True)
        if sparse.issparse(self._data):
            given = known = self._data.toarray()
        else:
            given, known = np.asarray(self._ordered), self._array
        result = np.array(given if given.dtype.kind in "iuf" else known)
        values = values.reshape(result.shape)
        gaps = values != known.astype(np.float32, copy=False)
        result[gaps] = values[gaps] if result.dtype.kind == "f" else values[gaps].round()
        return (
            _frames.with_dtypes(self._as_frame(result), self._data)
            if _frames.is_frame(self._data)
            else result
        )

    def _as_frame(self, values: Any) -> Any:
        frame = type(self._data)(values, index=self._data.index, columns=self._ordered.columns)
        return frame if self._ordered is self._data else frame[self._data.columns]

    def _with_values(self, table: _core.Table, values: Floats, *, only_gaps: bool) -> Any:
        frame = _frames.with_values(
            _frames.as_frame(self._data), table, self._columns, values, only_gaps=only_gaps
        )
        return frame if _frames.is_frame(self._data) else frame.to_numpy()


def in_training_order(data: Data, estimator: BaseEstimator, *, any_order: bool = False) -> Data:
    """Reorder a frame that has just training's columns. Other data stays as it is."""
    if not (_frames.is_frame(data) and _frames.names_of(data) and hasattr(estimator, "feature_names_in_")):
        return data
    if not any_order and all(dtype.kind == "f" for dtype in data.dtypes):
        validate_data(estimator, data, reset=False, skip_check_array=True)
    names, given = list(estimator.feature_names_in_), list(data.columns)
    return data[names] if names != given and sorted(names) == sorted(given) else data


def _are_plain(columns: list[_core.Column], estimator: BaseEstimator) -> bool:
    """Return whether an array of training's columns holds just what a table of them would."""
    return len(columns) == estimator.n_features_in_ and _core.are_plain_numbers(columns)
