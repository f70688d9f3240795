"""How time and memory grow with the rows, and with the columns of sparse counts."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

from harness import COMMAND, Bench, print_heading, print_row, ratios, spread

NON_ZEROS_IN_A_ROW = 100
SPARSE_ROWS = 2000
UNITS = 64


def cost(*words: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command. GNU time keeps this process's own memory out of it."""
    line = ["time", "--format=%M", str(COMMAND), *map(str, words), "--quiet"]
    start = time.perf_counter()
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, int(result.stderr) / 1024


def growing_rows(folder: Path, repeats: int) -> None:
    counts = (50_000, 500_000)
    for count in counts:
        np.save(folder / f"{count}.npy", np.random.default_rng(0).random((count, 400), np.float32))

    def epoch_and_memory(count: int) -> tuple[float, float]:
        line = [
            "train",
            folder / f"{count}.npy",
            "-o",
            os.devnull,
            "--preset",
            "paper",
            "--noise",
            0.2,
            "--units",
            128,
        ]
        idle, _ = cost(*line, "--batch-size", 256, "--epochs", 0)
        seconds, megabytes = cost(*line, "--batch-size", 256, "--epochs", 4)
        return (seconds - idle) / 4, megabytes

    turns = [[value for count in counts for value in epoch_and_memory(count)] for _ in range(repeats)]
    few, few_megabytes, many, many_megabytes = zip(*turns, strict=True)
    print_heading(
        "A streamed `.npy` file of 400 columns", "Rows", "File, MB", "Epoch, s", "Ratio", "Peak memory, MB"
    )
    print_row(f"{counts[0]:,}", 80, spread(few, ".2f"), 1, f"{max(few_megabytes):.0f}")
    print_row(f"{counts[1]:,}", 800, spread(many, ".2f"), ratios(many, few), f"{max(many_megabytes):.0f}")


def growing_columns(folder: Path) -> None:
    title = f"{SPARSE_ROWS} rows of {NON_ZEROS_IN_A_ROW} counts, {UNITS} units"
    print_heading(title, "Columns", "A dense copy, MB", "Units × columns as float32, MB", "Peak memory, MB")
    for columns in (20_000, 200_000):
        counts = sparse.random_array(
            (SPARSE_ROWS, columns), density=NON_ZEROS_IN_A_ROW / columns, rng=0
        ).ceil()
        sparse.save_npz(folder / "counts.npz", counts.tocsr())
        _, megabytes = cost("train", folder / "counts.npz", "-o", os.devnull, "--units", UNITS, "--epochs", 1)
        print_row(
            f"{columns:,}",
            *(f"{4e-6 * rows * columns:.0f}" for rows in (SPARSE_ROWS, UNITS)),
            f"{megabytes:.0f}",
        )


def tables(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        growing_rows(Path(folder), bench.repeats)
        growing_columns(Path(folder))
