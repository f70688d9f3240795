"""Data sets: fetching the named ones, and reading whatever the command reads."""

import contextlib
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cda import _core
from cda._progress import show_progress
from cda._warnings import warn


def fetch(name: str, *, mirror: str | None = None, force: bool = False, verbose: bool = True) -> Path:
    """Download what this machine lacks of a named data set, and return the set's folder.

    Parameters
    ----------
    name : {"cifar10", "norb", "fashion-mnist"}
        The set. It goes into `$CDA_DATA`, or else the user's cache.
    mirror : str, optional
        A base address that serves the publisher's file names. The default is `$CDA_MIRROR`, or else the
        publisher's.
    force : bool
        Download every file, even if this machine has the set.
    verbose : bool
        Print progress to standard error.
    """
    context = _core.Context(0, _core.Device.auto)
    if verbose:
        show_progress(context)
    return _core.fetch(name, mirror or "", force, context)


def load_data(
    source: str | os.PathLike[str],
    *,
    label: str | int | None = None,
    labels: str | os.PathLike[str] | None = None,
    resize: tuple[int, int] | tuple[int, int, int] | None = None,
    first_index: int | None = None,
    return_groups: bool = False,
    return_names: bool = False,
) -> tuple[Any, ...]:
    """Read a file, an array in an archive ("file.npz:name") or a named set ("cifar10:train").

    Parameters
    ----------
    source : str or path
        As the command's DATA.
    label : str or int, optional
        The column that holds the labels, as `--label`: a name, a position counted from 1, or "last".
    labels : str or path, optional
        A file of labels, as `--labels`.
    resize : tuple, optional
        The height and width to stretch pictures' files to, and perhaps 1 or 3 channels.
    first_index : {0, 1}, optional
        What a LIBSVM file counts from. By default 0 if it holds that index, and otherwise 1.
    return_groups : bool
        Also return `groups`.
    return_names : bool
        Also return `row_names` and `column_names`.

    Returns
    -------
    X : ndarray or scipy.sparse.csr_array
        uint8 for bytes, and else float32 unless that would blur a column. Images keep their shape.
    y : ndarray or None
        Integers, floats or strings. A missing label is NaN among numbers, and None among strings.
    groups : ndarray or None
        For each row, what it shows, such as a toy of NORB. Suits scikit-learn's `GroupKFold`.
    row_names, column_names : list of str
        Such as barcodes or the pictures' files, and genes. Empty where the source has none.
    """
    if resize is not None and (np.shape(resize) not in [(2,), (3,)] or min(resize) < 1):
        raise _core.InputError(f"resize is {resize!r}. Give a height and a width, such as (32, 32).")
    data = _core.read_dataset(source, "" if label is None else str(label), labels, resize or (), first_index)
    for text in data.warnings:
        warn(text)
    X = _values_of(data)
    y = _label_array(data.classes, data.codes)
    groups = [np.array(data.groups) if data.groups else None] if return_groups else []
    names = [data.row_names, data.column_names] if return_names else []
    return X, y, *groups, *names


def _values_of(data: _core.Dataset) -> Any:
    if data.is_sparse:
        values, columns, starts = data.sparse_parts()
        # Much of scikit-learn takes only 32-bit indices.
        starts = starts.astype(np.int32) if len(values) < 2**31 else starts
        return sparse.csr_array((values, columns, starts), shape=data.shape)
    array: NDArray[Any] = np.empty(data.shape, data.type)
    data.copy_values(array)
    return array


def _label_array(classes: list[str], codes: list[int]) -> NDArray[Any] | None:
    if not codes:
        return None
    values = _as_numbers(classes)
    if -1 in codes:  # The code of a missing label picks the last value.
        values = np.append(values, np.array([None if values.dtype.kind == "U" else np.nan]))
    return values[codes]


def _as_numbers(classes: list[str]) -> NDArray[Any]:
    """Return the classes as integers or floats, unless some are not numbers or two would become one."""
    texts = np.array(classes, dtype=str)
    for dtype in (np.int64, np.float64):
        with contextlib.suppress(ValueError, OverflowError):
            numbers = texts.astype(dtype)
            if len(np.unique(numbers)) == len(texts) and not any("_" in text for text in classes):
                return numbers
    return texts
