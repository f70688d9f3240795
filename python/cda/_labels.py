"""The way from `y` to the library's codes and spelt classes, and back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from cda import _core
from cda._data import spelt

MISSING = -1
LABEL_TYPES = {"b": "boolean", "i": "integer", "u": "integer", "f": "number"}


def encode_labels(y: Any, missing_label: object) -> tuple[NDArray[Any], list[int]]:
    """Return the sorted classes, and for each row an index into them or MISSING."""
    if isinstance(y, list | tuple) or hasattr(y, "iloc"):
        y = np.array(y, dtype=object)  # Else NumPy would spell a NaN among texts, or make floats of integers.
    labels = column_or_1d(y, warn=True)
    known = ~np.isin(spelt(labels), spelt([None, missing_label]))
    present = labels[known]
    if present.dtype == object and len({isinstance(label, str) for label in present}) > 1:
        raise _core.InputError(
            "y mixes text with other labels. Give labels of one type, and mark rows that have none with "
            "None or with missing_label."
        )
    if present.dtype == object and not any(isinstance(label, str) for label in present):
        present = np.array(present.tolist())
    if not known.any():
        raise _core.InputError("no row has a label in y. Give some labelled rows.")
    if present.dtype.kind == "f" and np.isinf(present).any():
        raise _core.InputError("y holds infinity, which is no class. Mark rows without a label with NaN.")
    check_classification_targets(present)
    codes = np.full(len(labels), MISSING)
    classes, codes[known] = np.unique(present, return_inverse=True)
    return classes, codes.tolist()


def spell(classes: NDArray[Any]) -> tuple[list[str], str]:
    """Return the classes as the command spells them, and the type that `unspell` needs."""
    return spelt(classes), LABEL_TYPES.get(classes.dtype.kind, "text")


def unspell(names: list[str], label_type: str) -> NDArray[Any]:
    """Return the classes that `names` spell. Without a type, plainly spelt whole numbers are integers."""
    if label_type == "boolean":
        return np.array([name == "True" for name in names])
    if label_type == "number":
        return np.array([float(name) for name in names])
    if label_type != "text" and all(
        name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names
    ):
        return np.array([int(name) for name in names])
    return np.array(names, dtype=object)
