"""The way from arrays, data frames and sparse matrices to the library's rows, and back."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.validation import validate_data

from cda import _core, _frames

# An array, a data frame, a sparse matrix or nested lists.
Data = Any
Floats = NDArray[np.float32]


def as_stored(data: Data, estimator: BaseEstimator) -> Any:
    """Return what the library can view: a CSR matrix, a memory map, or an array as `as_array` gives it."""
    if _is_mapped(data):
        return data
    # The library looks for NaN and for numbers that overflowed, and says where they are.
    with np.errstate(over="ignore"):
        array = check_array(
            data,
            accept_sparse="csr",
            dtype=[np.float32, np.uint8],
            order="C",
            ensure_all_finite=False,
            allow_nd=True,
            estimator=estimator,
            input_name="X",
        )
    return array if sparse.issparse(array) else np.asarray(array)


def as_array(data: Data, estimator: BaseEstimator) -> NDArray[Any]:
    """Return a C-contiguous array of float32 or uint8: `data` itself where it already is one."""
    array = as_stored(np.asarray(data) if _is_mapped(data) else data, estimator)
    return np.asarray(array.toarray() if sparse.issparse(array) else array)


def as_rows(data: Data, estimator: BaseEstimator, name: str = "X") -> _core.Rows:
    """Return the library's rows. Sparse matrices and memory maps get no dense copy."""
    return view(as_stored(data, estimator), name)


def checked(data: Data, estimator: BaseEstimator, *, reset: bool = False) -> Any:
    """As `as_stored`, and hold the width and names against the estimator's, or with `reset` record them."""
    stored = as_stored(data, estimator)
    columns = data if stored.ndim == 2 else stored.reshape(len(stored), -1)
    validate_data(estimator, columns, reset=reset, skip_check_array=True)
    return stored


def training_rows(data: Data, estimator: BaseEstimator) -> tuple[_core.Rows, list[str]]:
    """Return the rows and column names for a new model. The estimator stays as it is, lest training fail."""
    if _frames.is_table(data):
        table = _frames.as_table(data)
        return table.rows(), [column.name for column in table.columns() if _frames.names_of(data)]
    stand_in = copy.copy(estimator)
    rows = view(checked(data, stand_in, reset=True), "X")
    return rows, list(getattr(stand_in, "feature_names_in_", []))


def _is_mapped(data: Data) -> bool:
    """Whether the values lie row by row in a file. Copies have no mode; "c" keeps changes in memory."""
    return (
        isinstance(data, np.memmap)
        and data.mode in ("r", "r+", "w+")
        and data.flags.c_contiguous
        and data.ndim >= 2
        and data.size > 0
        and data.dtype.kind in "biuf"
    )


def view(stored: Any, name: str) -> _core.Rows:
    """Return the library's rows for what `as_stored` gave."""
    if _is_mapped(stored):
        return _core.mapped_rows(np.asarray(stored).view(np.uint8), stored.dtype.str, stored.shape, name)
    if not sparse.issparse(stored):
        return _core.Rows(stored, name)
    starts = np.ascontiguousarray(stored.indptr, np.int64)
    columns = np.ascontiguousarray(stored.indices[: stored.nnz], np.int32)
    values = np.ascontiguousarray(stored.data[: stored.nnz], np.float32)
    return _core.sparse_rows(starts, columns, values, stored.shape[1], name)


def rows_beside(training: Data, data: Data, estimator: BaseEstimator, name: str) -> _core.Rows:
    """Return the rows of targets or of validation, which are a table if the `training` rows are."""
    if _frames.is_table(training):
        return _frames.as_table(_frames.as_frame(data), name).rows()
    return as_rows(data, estimator, name)


def are_classes(labels: Data) -> bool:
    """Return whether there is one label for each row, and none is a fraction."""
    values = np.asarray(labels, dtype=object)
    if labels is None or values.size != len(values):
        return False
    return not any(isinstance(x, float | np.floating) and x % 1 > 0 for x in values.ravel())


def label_texts(labels: Data) -> list[str] | None:
    """Spell each label as text, with "" where there is none. 1 and 1.0 are the same class."""
    return None if labels is None else spelt(labels)


def spelt(labels: Data) -> list[str]:
    """As `label_texts`, for labels that are there."""
    return [_label_text(label) for label in column_or_1d(np.asarray(labels, dtype=object))]


def _label_text(label: Any) -> str:
    if label is None or str(label) == "<NA>" or label != label:
        return ""
    return (
        str(int(label))
        if isinstance(label, float | np.floating) and float(label).is_integer()
        else str(label)
    )
