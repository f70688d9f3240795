"""Two MPI ranks against one process, each with one thread."""

import json
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import workloads
from harness import COMMAND, Bench, print_heading, print_row, ratios, spread

BATCH = 1024
EPOCHS = 3


def rows_a_second(ranks: int, folder: Path) -> float:
    """The time of a run with no epochs is taken off, as set-up. Dealing the rows is not."""

    def seconds(epochs: int) -> float:
        line = (
            f"mpirun --allow-run-as-root -n {ranks} {shlex.quote(str(COMMAND))} "
            "train rows.npy -o model --threads 1 "
            f"--noise {workloads.NOISE} --units {workloads.UNITS} --batch-size {BATCH} --epochs {epochs} "
            "--preset paper --device cpu --json --quiet"
        )
        return float(json.loads(subprocess.check_output(shlex.split(line), cwd=folder))["seconds"])

    return EPOCHS * workloads.ROWS / (seconds(EPOCHS) - seconds(0))


def table(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as name:
        np.save(Path(name, "rows.npy"), workloads.random_images())
        turns = [[rows_a_second(ranks, Path(name)) for ranks in (1, 2)] for _ in range(bench.repeats)]
    one, two = zip(*turns, strict=True)
    print_heading(f"The `paper` step at batch {BATCH}, in rows/s", "One rank", "Two ranks", "Ratio")
    print_row(spread(one, ",.0f"), spread(two, ",.0f"), ratios(two, one))
