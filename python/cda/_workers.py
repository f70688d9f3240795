"""A search's trials on joblib's workers, which may be those of a Dask cluster."""

import contextlib
import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import joblib
import numpy as np

from cda import _core
from cda._trials import PackedJob, run_trial


def _backend(scheduler: Any, search: str, job: PackedJob) -> contextlib.AbstractContextManager[None]:
    if scheduler is None:
        return contextlib.nullcontext()
    try:
        from cda import _dask
    except ImportError as error:
        raise _core.InputError("a scheduler needs Dask: pip install 'composite-dae[dask]'.") from error
    return _dask.backend(scheduler, search, job)


@contextlib.contextmanager
def round_runner(
    job: _core.SearchJob, scheduler: Any, workers: int | None, threads: int, device: str
) -> Iterator[Callable[[_core.TrialRound], None]]:
    """Yield what `_core.search` needs to run its trials elsewhere."""
    search = uuid.uuid4().hex
    packed = np.frombuffer(job.serialize(), np.uint8)
    sent = packed if scheduler is None else None
    with (
        _backend(scheduler, search, packed),
        joblib.Parallel(
            workers or -1, batch_size=1, pre_dispatch="n_jobs", return_as="generator_unordered"
        ) as run,
    ):

        def run_round(trials: _core.TrialRound) -> None:
            # joblib asks for orders from a thread of its own, and none may be made once the round has ended.
            turn, ended = threading.Lock(), False

            def tasks() -> Iterator[Any]:
                for index in range(trials.count):
                    with turn:
                        if ended:
                            return
                        order = trials.order(index)
                    yield joblib.delayed(run_trial)(search, sent, order, threads, device)

            try:
                for report in run(tasks()):
                    with turn:
                        trials.take(report)
            finally:
                with turn:
                    ended = True

        yield run_round
