"""The HTML report, and the numbers on it."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data, label_texts
from cda._loading import Model, autoencoder_in
from cda._matching import matched
from cda._outputs import require_no_model_at
from cda._settings import context_of

_STATISTICS = (
    "layer",
    "block",
    "units",
    "noise",
    "undertrained",
    "radius",
    "effective_inputs",
    "probe_error",
)


def block_statistics(
    model: Model, X: Data = None, y: Data = None, *, X_test: Data = None, y_test: Data = None
) -> list[dict[str, Any]]:
    """Measure each block of `model`, a fitted estimator or the path of a model file.

    With labelled rows `X` and `y`, a probe is fitted to each block's features. It is tested on `X_test` and
    `y_test`, or else on a fifth of `X` that is held out.

    Returns
    -------
    list of dict
        For each block: `layer` and `block`, counted from 1; `units`; the `noise` that it last learnt at; the
        share of `undertrained` units; the others' median `radius` in pixels and `effective_inputs`; and
        `probe_error`. What cannot be measured is None.
    """
    estimator = autoencoder_in(model)
    options = _options([estimator], X, y, X_test, y_test, concatenation=False)
    (blocks,) = _core.diagnose(estimator._fitted_model(), options, context_of(estimator)).blocks
    return [_as_dict(block) for block in blocks]


def report(
    models: Model | Iterable[Model] | Mapping[str, Model],
    path: str | os.PathLike[str],
    X: Data = None,
    y: Data = None,
    *,
    X_test: Data = None,
    y_test: Data = None,
    title: str | None = None,
    concatenation: bool = True,
) -> dict[str, Any]:
    """Write one HTML page about a model, or about several side by side, whole or not at all.

    `models` is a fitted estimator or the path of a model file, a list of them, or a dict of them by name.
    The first one's `n_jobs`, `device` and `verbose` serve for all. `X` gives the samples, and with `y` the
    probes' errors, as in `block_statistics`. Unless `concatenation` is false, each pair of one-level models
    is probed too.

    Returns
    -------
    dict
        `blocks`, as from `block_statistics` with each block's `model` by name; and `concatenation`, which is
        None or holds the `levels`, and for each pair of them the `mean_error` and all `errors`.
    """
    named = _named(models)
    if not named:
        raise _core.InputError("there are no models. Give at least one.")
    require_no_model_at(path)
    names = [name for name, _ in named]
    estimators = [autoencoder_in(model) for _, model in named]
    found = _core.write_report(
        [estimator._fitted_model() for estimator in estimators],
        names,
        path,
        title,
        _options(estimators, X, y, X_test, y_test, concatenation=bool(concatenation)),
        context_of(estimators[0]),
    )
    return {
        "blocks": [
            {"model": name, **_as_dict(block)}
            for name, blocks in zip(names, found.blocks, strict=True)
            for block in blocks
        ],
        "concatenation": _matrices(found.concatenation) if found.concatenation else None,
    }


def _named(models: Model | Iterable[Model] | Mapping[str, Model]) -> list[tuple[str, Model]]:
    if isinstance(models, Mapping):
        return [(str(name), model) for name, model in models.items()]
    listed = models if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    return [
        (os.fspath(model) if isinstance(model, str | os.PathLike) else f"Model {number}", model)
        for number, model in enumerate(listed, 1)
    ]


def _options(
    estimators: list[CompositeDenoisingAutoencoder],
    X: Data,
    y: Data,
    X_test: Data,
    y_test: Data,
    *,
    concatenation: bool,
) -> _core.DiagnosticOptions:
    def dataset(rows: Data, labels: Data, name: str) -> _core.Dataset | None:
        if rows is None and labels is not None:
            raise _core.InputError(f"there are labels for {name}, but no {name}. Give their rows too.")
        if rows is None:
            return None
        for estimator in estimators:  # Each has its own width and column names to hold the rows against.
            given = matched(rows, estimator, estimator._model, name=name)
        return _core.Dataset(given.rows, label_texts(labels))

    return _core.DiagnosticOptions(dataset(X, y, "X"), dataset(X_test, y_test, "X_test"), concatenation)


def _as_dict(block: _core.BlockStatistics) -> dict[str, Any]:
    return {name: getattr(block, name) for name in _STATISTICS}


def _matrices(matrix: _core.Concatenation) -> dict[str, Any]:
    places = range(len(matrix.levels))
    return {
        "levels": matrix.levels,
        "mean_error": [[matrix.mean_error(i, j) for j in places] for i in places],
        "errors": [[matrix.errors(i, j) for j in places] for i in places],
    }
