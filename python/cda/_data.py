"""The way from arrays, data frames and sparse matrices to the library's rows, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.validation import validate_data

from cda import _core, _frames
from cda._anndata import cells_of, is_anndata

# An array, a data frame, a sparse matrix or nested lists.
Data = Any
Floats = NDArray[np.float32]


# The library reads these where they lie. Other values become the first.
STORED_TYPES = [np.dtype(code) for code in ("f8", "f4", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "?")]


def as_stored(data: Data, estimator: BaseEstimator) -> Any:
    """Return what the library can view: a CSR matrix, a memory map, or a C-contiguous array."""
    if _is_mapped(data):
        return data
    if not _is_array_like(data):
        raise _core.InputError(
            f"cannot read an object of type {type(data).__name__}. Give an array, a sparse matrix, a data "
            "frame or an AnnData."
        )
    # The library looks for NaN and for numbers that are too large, and says where they are.
    array = check_array(
        _frames.unmasked(data),
        accept_sparse="csr",
        dtype=STORED_TYPES,
        order="C",
        ensure_all_finite=False,
        allow_nd=True,
        estimator=estimator,
        input_name="X",
    )
    return array if sparse.issparse(array) else np.asarray(array)


def as_rows(data: Data, estimator: BaseEstimator, name: str = "X") -> _core.Rows:
    """Return the library's rows. Arrays, sparse matrices and memory maps get no copy."""
    if is_anndata(data):
        return cell_rows(data, estimator, name)
    if _frames.is_table(data):
        return _core.Table(_frames.as_arrow(data), name).rows()
    return rows_of(data, as_stored(data, estimator), name)


def cell_rows(data: Any, estimator: BaseEstimator, name: str, model: _core.Model | None = None) -> _core.Rows:
    """Return the rows of an AnnData. A fitted `model` knows where training had its batches and counts."""
    key = getattr(estimator, "batch_key", None) or (model.batch_key if model else "")
    layer = getattr(estimator, "counts_layer", None) or (model.counts_layer if model else "")
    cells = cells_of(data, key, layer, name, needs_batches=model is None)
    batches = spelt(cells.batches) if cells.batch_key else []
    return _core.as_cells(_view(cells.counts, name), cells.genes, cells.ids, cells.batch_key, batches, layer)


def checked(data: Data, estimator: BaseEstimator) -> Any:
    """As `as_stored`, and hold the width and names against the estimator's."""
    stored = as_stored(data, estimator)
    columns = data if stored.ndim == 2 else stored.reshape(len(stored), -1)
    validate_data(estimator, columns, reset=False, skip_check_array=True)
    return stored


def with_origins(values: Floats, columns: list[_core.Column]) -> NDArray[Any]:
    """Return a model's `values` as the numbers that they stand for, in float64 if they need it."""
    origins = np.array([column.origin for column in columns])
    return values + origins if origins.any() else values


def _is_array_like(data: Data) -> bool:
    """NumPy would walk through any other object that has items, which can take hours."""
    if isinstance(data, Sequence):
        return not isinstance(data, str)
    return sparse.issparse(data) or hasattr(data, "__array__") or hasattr(data, "__array_interface__")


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


def rows_of(data: Data, stored: Any, name: str) -> _core.Rows:
    """Return the library's rows for what `as_stored` made of `data`."""
    rows = _view(stored, name)
    return rows.named(_frames.names_of(data)) if _frames.is_pandas(data) else rows


def _view(stored: Any, name: str) -> _core.Rows:
    if not sparse.issparse(stored):
        view = _core.mapped_rows if _is_mapped(stored) else _core.array_rows
        return view(np.asarray(stored).reshape(-1).view(np.uint8), stored.dtype.str, stored.shape, name)
    starts = np.ascontiguousarray(stored.indptr, np.int64)
    columns = np.ascontiguousarray(stored.indices[: stored.nnz], np.int32)
    values = np.ascontiguousarray(stored.data[: stored.nnz], np.float32)
    return _core.sparse_rows(starts, columns, values, stored.shape[1], name)


def rows_beside(training: Data, data: Data, estimator: BaseEstimator, name: str) -> _core.Rows:
    """Return the rows of targets or of validation, which are a table if the `training` rows are."""
    if _frames.is_table(training):
        return _core.Table(_frames.as_arrow(_frames.as_frame(data)), name).rows()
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
