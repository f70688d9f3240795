"""The search for options."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data, as_rows, label_texts, rows_beside
from cda._settings import context_of, options_of, parameters_of, threads_of
from cda._workers import round_runner


@dataclass(frozen=True)
class SearchResult:
    """What `search` found. Scores are errors on the validation rows: lower is better.

    Attributes
    ----------
    best_estimator : CompositeDenoisingAutoencoder
        The fitted model in the folder's best.safetensors.
    measure : str
        What the scores are: "probe_error" with labels, else "denoising_error".
    best_trial : int
        The winner's number, counted from 1.
    best_score, default_score : float
        The winner's score, and that of the default options. The paper's strategy has none for those.
    effort : float
        The share of their epochs at which those two were compared.
    retrained : bool
        Whether `best_estimator` was trained again on all rows.
    seconds : float
        The time used, with that of earlier runs in the folder.
    trials : list of dict
        The columns of trials.csv for each trial, and its `curve`. `pandas.DataFrame` takes it.
    """

    best_estimator: CompositeDenoisingAutoencoder
    measure: str
    best_trial: int
    best_score: float
    default_score: float | None
    effort: float
    retrained: bool
    seconds: float
    trials: list[dict[str, Any]] = field(repr=False)


def search(
    X: Data,
    y: Data = None,
    *,
    folder: str | os.PathLike[str],
    strategy: Literal["halving", "paper"] = "halving",
    budget: float | str | None = None,
    X_val: Data = None,
    y_val: Data = None,
    levels: Sequence[float] | None = None,
    rates: Sequence[float] | None = None,
    pair_levels: Sequence[float] | None = None,
    level_sets: Sequence[Sequence[float]] | None = None,
    scheduler: Any = None,
    workers: int | None = None,
    **parameters: Any,
) -> SearchResult:
    """Look for the parameters that validate best, and train a model with them.

    Parameters
    ----------
    X, y : rows or images, and optional labels
        With labels, trials are judged by the probe's error, and else by how well they denoise.
    folder : path
        Gets best.safetensors, trials.csv and report.html. The same call goes on from it after a kill.
    strategy : "halving" or "paper"
        "halving" fits the budget and drops poor trials early. "paper" is the paper's staged grid.
    budget : float or str, optional
        Seconds, or text such as "10m", for all the work. Ten minutes for "halving", and none for "paper".
    X_val, y_val : optional
        Rows to validate on, in place of holding some out.
    levels, rates, pair_levels, level_sets : optional
        The grids of the paper's strategy.
    scheduler : str or distributed.Client, optional
        Runs the trials on this Dask cluster.
    workers : int, optional
        Without a scheduler, runs this many trials at once on joblib's current backend.
    **parameters
        Those of `CompositeDenoisingAutoencoder`, fixed for all trials. `random_state` is 0 by default.
    """
    estimator = CompositeDenoisingAutoencoder(**{"random_state": 0, **parameters})
    job = _core.SearchJob(_core.Dataset(as_rows(X, estimator), label_texts(y)), folder, options_of(estimator))
    if X_val is not None:
        job.validation = _core.Dataset(rows_beside(X, X_val, estimator, "X_val"), label_texts(y_val))
    elif y_val is not None:
        raise _core.InputError("y_val needs the rows of X_val.")
    options = {
        "strategy": strategy,
        "budget": budget,
        "levels": levels,
        "rates": rates,
        "pair_levels": pair_levels,
    }
    for name, value in options.items():
        if value is not None:
            job.set_option(name, _as_flag(value))
    if level_sets is not None:
        job.set_option("level_sets", "/".join(map(_as_flag, level_sets)))

    context = context_of(estimator)
    if scheduler is None and workers is None:
        model, text = _core.search(job, context)
    else:
        threads = threads_of(estimator.n_jobs)
        with round_runner(job, scheduler, workers, threads, estimator.device) as run_round:
            model, text = _core.search(job, context, run_round)
    found = json.loads(text)
    del found["options"]
    return SearchResult(estimator.set_params(**parameters_of(model))._adopt(model), **found)


def _as_flag(value: Any) -> str:
    return ",".join(map(str, np.ravel(value)))
