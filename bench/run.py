"""Measure cda beside PyTorch, in one run and in turns, and print the ratios as Markdown tables."""

import argparse
import importlib
import json
import multiprocessing
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import denoise
import workloads

COMMAND = Path(__file__).resolve().parent.parent / "build/cda"


def _call(module: str, function: str, *arguments: object) -> Any:
    return getattr(importlib.import_module(module), function)(*arguments)


class Side:
    """Calls a module's functions in a process of its own, so that the sides share no thread pool."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def __call__(self, function: str, *arguments: object) -> Any:
        return self._process.submit(_call, self._module, function, *arguments).result()


@dataclass
class Bench:
    ours: Side
    peer: Side
    repeats: int
    seconds: float


def spread(values: Sequence[float], style: str) -> str:
    return f"{statistics.median(values):{style}} ({min(values):{style}} to {max(values):{style}})"


def ratios(numerators: Iterable[float], denominators: Iterable[float]) -> str:
    return spread([a / b for a, b in zip(numerators, denominators, strict=True)], ".2f")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def step(bench: Bench) -> None:
    print_heading(
        f"`paper` training step, {workloads.INPUTS} inputs × {workloads.UNITS} units, in rows/s",
        *("Batch", "Precision", "cda", "PyTorch by hand", "PyTorch autograd", "× by hand", "× autograd"),
    )
    precisions = ["float32", "bf16"] if workloads.has_bf16() else ["float32"]
    sides = [(bench.ours, "step_rate"), (bench.peer, "step_rate"), (bench.peer, "autograd_step_rate")]
    for batch in (20, 256):
        for precision in precisions:
            turns = [
                [side(function, batch, precision, bench.seconds) for side, function in sides]
                for _ in range(bench.repeats)
            ]
            ours, by_hand, autograd = zip(*turns, strict=True)
            rates = [spread(side, ",.0f") for side in (ours, by_hand, autograd)]
            print_row(batch, precision, *rates, ratios(ours, by_hand), ratios(ours, autograd))


def probe_error(folder: Path) -> float:
    """The test error in percent, by `cda probe`, of the features that a side left in `folder`."""
    files: list[str | Path] = [folder / "train.npy", "--test", folder / "test.npy"]
    report = subprocess.run(
        [COMMAND, "probe", "raw", *files, "--label", "last", "--json"], capture_output=True, check=False
    )
    if report.returncode != 0:
        sys.exit(report.stderr.decode())
    return 100 * float(json.loads(report.stdout)["test_error"])


def fast(bench: Bench) -> None:
    if workloads.cifar_folder() is None:
        print("\nThe `fast` section needs cifar-10-batches-bin/ in the folder that CDA_DATA names.")
        return
    sides = {"cda": bench.ours, "PyTorch": bench.peer}
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    errors: dict[str, list[float]] = {name: [] for name in sides}
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(bench.repeats):
            for name, side in sides.items():
                seconds[name].append(side("fast_recipe", seed, Path(folder)))
                errors[name].append(probe_error(Path(folder)))
    print_heading(
        "`fast` preset on CIFAR-10, a seed for each turn",
        *("Side", "Training, s", "× cda's time", "Probe's test error, %", "Mean error, %"),
    )
    for name in sides:
        times = spread(seconds[name], ".1f"), ratios(seconds[name], seconds["cda"])
        print_row(name, *times, spread(errors[name], ".2f"), f"{statistics.mean(errors[name]):.2f}")


def quality(bench: Bench) -> None:
    for table in denoise.tables(COMMAND, bench.repeats):
        print_heading(table.title, *table.columns)
        for name, cells in table.rows.items():
            print_row(name, *cells)


SECTIONS: dict[str, Callable[[Bench], None]] = {"step": step, "fast": fast, "denoise": quality}


def processor() -> str:
    name = re.search(r"^model name\s*: (.*)$", workloads.cpu_info(), re.MULTILINE)
    return name[1] if name else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument("--repeats", type=int, default=3, help="turns for each side (default 3)")
    parser.add_argument("--seconds", type=float, default=3, help="length of a `step` turn (default 3)")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both sides (default all)")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no section is called {unknown.pop()}; choose from {', '.join(SECTIONS)}")

    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(args.threads)
    bench = Bench(Side("ours"), Side("peer"), args.repeats, args.seconds)
    print(
        f"{processor()}; threads: {args.threads}; {bench.ours('version')}, {bench.peer('version')}, ", end=""
    )
    print(f"Python {platform.python_version()}.")
    print(f"Each cell is the median (least to most) over turns, of which there were {args.repeats}.")
    for name in args.sections or SECTIONS:
        SECTIONS[name](bench)


if __name__ == "__main__":
    main()
