"""A worker's side of a search."""

import tempfile

import numpy as np
from numpy.typing import NDArray

from cda import _core

PackedJob = NDArray[np.uint8]

kept_jobs: dict[str, PackedJob] = {}  # Those of the searches that are running on this Dask worker.
_latest: dict[str, _core.TrialWorker] = {}  # One search at most, so that its rows are unpacked once.


def run_trial(search: str, job: PackedJob | None, order: bytes, threads: int, device: str) -> bytes:
    """Without a `job`, it takes the kept one, and stops once that is forgotten."""
    context = _core.Context(threads, _core.Device[device])
    if job is None:
        job = kept_jobs[search]
        context.cancel_when(lambda: search not in kept_jobs)
    if (worker := _latest.get(search)) is None:
        _latest.clear()
        worker = _latest[search] = _core.TrialWorker(_core.SearchJob.deserialize(job), context)
    with tempfile.TemporaryDirectory(prefix="cda-") as scratch:
        return worker.run(order, scratch, context)


def forget(search: str) -> None:
    kept_jobs.pop(search, None)
    _latest.pop(search, None)
