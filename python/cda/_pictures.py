"""The way from arrays of pictures to the library, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cda import _core

# Height × width × channels, and the name of the type that they came in.
Prepared = tuple[NDArray[np.float32], str]
_DEPTHS = ("uint8", "uint16", "uint32", "int8", "int16", "int32", "float32")


class Pictures:
    """One picture, an array of them or a list of them, with any channels last."""

    def __init__(self, X: Any, name: str = "X") -> None:
        self._is_list = isinstance(X, list | tuple) and len(X) > 0 and np.ndim(X[0]) >= 2
        shape = () if self._is_list else np.shape(X)
        self._is_single = not self._is_list and _is_picture(shape)
        self.arrays = [
            np.asanyarray(each)
            for each in (X if self._is_list or (len(shape) > 2 and not self._is_single) else [X])
        ]
        if not self.arrays or not all(_is_picture(a.shape) and a.dtype.kind in "biuf" for a in self.arrays):
            raise _core.InputError(
                f"{name} holds no pictures. Give numbers as H × W or H × W × channels, or several of those."
            )

    def prepared(self, mask: Any = None) -> list[Prepared]:
        """Return the colours as floats, with NaN where `mask` is true, or the array's own mask is."""
        masks = [None] if mask is None else Pictures(mask, "mask").arrays
        if len(masks) not in (1, len(self.arrays)):
            raise _core.InputError(f"mask has {len(masks)} pictures. Give one for all, or one for each.")
        return [_prepared(array, masks[i % len(masks)]) for i, array in enumerate(self.arrays)]

    def changed(self, before: Sequence[Prepared], after: Sequence[NDArray[np.float32]]) -> Any:
        """Return the pictures in their own form and type, with the values that differ `after`."""
        results = []
        for array, (old, _), values in zip(self.arrays, before, after, strict=True):
            new, result = values.reshape(old.shape), np.array(array)
            is_changed = new != old
            if array.dtype.kind in "iu":
                limits = np.iinfo(array.dtype)
                is_changed &= ~np.isnan(new)
                new = new if limits.bits <= 16 else new.astype(float)
                np.clip(np.rint(new, out=new), limits.min, limits.max, out=new)
            np.copyto(_colours(result), new, casting="unsafe", where=is_changed)
            results.append(result)
        return self.joined(results)

    def joined(self, results: list[Any]) -> Any:
        """Return a result for each picture in the form that those came in."""
        return results if self._is_list else results[0] if self._is_single else np.stack(results)


def _is_picture(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 or (len(shape) == 3 and 1 <= shape[2] <= 4)


def _colours(array: NDArray[Any]) -> NDArray[Any]:
    """Return a view with three axes, and without alpha."""
    return array[..., None] if array.ndim == 2 else array[..., : 3 if array.shape[2] > 2 else 1]


def _prepared(array: NDArray[Any], mask: NDArray[Any] | None) -> Prepared:
    values = np.ma.filled(_colours(array).astype(np.float32, order="C"), np.nan)
    if mask is not None:
        if mask.shape[:2] != array.shape[:2]:
            raise _core.InputError(
                f"mask is {mask.shape}, but its picture is {array.shape}. Give one of that size."
            )
        values[_colours(mask).any(axis=2)] = np.nan
    return values, array.dtype.name if array.dtype.name in _DEPTHS else "float64"
