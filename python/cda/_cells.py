"""A model's values as Arrow cells of the type that a frame's own column has."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cda import _core

SECONDS_IN_A_DAY = 86_400
# Turns a value of the model into text, as the frame's own column would spell it.
Speller = Callable[[float], str]


def cells_like(own: pa.ChunkedArray, column: _core.Column, values: NDArray[Any], spell: Speller) -> pa.Array:
    """Return `values`, which are less the origin or index categories, in the type of `own` if they fit."""
    if pa.types.is_dictionary(own.type):
        return _categories_like(own, column, values, spell)
    is_untyped = pa.types.is_null(own.type) or (own.null_count == len(own) and pa.types.is_floating(own.type))
    if is_untyped:  # pandas takes a column of nothing but gaps for one of floats.
        cells = natural_cells(column, values)
        if pa.types.is_dictionary(cells.type):
            return cells.dictionary_decode()
        return (
            _fitted(cells, own.type)
            if pa.types.is_floating(own.type) and _core.are_numbers([column])
            else cells
        )
    if column.type == _core.ColumnType.boolean and (pa.types.is_boolean(own.type) or _is_number(own.type)):
        return pa.array(values.round().astype(np.int8)).cast(own.type)
    if column.is_categorical:
        return _fitted(_names(column, spell).take(values.round().astype(int)), own.type)
    numbers = np.longdouble(column.origin) + values
    if pa.types.is_temporal(own.type):
        return _times_like(own, numbers, is_whole=column.type == _core.ColumnType.whole)
    if _is_number(own.type) and column.type != _core.ColumnType.date:
        return numbers_like(
            own.type, numbers if column.type == _core.ColumnType.whole else _short(column, values)
        )
    return _fitted(pa.array([spell(x) for x in values]), own.type)


def natural_cells(column: _core.Column, values: NDArray[Any]) -> pa.Array:
    """Return `values` in the type that suits the model's column, with nulls for NaN."""
    if (gaps := np.isnan(values)).any():
        return natural_cells(column, np.nan_to_num(values)).take(pa.array(np.arange(len(gaps)), mask=gaps))
    if column.type == _core.ColumnType.boolean:
        return pa.array(values.round().astype(bool))
    if column.is_categorical:
        indices = values.round().astype(np.int32)
        return pa.DictionaryArray.from_arrays(indices, column.categories, ordered=column.ordered)
    numbers = np.longdouble(column.origin) + values
    if column.type == _core.ColumnType.date:
        return _whole(numbers * SECONDS_IN_A_DAY).cast(pa.timestamp("s"))
    if column.type == _core.ColumnType.whole:
        return numbers_like(pa.int64(), numbers)
    return pa.array(_short(column, values))


def _short(column: _core.Column, values: NDArray[Any]) -> NDArray[Any]:
    """By way of its shortest digits, 0.1 in float32 becomes 0.1 in float64."""
    digits = pa.array(values.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()
    return np.asarray(column.origin + digits)


def numbers_like(kind: pa.DataType, numbers: NDArray[Any]) -> pa.Array:
    """Return `numbers` as that `kind`, or as a wider one where they would wrap."""
    if pa.types.is_integer(kind):
        return _fitted(_whole(numbers), kind)
    cells = pa.array(numbers.astype(np.float64))
    return _fitted(cells.cast(pa.decimal128(38, kind.scale)) if pa.types.is_decimal(kind) else cells, kind)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _whole(numbers: NDArray[Any]) -> pa.Array:
    """long double holds every int64, and only the greatest need a type without a sign."""
    rounded = np.rint(numbers)
    if rounded.min() >= -(2**63) and rounded.max() < 2**63:
        return pa.array(rounded.astype(np.int64))
    return pa.array(rounded.astype(np.uint64 if rounded.min() >= 0 and rounded.max() < 2**64 else np.float64))


def _fitted(cells: pa.Array, kind: pa.DataType) -> pa.Array:
    with contextlib.suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return cells.cast(kind)
    return cells


def _names(column: _core.Column, spell: Speller) -> pa.Array:
    return pa.array([spell(index) for index in range(len(column.categories))])


def _times_like(own: pa.ChunkedArray, numbers: NDArray[Any], *, is_whole: bool) -> pa.Array:
    """`numbers` are seconds for a duration, and else days since 1970 in UTC."""
    kind = own.type
    if pa.types.is_duration(kind):
        unit, in_a_second = ("s", 1) if is_whole or kind.unit == "s" else ("us", 10**6)
        return _whole(numbers * in_a_second).cast(pa.duration(unit)).cast(kind, safe=False)
    if pa.types.is_date(kind):
        return _whole(numbers).cast(pa.int32()).cast(pa.date32()).cast(kind)
    if pa.types.is_time(kind):
        seconds = np.rint(numbers * SECONDS_IN_A_DAY) % SECONDS_IN_A_DAY
        return pa.array(seconds.astype(np.int32)).cast(pa.time32("s")).cast(kind)
    instants = _whole(numbers * SECONDS_IN_A_DAY).cast(pa.timestamp("s", kind.tz))
    with contextlib.suppress(pa.ArrowInvalid):  # Clocks may skip a midnight.
        if kind.tz and pc.all(pc.equal(pc.floor_temporal(own, unit="day"), own)).as_py():
            instants = pc.round_temporal(instants, unit="day")
    return _fitted(instants, kind)


def _categories_like(
    own: pa.ChunkedArray, column: _core.Column, values: NDArray[Any], spell: Speller
) -> pa.Array:
    """Return a dictionary array that has the categories of `own`. New ones go where the model orders them."""
    kind = pa.string() if pa.types.is_string_view(own.type.value_type) else own.type.value_type
    if column.is_categorical:
        order = _fitted(_names(column, spell), kind)
        cells = order.take(values.round().astype(int))
    else:
        order = cells = _fitted(pa.array([spell(x) for x in values]), kind)
    if cells.type != kind:
        return cells
    categories = own.unify_dictionaries().chunk(0).dictionary.to_pylist()
    rank = {name: k for k, name in enumerate(order.to_pylist())} if column.ordered else {}
    for name in dict.fromkeys(cells.to_pylist()):
        if name not in categories:
            later = (k for k, other in enumerate(categories) if rank.get(other, -1) > rank.get(name, 0))
            categories.insert(next(later, len(categories)), name)
    place = {name: k for k, name in enumerate(categories)}
    indices = pa.array([place[name] for name in cells.to_pylist()], pa.int32())
    return pa.DictionaryArray.from_arrays(indices, pa.array(categories, kind), ordered=own.type.ordered)
