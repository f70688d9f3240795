"""The way from an estimator's parameters to the library's options and context, and back."""

import json
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Protocol

import joblib
import numpy as np
from sklearn.utils import check_random_state

from cda import _core
from cda._parameters import AutoencoderParameters
from cda._progress import show_progress
from cda._warnings import warn


class Runs(Protocol):
    """An estimator's parameters that say how its calls run."""

    device: str
    n_jobs: int | None
    verbose: bool


def layers_of(estimator: AutoencoderParameters) -> list[_core.Options]:
    """Return each layer's options, as the parameters ask for them. The library checks them."""
    names = [option.name for option in _core.describe_options() if option.name != "seed"]
    values = {name: _as_text(getattr(estimator, name)) for name in [*names, "layers"]}
    values["seed"] = seed_of(estimator.random_state)
    return _core.layers_from_json(json.dumps(values))


def options_of(estimator: AutoencoderParameters) -> _core.Options:
    """Return the options, for work that takes a single layer."""
    layers = layers_of(estimator)
    if len(layers) > 1:
        raise _core.InputError(
            f"layers asks for {len(layers)}, but this takes one layer. Train a stack with fit."
        )
    return layers[0]


def parameters_of(model: _core.Model) -> dict[str, Any]:
    """Return the parameters that would train `model` again."""
    layers = [
        {name: tuple(value) if isinstance(value, list) else value for name, value in json.loads(text).items()}
        for text in model.configs_json()
    ]
    cells = {"batch_key": model.batch_key or None, "counts_layer": model.counts_layer or None}
    if len(layers) > 1:
        return {"layers": tuple(layers), "random_state": layers[0]["seed"], **cells}
    return {"random_state": layers[0].pop("seed"), **layers[0], **cells}


def context_of(estimator: Runs) -> _core.Context:
    """Return how the estimator's calls run: threads, device and progress."""
    context = _core.Context(threads_of(estimator.n_jobs), _device(estimator.device), warn)
    if estimator.verbose:
        show_progress(context)
    return context


def _as_text(value: Any) -> object:
    """Spell a value as text, which the library parses as it does a flag. JSON lacks NaN and NumPy's types."""
    if isinstance(value, Mapping):
        return {str(name): _as_text(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range) or np.ndim(value) > 0:
        return [_as_text(item) for item in value]
    return None if value is None else str(value)


def seed_of(random_state: object) -> int:
    if isinstance(random_state, Integral):
        if not 0 <= int(random_state) < 2**64:
            raise _core.InputError(
                f"random_state is {random_state}. Give a whole number from 0 to 2**64 - 1."
            )
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def threads_of(n_jobs: object) -> int:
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
