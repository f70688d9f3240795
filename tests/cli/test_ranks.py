"""One model under mpirun, with real processes on this machine."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from scipy import sparse

BUILD = Path(__file__).parents[2] / "build"
pytestmark = pytest.mark.skipif(
    not (shutil.which("mpirun") and (BUILD / "libcda_mpi.so").exists()), reason="the build found no MPI"
)
# Shared memory and loopback alone carry the messages.
MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader "
    "--mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"
)


def start(ranks, line):
    words = [*MPIRUN.split(), "-n", str(ranks), BUILD / "cda", *line.split(), "--json"]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def run(ranks, line):
    with start(ranks, line) as job:
        stdout, stderr = job.communicate(timeout=120)
    assert job.returncode == 0, stderr
    return json.loads(stdout)


def assert_close(a, b, tolerance=1e-4):
    ours, theirs = load_file(a), load_file(b)
    for name, tensor in theirs.items():
        np.testing.assert_allclose(ours[name], tensor, rtol=0, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("ranks", [2, 3])
def test_a_hundred_paper_steps_match_one_process(cda, ranks):
    np.save("rows.npy", np.random.default_rng(0).integers(256, size=(199, 8, 8), dtype=np.uint8))
    line = "train rows.npy --preset paper --noise 0.3,0.1 --units 30,50 --epochs 5,5"
    alone, together = cda.json(f"{line} -o alone"), run(ranks, f"{line} -o together")
    assert (together["ranks"], together["steps"], alone["ranks"]) == (ranks, 100, 1)
    assert together["loss"] == pytest.approx(alone["loss"], rel=1e-5)
    assert_close("together", "alone", 1e-5)


@pytest.mark.parametrize(
    "line",
    [
        "images.npy --preset fast --units 60 --components 16 --batch-size 100 --layers 2",
        "images.npy --preset paper --units 8 --batch-size 5 --optimizer momentum --no-tied --validation 0.2",
        "table.csv --units 10 --corruption swap --no-detector",
        "table.csv --units 10 --members 2",
        "counts.npz --units 10",
    ],
)
def test_other_networks_and_rows_match_too(cda, images, line):
    random = np.random.default_rng(0)
    pd.DataFrame({"size": random.normal(size=90), "kind": random.choice(["a", "b"], 90)}).to_csv(
        "table.csv", index=False
    )
    sparse.save_npz("counts.npz", sparse.csr_matrix(random.poisson(0.3, (70, 40))))
    cda(f"train {line} --epochs 2 -o alone")
    run(3, f"train {line} --epochs 2 -o together")
    assert_close("together", "alone", 1e-3)


@pytest.mark.parametrize("recipe", ["--preset fast", "--preset table --loss squared --no-detector"])
def test_deep_members_match_too(cda, recipe):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(99, 10)))
    deep = "--depth 3 --members 2 --dropout 0.2 --weight-decay 0.1 --average 5"
    line = f"train rows.npy {recipe} {deep} --units 16 --epochs 5"
    alone, together = cda.json(f"{line} -o alone"), run(2, f"{line} -o together")
    assert (together["ranks"], together["loss"]) == (2, pytest.approx(alone["loss"], rel=1e-5))
    assert_close("together", "alone")


def bytes_read_by_ranks(line, *, shared):
    """Each rank runs in a shell that then says what it read. Unless `shared`, rank 1 cannot open the rows."""
    hide = "" if shared else "test $OMPI_COMM_WORLD_RANK = 0 || exec 3<&-; "
    tell = "grep rchar /proc/$$/io > read-$OMPI_COMM_WORLD_RANK"
    script = f"exec 3<rows.npy; {hide}{BUILD / 'cda'} {line} -q >&2 && {tell}"
    subprocess.run([*MPIRUN.split(), "-n", "2", "sh", "-c", script], check=True, timeout=120)
    return [int(Path(f"read-{rank}").read_text().split()[1]) for rank in range(2)]


@pytest.mark.parametrize("shared", [True, False])
def test_a_rank_reads_its_own_rows_or_is_sent_them(cda, shared):
    rows = np.random.default_rng(0).normal(size=(16_500, 256)) * np.geomspace(1, 100, 256)
    rows[7, 3] = 1e6
    np.save("rows.npy", rows)
    Path("own.npy").symlink_to("/proc/self/fd/3")
    options = "--preset fast --components 8 --units 8 --epochs 1 --batch-size 2000"
    read = bytes_read_by_ranks(f"train own.npy {options} -o together", shared=shared)[1]
    # Its half is read twice: to be checked, and to be whitened.
    assert read / rows.nbytes == pytest.approx(1 if shared else 0, abs=0.15)
    cda(f"train rows.npy {options} -o alone")
    assert_close("together", "alone", 1e-3)


def test_finetuning_matches(cda, model):
    line = "finetune model images.npy --labels labels.npy --method modern --epochs 2"
    cda(f"{line} -o alone")
    run(2, f"{line} -o together")
    assert_close("together", "alone", 1e-3)


def test_a_killed_rank_ends_the_job_and_other_ranks_resume_it(cda, images):
    line = "train images.npy --preset paper --noise 0.2 --units 20 --epochs 40 --learning-rate 0.005"
    with start(2, f"{line} -o resumed --checkpoint-every 0") as job:
        while not Path("resumed.checkpoint").exists():
            assert job.poll() is None
        children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        os.kill(int(children[-1]), signal.SIGKILL)
        job.communicate(timeout=60)
    assert job.returncode != 0
    assert run(3, f"{line} -o resumed --resume")["resumed_from_step"] > 0
    cda(f"{line} -o whole")
    assert_close("resumed", "whole")


def test_bad_input_ends_every_rank_with_one_message(cda):
    with start(2, "train missing.npy -o model") as job:
        stderr = job.communicate(timeout=60)[1]
    assert job.returncode == 2
    assert stderr.count("missing.npy") == 1
