"""Data frames of any library, which reach the core through Arrow, and come back in their own kind."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cda import _core
from cda._cells import natural_cells

# A pandas frame, or whatever has `__arrow_c_stream__`. pandas is optional, and imported only for its own.
Frame = Any
# A column's position, the rows to change, and their new cells.
Change = tuple[int, NDArray[np.bool_], pa.Array]

# A wider frame of plain numbers holds pixels or counts, and is quicker as an array.
MOST_NUMBER_COLUMNS = 256


def is_pandas(data: object) -> bool:
    return hasattr(type(data), "iloc") and hasattr(data, "columns")


def is_frame(data: object) -> bool:
    return is_pandas(data) or (hasattr(data, "__arrow_c_stream__") and not hasattr(type(data), "dtype"))


def names_of(frame: Frame) -> list[str]:
    """Return a pandas frame's column names as text. It has none if they only count from 0."""
    labels = list(frame.columns)
    return [] if labels == list(range(len(labels))) else [str(label) for label in labels]


def fits_an_array(frame: Frame) -> bool:
    """Return whether it is a pandas frame whose cells one array holds with all their digits."""
    if not is_pandas(frame):
        return False
    if frame.shape[1] == 0 or hasattr(frame, "sparse"):
        return True
    dtypes = set(frame.dtypes)
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        return False
    long = frame.select_dtypes(["int64", "uint64"]).to_numpy(np.float64) if len(dtypes) > 1 else np.empty(0)
    return bool((np.abs(long) < 2**53).all())


def is_table(data: Any) -> bool:
    """Return whether `data` is a frame whose columns have to be told apart, each with its name and type."""
    if not is_frame(data):
        return False
    if not fits_an_array(data):
        return True
    return not hasattr(data, "sparse") and bool(names_of(data)) and data.shape[1] <= MOST_NUMBER_COLUMNS


def unmasked(data: Any) -> Any:
    """Return a masked array with NaN in its masked cells. Other data stays as it is."""
    if not np.ma.is_masked(data) or not isinstance(data, np.ndarray):
        return data
    return np.ma.filled(data.astype(np.promote_types(data.dtype, np.float32)), np.nan)


def as_frame(data: Any) -> Frame:
    if is_frame(data):
        return data
    import pandas as pd

    return pd.DataFrame(unmasked(data))


def as_arrow(frame: Frame) -> pa.Table:
    if not is_pandas(frame):
        return pa.table(frame)
    from cda import _pandas

    columns = [_pandas.as_arrow(series) for _, series in frame.items()]
    return pa.table(columns, names=names_of(frame) or [""] * len(columns))


def changed(frame: Frame, table: pa.Table, changes: Iterable[Change]) -> Frame:
    """Return a copy of `frame`, which gave `table`. A kind that cannot be built comes as a pyarrow table."""
    if is_pandas(frame):
        from cda import _pandas

        result = frame.copy()
        for position, chosen, cells in changes:
            result.isetitem(position, _pandas.with_cells(frame.iloc[:, position], chosen, cells))
        return result
    columns = {
        table.column_names[j]: (j, _with_cells(table[j], chosen, cells)) for j, chosen, cells in changes
    }
    if hasattr(frame, "with_columns"):
        return frame.with_columns(
            _polars_series(name, cells, frame[name].dtype) for name, (_, cells) in columns.items()
        )
    for name, (position, cells) in columns.items():
        table = table.set_column(position, name, cells)
    return table


def library_of(data: object) -> str | None:
    """Return the library in which rows like those of a frame come back."""
    if not is_frame(data):
        return None
    return "pandas" if is_pandas(data) else "polars" if hasattr(data, "with_columns") else "pyarrow"


def frame_of(model: _core.Model, values: NDArray[Any], library: str) -> Frame:
    """Return new rows, which are `values` in the model's columns, as a frame of that library."""
    columns, names = model.columns, model.column_names
    if model.is_table:
        names = [column.name for column in columns] if model.training_names else []
    cells = [natural_cells(columns[j], own) if columns else pa.array(own) for j, own in enumerate(values.T)]
    table = pa.table(cells, names=names or [str(j) for j in range(len(cells))])
    if library == "polars":
        import polars as pl

        return pl.from_arrow(table)
    if library == "pyarrow":
        return table
    return table.to_pandas() if names else table.to_pandas().rename(columns=int)


def _with_cells(own: pa.ChunkedArray, chosen: NDArray[np.bool_], cells: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        places = pc.index_in(_decoded(own), _plain(cells.dictionary))
        indices = pc.replace_with_mask(places, chosen, cells.indices)
        result = pa.DictionaryArray.from_arrays(indices, cells.dictionary, ordered=cells.type.ordered)
        with_own_indices = len(cells.dictionary) <= np.iinfo(own.type.index_type.to_pandas_dtype()).max
        return result.cast(own.type) if with_own_indices else result
    plain = _plain(cells)
    kept = pa.nulls(len(own), plain.type) if chosen.all() else _decoded(own).cast(plain.type)
    places = np.where(chosen, len(kept) + chosen.cumsum() - 1, np.arange(len(kept)))
    return pa.concat_arrays([kept, plain]).take(places).cast(cells.type)


def _plain(cells: pa.Array) -> pa.Array:
    """Arrow's kernels take no views of text."""
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells


def _decoded(own: pa.ChunkedArray) -> pa.Array:
    if not pa.types.is_dictionary(own.type):
        return _plain(own.combine_chunks())
    return pa.concat_arrays([_plain(chunk.dictionary).take(chunk.indices) for chunk in own.chunks])


def _polars_series(name: str, cells: pa.Array, dtype: Any) -> Any:
    import polars as pl

    if not pa.types.is_dictionary(cells.type):
        return pl.Series(name, cells)
    texts = pl.Series(name, _decoded(pa.chunked_array([cells])))
    return texts.cast(pl.Enum(cells.dictionary.to_pylist()) if dtype == pl.Enum else dtype)
