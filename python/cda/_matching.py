"""Data on its way to a fitted model, and the model's values back in the form that the data came in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from cda import _core, _frames
from cda._anndata import genes_in, is_anndata
from cda._cells import cells_like, numbers_like
from cda._data import Data, Floats, as_stored, cell_rows, checked, rows_of, with_origins


def matched(
    data: Data, estimator: BaseEstimator, model: _core.Model, *, any_order: bool = False, name: str = "X"
) -> "GivenArray | GivenCells | GivenTable":
    """Hold `data` against `model`, which `estimator` has fitted.

    A frame's columns match by name. Unless `any_order` is set, a pandas frame of nothing but floats follows
    scikit-learn's rule, and must have training's columns in training's order.
    """
    if is_anndata(data):
        return GivenCells(cell_rows(data, estimator, name, model), data.var)
    if not _frames.is_frame(data):
        columns = model.columns if model.is_table else []
        if not columns or (len(columns) == estimator.n_features_in_ and _core.are_numbers(columns)):
            return GivenArray(data, checked(data, estimator), model, name)
        return GivenTable(data, model, name)
    if not any_order:
        require_order_of_floats(data, estimator)
    if model.is_table or not _frames.fits_an_array(data):
        return GivenTable(data, model, name)
    is_named = _frames.names_of(data) and hasattr(estimator, "feature_names_in_")
    return GivenArray(data, (as_stored if is_named else checked)(data, estimator), model, name)


def require_order_of_floats(frame: _frames.Frame, estimator: BaseEstimator) -> None:
    if not _frames.is_pandas(frame) or not hasattr(estimator, "feature_names_in_"):
        return
    if all(isinstance(name, str) and dtype.kind == "f" for name, dtype in frame.dtypes.items()):
        validate_data(estimator, frame, reset=False, skip_check_array=True)


class GivenArray:
    """An array, a sparse matrix, or a pandas frame that reaches the library as one."""

    def __init__(self, data: Data, stored: Any, model: _core.Model, name: str) -> None:
        self._data, self._stored, self._model = data, stored, model
        self.rows = self.source = rows_of(data, stored, name)

    def replaced(self, values: Floats) -> Any:
        """Return `values` in the form of the data. A table's model gives NaN where a cell stays."""
        if _core.quality(self._model):
            return self.filled(values)
        numbers = with_origins(values, self._model.columns_in_order_of(self.rows))
        return (
            self.labelled(numbers) if _frames.is_pandas(self._data) else numbers.reshape(self._stored.shape)
        )

    def labelled(self, values: NDArray[Any]) -> Any:
        """Return a value for each cell with the index and names of a pandas frame, if the data is one."""
        frame = self._data
        return (
            type(frame)(values, index=frame.index, columns=frame.columns)
            if _frames.is_pandas(frame)
            else values
        )

    def filled(self, fills: Floats) -> Any:
        """Return a copy of the data with the `fills` that are not NaN. Other cells keep all their digits."""
        gaps, origins = ~np.isnan(fills), np.zeros(fills.shape[1], np.longdouble)
        if columns := self._model.columns_in_order_of(self.rows):
            origins[:] = [column.origin for column in columns]
        if _frames.is_pandas(self._data):
            table = _frames.as_arrow(self._data)
            changes = (
                (j, gaps[:, j], numbers_like(table[j].type, origins[j] + fills[gaps[:, j], j]))
                for j in np.flatnonzero(gaps.any(axis=0)).tolist()
            )
            return _frames.changed(self._data, table, changes)
        given = self._data.toarray() if sparse.issparse(self._data) else np.asarray(self._data)
        result = np.array(given if given.dtype.kind in "iuf" else self._stored, order="C")
        numbers = origins[gaps.nonzero()[1]] + fills[gaps]
        if result.dtype.kind in "iu" and numbers.size > 0:
            numbers, limits = np.rint(numbers), np.iinfo(result.dtype)
            if numbers.min() < limits.min or numbers.max() > limits.max:
                result = result.astype(np.promote_types(result.dtype, np.int64))
        result.reshape(gaps.shape)[gaps] = numbers
        return result


class GivenCells:
    """An AnnData, whose results are plain arrays."""

    def __init__(self, rows: _core.Rows, var: Any) -> None:
        self.rows = self.source = rows
        self._var = var

    def replaced(self, values: Floats) -> Any:
        """Return the genes of X, so that the result fits a layer."""
        return values[:, _core.columns_for_layer(self.rows, *genes_in(self._var))]

    def labelled(self, values: NDArray[Any]) -> Any:
        return values

    def filled(self, fills: Floats) -> Any:
        raise _core.InputError("counts have no gaps to fill. denoise gives their expected values.")


class GivenTable:
    """A frame, or an array for a model whose columns are more than numbers."""

    def __init__(self, data: Data, model: _core.Model, name: str) -> None:
        self._is_frame, self._frame, self._model = _frames.is_frame(data), _frames.as_frame(data), model
        self._arrow = _frames.as_arrow(self._frame)
        self.source = _core.Table(self._arrow, name)
        self.rows = self.source.rows()

    def replaced(self, values: Floats) -> Any:
        """Return a copy of the data with `values` in the model's columns."""
        return self._changed(values, only_gaps=False)

    def labelled(self, values: NDArray[Any]) -> Any:
        """Return values in the model's columns with the index and names of a pandas frame, if it is one."""
        frame = self._frame
        if not (self._is_frame and _frames.is_pandas(frame)):
            return values
        positions = self.source.positions_of(self._model.columns_for(self.rows))
        return type(frame)(values, index=frame.index, columns=frame.columns[positions])

    def filled(self, fills: Floats) -> Any:
        """Return a copy of the data with the `fills` that are not NaN. Text among categories always stays."""
        return self._changed(fills, only_gaps=True)

    def _changed(self, values: Floats, *, only_gaps: bool) -> Any:
        frame = _frames.changed(self._frame, self._arrow, self._changes(values, only_gaps=only_gaps))
        return frame if self._is_frame else frame.to_numpy()

    def _changes(self, values: Floats, *, only_gaps: bool) -> Iterator[_frames.Change]:
        columns = self._model.columns_for(self.rows)
        places = zip(
            columns, self.source.positions_of(columns), self.source.spellers(columns), values.T, strict=True
        )
        for column, position, spell, new in places:
            own: pa.ChunkedArray = self._arrow[position]
            if self._model.has_whole_counts and not only_gaps:
                own = own.cast(pa.float64())  # Expected counts are fractions.
            chosen = ~np.isnan(new)
            if column.is_categorical:
                chosen &= new.round() < len(column.categories)  # The rare ones have no name to give.
                if only_gaps:
                    chosen &= own.is_null(nan_is_null=True).to_numpy()
            if chosen.any():
                yield position, chosen, cells_like(own, column, new[chosen].astype(np.float64), spell)
