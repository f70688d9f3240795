"""What keeps a page or an ONNX file off a model's file."""

import os
from pathlib import Path

from cda import _core


def require_no_model_at(path: str | os.PathLike[str]) -> None:
    """An estimator doesn't know which file it came from, so only a model may replace any model's file."""
    if not Path(path).is_file():
        return
    try:
        if not _core.holds_classifier(path):
            _core.load_model(path)
    except _core.InputError:
        return
    raise _core.InputError(
        f"writing {os.fspath(path)!r} would overwrite a model. Give the output another name."
    )
