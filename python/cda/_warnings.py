"""What the command notes about the data, as a Python warning."""

import inspect
import warnings


class DataWarning(UserWarning):
    """Something was assumed about the data, or left out of it."""


def warn(text: str) -> None:
    """Warn at the nearest line of the user's, outside this package and scikit-learn."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith(("cda.", "sklearn.")):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, DataWarning, stacklevel=level)
