"""A search's rows on the workers of a Dask cluster."""

import contextlib
from collections.abc import Iterator
from typing import Any

import joblib
from distributed import Client, WorkerPlugin
from distributed.comm import resolve_address

from cda import _core, _trials

PATIENCE_SECONDS = 10


class KeptJob(WorkerPlugin):
    """Dask gives a plugin to every worker, late ones too. Scattered data could die with its one holder."""

    def __init__(self, search: str, job: _trials.PackedJob) -> None:
        self.name = search
        self.job = job

    def setup(self, worker: Any) -> None:
        _trials.kept_jobs[self.name] = self.job

    def teardown(self, worker: Any) -> None:
        _trials.forget(self.name)


@contextlib.contextmanager
def backend(scheduler: Any, search: str, job: _trials.PackedJob) -> Iterator[None]:
    """Make the cluster joblib's backend, with `job` on each of its workers."""
    with contextlib.ExitStack() as stack:
        client: Any = scheduler
        if not isinstance(scheduler, Client):
            try:
                resolve_address(scheduler)  # The client would wait out its timeout on a misspelt one.
                client = stack.enter_context(
                    Client(scheduler, timeout=PATIENCE_SECONDS, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise _core.InputError(f"no Dask scheduler answers at '{scheduler}': {error}") from error
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise _core.InputError("the Dask cluster has no workers. Start some, and try again.") from error
        plugin = KeptJob(search, job)
        client.register_plugin(plugin)
        stack.callback(client.unregister_worker_plugin, search)
        plugin.setup(None)  # joblib runs the trials here if the cluster has only one thread.
        stack.callback(plugin.teardown, None)
        stack.enter_context(joblib.parallel_config("dask", client=client))
        yield
