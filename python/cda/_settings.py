"""The way from an estimator's parameters to the library's options and context, and back."""

import json
from numbers import Integral
from typing import Any

import joblib
import numpy as np
from sklearn.utils import check_random_state

from cda import _core
from cda._parameters import AutoencoderParameters
from cda._progress import ProgressPrinter


def options_of(estimator: AutoencoderParameters) -> _core.Options:
    """Return the options that the parameters ask for. The library checks them."""
    names = [option.name for option in _core.describe_options() if option.name != "seed"]
    values = {name: _as_text(getattr(estimator, name)) for name in names}
    values["seed"] = _seed(estimator.random_state)
    return _core.Options.from_json(json.dumps(values))


def parameters_of(model: _core.Model) -> dict[str, Any]:
    """Return the parameters that would train `model` again."""
    config = json.loads(model.config_json())
    config["random_state"] = config.pop("seed")
    return {name: tuple(value) if isinstance(value, list) else value for name, value in config.items()}


def context_of(estimator: AutoencoderParameters) -> _core.Context:
    """Return how the estimator's calls run: threads, device and progress."""
    context = _core.Context(_threads(estimator.n_jobs), _device(estimator.device))
    if estimator.verbose:
        printer = ProgressPrinter()
        context.listen(printer.progress, printer.note)
    return context


def _as_text(value: Any) -> object:
    """Spell a value as text, which the library parses as it does a flag. JSON lacks NaN and NumPy's types."""
    if isinstance(value, list | tuple | range) or np.ndim(value) > 0:
        return [str(item) for item in value]
    return None if value is None else str(value)


def _seed(random_state: object) -> int:
    if isinstance(random_state, Integral):
        if not 0 <= int(random_state) < 2**64:
            raise _core.InputError(
                f"random_state is {random_state}. Give a whole number from 0 to 2**64 - 1."
            )
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _threads(n_jobs: object) -> int:
    if n_jobs is None:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise _core.InputError(f"n_jobs is {n_jobs!r}. Give a number of threads, or -1 for all cores.")
    threads = int(n_jobs)
    return threads if threads > 0 else max(1, int(joblib.cpu_count()) + 1 + threads)


def _device(name: object) -> _core.Device:
    devices = _core.Device.__members__
    if not isinstance(name, str) or name not in devices:
        raise _core.InputError(f"device is {name!r}. Choose one of: {', '.join(devices)}.")
    return devices[name]
