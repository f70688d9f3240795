"""A pandas column as Arrow cells, and new cells back in that column.

It goes column by column, since a pandas frame may hold what Arrow has no type for.
"""

import contextlib
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cda import _core


def as_arrow(series: pd.Series) -> pa.Array:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if series.dtype.kind == "c":
        raise _core.InputError(f"the column {series.name!r} holds complex numbers. Give real ones.")
    if series.dtype == "category":
        codes, names = series.cat.codes.to_numpy(), pa.array(map(_text, series.cat.categories), pa.string())
        return pa.DictionaryArray.from_arrays(codes, names, mask=codes < 0, ordered=series.cat.ordered)
    if not isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        with contextlib.suppress(pa.ArrowException, OverflowError):
            return pa.array(series, from_pandas=True)
    try:
        codes, distinct = pd.factorize(series)
    except TypeError as error:
        raise _core.InputError(
            f"the column {series.name!r} holds lists or the like. Give single values."
        ) from error
    return pa.array(map(_text, distinct), pa.string()).take(pa.array(codes, mask=codes < 0))


def with_cells(series: pd.Series, chosen: NDArray[np.bool_], cells: pa.Array) -> pd.Series:
    """Return the column with `cells` at `chosen`. Its dtype changes only if it cannot hold them."""
    if isinstance(series.dtype, pd.SparseDtype):
        return with_cells(series.sparse.to_dense(), chosen, cells).astype(series.dtype)
    if series.dtype == "category":
        categories = _own_values(series.cat.categories, cells.dictionary.to_pylist())
        series = series.cat.set_categories(categories)
        new = pd.Series(pd.Categorical.from_codes(cells.indices.to_numpy(), dtype=series.dtype))
    elif pa.types.is_string(cells.type) and (
        series.dtype == object or isinstance(series.dtype, pd.IntervalDtype)
    ):
        new = pd.Series(
            _own_values(pd.Index(series.dropna().unique()).infer_objects(), cells.to_pylist()), dtype=object
        )
    else:
        new = cells.to_pandas()
        series = _widened(series, cells, new.dtype if chosen.all() else object)
    result = series.reset_index(drop=True)
    result[chosen] = new.astype(series.dtype).array
    return result.set_axis(series.index)


def _widened(series: pd.Series, cells: pa.Array, otherwise: Any) -> pd.Series:
    if series.dtype == object or as_arrow(series.iloc[:0]).type == cells.type:
        return series
    if isinstance(series.dtype, pd.ArrowDtype):
        return series.astype(pd.ArrowDtype(cells.type))
    if series.dtype.kind in "iu" and pa.types.is_integer(cells.type):
        return series.astype("int64" if isinstance(series.dtype, np.dtype) else "Int64")
    return series.astype(otherwise)


def _text(value: object) -> str:
    """1 and 1.0 are the same category."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _own_values(own: pd.Index, texts: list[str]) -> list[Any]:
    """Return the column's own value for each text. A new one is a number if its own values are."""
    known = {_text(value): value for value in own}
    are_numbers = len(own) > 0 and own.dtype.kind in "iuf"

    def new(text: str) -> Any:
        return number if are_numbers and not np.isnan(number := pd.to_numeric(text, "coerce")) else text

    return [known[text] if text in known else new(text) for text in texts]
