"""What the benchmarks share: a process for each side, the command, and Markdown tables."""

import importlib
import json
import multiprocessing
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


def command(*words: object) -> Any:
    """Run `cda`, and return its JSON."""
    line = [str(word) for word in (COMMAND, *words, "--json", "--quiet")]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return json.loads(result.stdout)


def mean_and_deviation(values: Sequence[float]) -> str:
    return f"{statistics.mean(values):.2f}" + (
        f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
    )
