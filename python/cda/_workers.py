"""A search's trials on joblib's workers, which may be those of a Dask cluster."""

import contextlib
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from cda import _core

_latest: dict[
    str, _core.TrialWorker
] = {}  # In a worker: its latest search, so that it unpacks the rows once.


def _run_trial(search: str, job: NDArray[np.uint8], order: bytes, threads: int, device: str) -> bytes:
    context = _core.Context(threads, _core.Device[device])
    if (worker := _latest.get(search)) is None:
        _latest.clear()
        worker = _latest[search] = _core.TrialWorker(_core.SearchJob.deserialize(job), context)
    with tempfile.TemporaryDirectory(prefix="cda-") as scratch:
        return worker.run(order, scratch, context)


@contextlib.contextmanager
def _dask_backend(scheduler: Any, job: NDArray[np.uint8]) -> Iterator[None]:
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError as error:
        raise _core.InputError("a scheduler needs Dask: pip install 'composite-dae[dask]'.") from error
    with contextlib.ExitStack() as stack:
        if not isinstance(scheduler, Client):
            try:
                resolve_address(scheduler)  # The client would wait out its timeout on a misspelt one.
                scheduler = stack.enter_context(Client(scheduler, timeout=10, set_as_default=False))
            except (OSError, ValueError) as error:
                raise _core.InputError(f"no Dask scheduler answers at '{scheduler}': {error}") from error
        # Every worker gets the rows now, and one that joins later takes them from the others.
        stack.enter_context(joblib.parallel_config("dask", client=scheduler, scatter=[job]))
        yield


@contextlib.contextmanager
def round_runner(
    job: _core.SearchJob, scheduler: Any, workers: int | None, threads: int, device: str
) -> Iterator[Callable[[_core.TrialRound], None]]:
    """Yield what `_core.search` needs to run its trials elsewhere."""
    search = uuid.uuid4().hex
    packed = np.frombuffer(job.serialize(), np.uint8)
    backend = contextlib.nullcontext() if scheduler is None else _dask_backend(scheduler, packed)
    with (
        backend,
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
                    yield joblib.delayed(_run_trial)(search, packed, order, threads, device)

            try:
                for report in run(tasks()):
                    with turn:
                        trials.take(report)
            finally:
                with turn:
                    ended = True

        yield run_round
