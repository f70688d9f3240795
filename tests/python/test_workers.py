"""Searches on joblib's workers, and on a real Dask cluster on loopback."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy import sparse

import cda

COMMAND = Path(__file__).parents[2] / "build/cda"
GRID = {
    "strategy": "paper",
    "levels": (0.3, 0.2, 0.1),
    "rates": (0.02,),
    "units": 12,
    "epochs": 2,
    "n_jobs": 1,
}
RANDOM = np.random.default_rng(0)
LABELS = np.arange(150) % 3
PICTURES = RANDOM.integers(0, 100, (150, 5, 5), dtype=np.uint8) + (20 * LABELS[:, None, None]).astype(
    np.uint8
)
TABLE = pd.DataFrame({"size": RANDOM.normal(size=150), "kind": RANDOM.choice(["a", "b", "c"], 150)})
COUNTS = sparse.csr_matrix(RANDOM.poisson(0.4, (150, 30)))
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local:
        yield local


def assert_same(tmp_path, X, y, elsewhere, **options):
    here = cda.search(X, y, folder=tmp_path / "here", **options)
    there = cda.search(X, y, folder=tmp_path / "there", **options | elsewhere)
    assert len(here.trials) > 3
    assert [trial | {"seconds": 0} for trial in there.trials] == [
        trial | {"seconds": 0} for trial in here.trials
    ]
    assert (tmp_path / "there/best.safetensors").read_bytes() == (
        tmp_path / "here/best.safetensors"
    ).read_bytes()


def test_dask_gives_the_local_results_for_pictures_a_table_and_counts(tmp_path, cluster):
    there = {"scheduler": cluster.scheduler_address}
    assert_same(tmp_path / "pictures", PICTURES, LABELS, there, **GRID)
    assert_same(
        tmp_path / "table", TABLE, None, there, **GRID, preset="table", X_val=TABLE[["kind", "size"]][:40]
    )
    assert_same(tmp_path / "counts", COUNTS, LABELS, there, **GRID, preset="counts")


def test_joblib_gives_them_too(tmp_path):
    assert_same(tmp_path, PICTURES, LABELS, {"workers": 2}, **GRID)


def test_a_lost_worker_costs_only_its_trial(tmp_path, cluster):
    options = GRID | {"epochs": 300}
    with Client(cluster) as client:

        def kill_a_busy_worker():
            while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
                time.sleep(0.005)
            os.kill(client.run(os.getpid, workers=busy[:1])[busy[0]], 9)

        before = len(cluster.scheduler.get_events("all"))
        killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
        killer.start()
        assert_same(tmp_path, PICTURES, LABELS, {"scheduler": client}, **options)
        killer.join()
        actions = [event["action"] for _, event in cluster.scheduler.get_events("all")[before:]]
        client.wait_for_workers(2)
        assert not any(client.run(lambda: list(cda._trials.kept_jobs)).values())
    assert actions.count("remove-worker") == 1


def test_a_cluster_without_workers_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("cda._dask.PATIENCE_SECONDS", 1)
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as empty,
        pytest.raises(cda.InputError, match="has no workers"),
    ):
        cda.search(PICTURES, folder=tmp_path, scheduler=empty.scheduler_address, **GRID)


def test_workers_keep_to_the_budget(tmp_path, cluster):
    with pytest.raises(cda.InputError, match="budget of 1 s ran out"):
        cda.search(
            PICTURES,
            folder=tmp_path,
            budget=1,
            scheduler=cluster.scheduler_address,
            **GRID | {"epochs": 10**6},
        )


def command(tmp_path, *words):
    np.save(tmp_path / "rows.npy", PICTURES)
    line = "search rows.npy --strategy paper --levels 0.3,0.1 --rates 0.02 --units 8 --epochs 2 --threads 1"
    environment = os.environ | {"CDA_PYTHON": sys.executable}
    return subprocess.run(
        [COMMAND, *line.split(), "--json", *words],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )


def test_the_command_takes_a_scheduler(tmp_path, cluster):
    here = command(tmp_path, "-o", "here")
    there = command(tmp_path, "-o", "there", "--scheduler", cluster.scheduler_address)
    assert there.returncode == 0, there.stderr
    assert json.loads(there.stdout)["best_score"] == json.loads(here.stdout)["best_score"]
    assert (tmp_path / "there/best.safetensors").read_bytes() == (
        tmp_path / "here/best.safetensors"
    ).read_bytes()


def test_a_stopped_command_frees_the_workers(tmp_path, cluster):
    np.save(tmp_path / "rows.npy", PICTURES)
    line = "search rows.npy -o out --strategy paper --units 24 --epochs 1000000 --scheduler "
    line += cluster.scheduler_address
    environment = os.environ | {"CDA_PYTHON": sys.executable}
    with Client(cluster) as client:

        def running():
            return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

        with subprocess.Popen([COMMAND, *line.split()], cwd=tmp_path, env=environment) as process:
            while not running():
                assert process.poll() is None
            process.terminate()
        assert process.returncode == 130
        assert client.gather(
            [client.submit(abs, -1, workers=[name], pure=False) for name in client.nthreads()],
        ) == [1, 1]


def test_a_bad_address_is_named(tmp_path):
    result = command(tmp_path, "-o", "there", "--scheduler", "nonsense://127.0.0.1")
    assert result.returncode == 2
    assert "no Dask scheduler answers at 'nonsense://127.0.0.1'" in result.stderr
