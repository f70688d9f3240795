"""The way from pandas frames to the library's tables, and from a model's values back to a frame's dtypes."""

import datetime
import warnings
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cda import _core

# pandas is optional, so it is imported only once a frame has come.
Frame = Any
Series = Any

# A wider frame of plain numbers holds pixels or counts, and is quicker as an array.
MOST_NUMBER_COLUMNS = 256
SECONDS_IN_A_DAY = 86_400
# Objects that reach the library as their text.
PARSERS: dict[type, Callable[[str], object]] = {
    Decimal: Decimal,
    datetime.time: datetime.time.fromisoformat,
    datetime.datetime: datetime.datetime.fromisoformat,
    datetime.date: datetime.date.fromisoformat,
}


def is_frame(data: object) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def names_of(frame: Frame) -> list[str]:
    """Return the column names. As in scikit-learn, a frame has none unless all are text."""
    return list(frame.columns) if all(isinstance(name, str) for name in frame.columns) else []


def holds_plain_numbers(frame: Frame) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes)


def is_table(data: Any) -> bool:
    """Return whether `data` is a frame whose columns have to be told apart, each with its name and type."""
    if not is_frame(data) or data.shape[1] == 0 or hasattr(data, "sparse"):
        return False
    if holds_plain_numbers(data):
        return bool(names_of(data)) and data.shape[1] <= MOST_NUMBER_COLUMNS
    return True


def as_frame(data: Any) -> Frame:
    import pandas as pd

    return data if is_frame(data) else pd.DataFrame(data)


def as_table(frame: Frame, name: str = "X") -> _core.Table:
    names = names_of(frame) or [""] * frame.shape[1]
    return _core.Table([(names[j], *_cells(frame.iloc[:, j])) for j in range(frame.shape[1])], name)


def with_values(
    frame: Frame, table: _core.Table, columns: list[_core.Column], values: NDArray[Any], *, only_gaps: bool
) -> Frame:
    """Return a copy of `frame`, which gave `table`, with the `values` of a model's `columns` in its cells."""
    result = frame.copy()
    places = zip(columns, table.positions_of(columns), table.spellers(columns), values.T, strict=True)
    for column, position, spell, coded in places:
        series = frame.iloc[:, position]
        chosen = series.isna().to_numpy() if only_gaps else np.ones(len(series), bool)
        if chosen.any():
            new = _values_for(series, column, coded[chosen].astype(np.float64), spell)
            result.isetitem(position, _replaced(series, chosen, new))
    return result


def frame_of(columns: list[_core.Column], values: NDArray[Any]) -> Frame:
    """Return new rows, which are `values` in a model's `columns`, with a dtype for each column's type."""
    import pandas as pd

    def cells(column: _core.Column, coded: NDArray[np.float64]) -> Any:
        if column.type == _core.ColumnType.boolean:
            return coded.astype(bool)
        if column.is_categorical:
            return pd.Categorical.from_codes(coded.astype(int), pd.Index(column.categories))
        numbers = column.origin + coded
        if column.type == _core.ColumnType.date:
            return _dates(numbers)
        return numbers.round().astype(np.int64) if column.type == _core.ColumnType.whole else numbers

    pairs = zip(columns, values.T.astype(np.float64), strict=True)
    return pd.DataFrame({column.name: cells(column, coded) for column, coded in pairs})


def with_dtypes(numbers: Frame, like: Frame) -> Frame:
    """Return a frame of `numbers` with the dtypes of `like`, which has the same columns."""
    result = numbers.copy()
    for j, dtype in enumerate(like.dtypes):
        if (series := numbers.iloc[:, j]).dtype != dtype:
            result.isetitem(j, (series.round() if dtype.kind in "biu" else series).astype(dtype))
    return result


def _dates(days: NDArray[Any]) -> NDArray[np.datetime64]:
    return np.asarray(days * SECONDS_IN_A_DAY).round().astype("datetime64[s]")


def _plain(series: Series) -> Series:
    """Give a column of objects the dtype that they share, if there is one, and undo special storage."""
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        return series.sparse.to_dense()
    if isinstance(series.dtype, pd.ArrowDtype) and series.dtype.type is datetime.date:
        return series.astype("datetime64[s]")
    return series.convert_dtypes() if series.dtype == object else series


def _text(value: object) -> str:
    """1 and 1.0 are the same category."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()


def _cells(series: Series) -> tuple[NDArray[np.float64] | list[str], _core.ColumnType | None]:
    """Return a column's numbers or texts, and its type where the dtype settles that."""
    import pandas as pd

    series = _plain(series)
    kind, stated = series.dtype.kind, None
    if kind == "c":
        raise _core.InputError(f"the column {series.name!r} holds complex numbers. Give real ones.")
    if kind == "M":
        series = (series.dt.tz_localize(None) - np.datetime64(0, "s")) / np.timedelta64(1, "D")
        stated = _core.ColumnType.date
    elif kind == "m":
        series = series.dt.total_seconds()
    elif kind == "b":
        stated = _core.ColumnType.boolean
    elif kind not in "iuf":
        try:
            codes, distinct = pd.factorize(series)
        except TypeError as error:
            raise _core.InputError(
                f"the column {series.name!r} holds lists or the like. Give single values."
            ) from error
        texts = np.array([*map(_text, distinct), ""], dtype=object)
        if series.dtype == "category" and (lost := [text for text in texts[:-1] if _core.Table.is_gap(text)]):
            warnings.warn(
                f"the category {lost[0]!r} of {series.name!r} is read as a gap. Rename it.", stacklevel=2
            )
        return texts[codes].tolist(), _core.ColumnType.category if series.dtype == "category" else None
    numbers = np.ascontiguousarray(series.to_numpy(np.float64, na_value=np.nan))
    if np.isinf(numbers).any():
        raise _core.InputError(
            f"the column {series.name!r} holds an infinite value. Mend it, or make it NaN."
        )
    return numbers, stated


def _values_for(
    series: Series, column: _core.Column, coded: NDArray[Any], spell: Callable[[float], str]
) -> Any:
    """Return a model's values as the kind of thing that `series` holds."""
    import pandas as pd

    dtype = _plain(series).dtype
    if column.is_categorical:
        indices = coded.round().clip(0, len(column.categories) - 1).astype(int)
        if column.type == _core.ColumnType.boolean and dtype.kind in "biuf":
            return indices.astype(bool) if dtype.kind == "b" or series.isna().all() else indices
        return _spelt_like(series, [spell(i) for i in range(len(column.categories))])[indices]
    numbers = column.origin + coded
    if dtype.kind == "m":
        return pd.to_timedelta(numbers, unit="s").round(
            "s" if column.type == _core.ColumnType.whole else "us"
        )
    if column.type == _core.ColumnType.date and (dtype.kind == "M" or series.isna().all()):
        dates = pd.DatetimeIndex(_dates(numbers))
        zone = getattr(dtype, "tz", None)
        return dates.tz_localize(zone, ambiguous=np.zeros(len(dates), bool), nonexistent="shift_forward")
    if dtype.kind in "iu":
        limits = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
        return numbers.round().clip(limits.min, limits.max).astype(limits.dtype)
    if dtype.kind == "f" or (series.dtype == object and series.isna().all()):
        return numbers
    return _spelt_like(series, [spell(x) for x in coded])


def _spelt_like(series: Series, texts: list[str]) -> NDArray[Any]:
    """Return the column's own value for each text. A new one is a number if its own values are."""
    import pandas as pd

    own = series.cat.categories if series.dtype == "category" else pd.Index(_plain(series).dropna().unique())
    known = {_text(value): value for value in own}
    values = np.array(texts, dtype=object)
    parse = next(
        (parse for kind, parse in PARSERS.items() if len(own) > 0 and isinstance(own[0], kind)), None
    )
    for i, text in enumerate(texts):
        if text in known:
            values[i] = known[text]
        elif parse:
            values[i] = parse(text)
        elif (
            len(own) > 0 and own.dtype.kind in "iuf" and not np.isnan(number := pd.to_numeric(text, "coerce"))
        ):
            values[i] = number
    return values


def _replaced(series: Series, chosen: NDArray[np.bool_], new: Any) -> Any:
    """Return the column's array with `new` at `chosen`. Its dtype changes only if it cannot hold them."""
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        return _replaced(_plain(series), chosen, new).astype(series.dtype)
    new = pd.Series(new).infer_objects()
    if series.dtype == "category":
        series = series.cat.add_categories(
            [value for value in new.unique() if value not in series.cat.categories]
        )
    elif series.dtype.kind in "iuf" and new.dtype.kind not in "iuf":
        # pandas takes a column of nothing but gaps for one of floats.
        series = series.astype(new.dtype if chosen.all() else object)
    result = series.reset_index(drop=True)
    result[chosen] = new.astype(series.dtype).array
    return result.set_axis(series.index)
