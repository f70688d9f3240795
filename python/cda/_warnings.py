"""What the command notes about the data, as a Python warning."""

import inspect
import warnings
from pathlib import Path


class DataWarning(UserWarning):
    """Something was assumed about the data, or left out of it."""


def warn(text: str) -> None:
    """Warn at the nearest line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, DataWarning, stacklevel=level)
