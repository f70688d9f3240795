"""The sections on speed."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import probe_peers
import workloads
from harness import (
    COMMAND,
    Bench,
    Side,
    command,
    mean_and_deviation,
    print_heading,
    print_row,
    ratios,
    spread,
)

OPERATIONS_IN_A_PRODUCT = 2 * workloads.INPUTS * workloads.UNITS  # For each row. A step has five.


def step(bench: Bench) -> None:
    print_heading(
        f"`paper` training step, {workloads.INPUTS} inputs × {workloads.UNITS} units, in rows/s",
        *(
            "Batch",
            "Precision",
            "cda",
            "PyTorch by hand",
            "PyTorch autograd",
            "× by hand",
            "× autograd",
            "Of peak",
        ),
    )
    sides = [(bench.ours, "step_rate"), (bench.peer, "step_rate"), (bench.peer, "autograd_step_rate")]
    for precision in ["float32", "bf16"] if workloads.has_bf16() else ["float32"]:
        for batch in (20, 256):
            turns = [
                [
                    *(side(function, batch, precision, bench.seconds) for side, function in sides),
                    bench.peer("peak_rate", precision),
                ]
                for _ in range(bench.repeats)
            ]
            ours, by_hand, autograd, peaks = zip(*turns, strict=True)
            rates = [spread(side, ",.0f") for side in (ours, by_hand, autograd)]
            share = 5 * OPERATIONS_IN_A_PRODUCT * statistics.median(ours) / max(peaks)
            print_row(batch, precision, *rates, ratios(ours, by_hand), ratios(ours, autograd), f"{share:.0%}")


def deep(bench: Bench) -> None:
    def turn() -> tuple[float, dict[str, float]]:
        ours = float(subprocess.check_output([COMMAND.with_name("deep_step"), str(bench.seconds)]))
        return ours, bench.peer("deep_rates", bench.seconds)

    ours, peers = zip(*(turn() for _ in range(bench.repeats)), strict=True)
    print_heading("A deep step, in rows/s", "cda", *(f"PyTorch {way}" for way in peers[0]), "× the fastest")
    rates = [spread([peer[way] for peer in peers], ",.0f") for way in peers[0]]
    print_row(spread(ours, ",.0f"), *rates, ratios(ours, [max(peer.values()) for peer in peers]))


def threads(bench: Bench) -> None:
    print_heading("The same step at batch 256 in float32, in rows/s", "One thread", "Two threads", "Ratio")
    turns = [
        [bench.ours("step_rate", 256, "float32", bench.seconds, count) for count in (1, 2)]
        for _ in range(bench.repeats)
    ]
    one, two = zip(*turns, strict=True)
    print_row(spread(one, ",.0f"), spread(two, ",.0f"), ratios(two, one))


def together(bench: Bench) -> None:
    def seconds(runs: int, flags: str, rows: Path) -> float:
        start = time.perf_counter()
        line = [str(COMMAND), "train", str(rows), *flags.split(), "--quiet", "--output", os.devnull]
        for run in [subprocess.Popen(line, stdout=subprocess.DEVNULL) for _ in range(runs)]:
            run.wait()
        return time.perf_counter() - start

    print_heading("Two runs at once, each with every thread, in seconds", "Flags", "One", "Two", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        np.save(rows := Path(folder, "rows.npy"), workloads.random_images()[:, :784])
        for flags in ("--preset paper --units 200 --epochs 2", "--preset fast --epochs 3"):
            turns = [[seconds(runs, flags, rows) for runs in (1, 2)] for _ in range(bench.repeats)]
            one, two = zip(*turns, strict=True)
            print_row(f"`{flags}`", spread(one, ".2f"), spread(two, ".2f"), ratios(two, one))


def encode(bench: Bench) -> None:
    print_heading(
        f"Encoding {workloads.ENCODED_ROWS:,} rows, in seconds", "cda", "PyTorch", "Ratio", "Of peak"
    )

    def seconds(side: Side) -> float:
        # In a virtual machine, a run that gets fresh pages for its output takes a third longer.
        return min(float(side("encode_seconds")) for _ in range(3))

    turns = [
        [seconds(bench.ours), seconds(bench.peer), bench.peer("peak_rate", "float32")]
        for _ in range(bench.repeats)
    ]
    ours, peer, peaks = zip(*turns, strict=True)
    share = workloads.ENCODED_ROWS * OPERATIONS_IN_A_PRODUCT / statistics.median(ours) / max(peaks)
    print_row(spread(ours, ".2f"), spread(peer, ".2f"), ratios(peer, ours), f"{share:.0%}")


def fast(bench: Bench) -> None:
    if not workloads.has_cifar("fast"):
        return
    sides = {"cda": bench.ours, "PyTorch": bench.peer}
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    errors: dict[str, list[float]] = {name: [] for name in sides}
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.npy"), "--test", Path(folder, "test.npy")
        for seed in range(bench.repeats):
            for name, side in sides.items():
                seconds[name].append(side("fast_recipe", seed, Path(folder)))
                errors[name].append(100 * command("probe", "raw", *files, "--label", "last")["test_error"])
    print_heading(
        "`fast` preset on CIFAR-10, a seed for each turn",
        "Side",
        "File to model, s",
        "× cda's time",
        "Probe's test error, %",
    )
    for name in sides:
        print_row(
            name,
            spread(seconds[name], ".1f"),
            ratios(seconds[name], seconds["cda"]),
            mean_and_deviation(errors[name]),
        )


def probe(bench: Bench) -> None:
    if not workloads.has_cifar("probe"):
        return
    peer = Side("probe_peers")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench.ours("fast_recipe", 0, folder)
        objective = bench.ours("probe_seconds", folder)[1]
        solver, tolerance = quickest_setting(peer, folder, objective)
        turns = [
            [*bench.ours("probe_seconds", folder), *peer("sklearn_seconds", folder, solver, tolerance)]
            for _ in range(bench.repeats)
        ]
        ours, _, theirs, their_objectives = zip(*turns, strict=True)
        limit = 2 * max(theirs)
        liblinear = probe_peers.liblinear_seconds(folder, limit)
    print_heading(
        "The probe on 50,000 × 2000 features of CIFAR-10", "Side", "Seconds", "× cda's time", "Objective"
    )
    print_row("cda", spread(ours, ".2f"), 1, f"{objective:.5f}")
    print_row(
        f"scikit-learn, {solver} to {tolerance:g}",
        spread(theirs, ".2f"),
        ratios(theirs, ours),
        f"{their_objectives[0]:.5f}",
    )
    print_row(
        "LIBLINEAR, one run",
        f"stopped after {limit:.0f}" if liblinear is None else f"{liblinear:.0f}",
        "",
        "",
    )


def quickest_setting(peer: Side, folder: Path, objective: float) -> tuple[str, float]:
    """The quicker solver, at the loosest tolerance at which it comes within 0.001% of `objective`."""
    results = []
    for solver in ("lbfgs", "newton-cg"):
        for tolerance in (3e-4, 1e-4, 1e-5):
            seconds, reached = peer("sklearn_seconds", folder, solver, tolerance)
            if reached <= objective * (1 + 1e-5):
                break
        results.append((seconds, solver, tolerance))
    return min(results)[1:]
