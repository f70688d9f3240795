"""The presets' test errors, and what each ingredient of `best` earns on validation rows."""

import statistics
import tempfile
from pathlib import Path
from typing import Any

import error_chart
import workloads
from error_chart import Run
from harness import COMMAND, Bench, command, mean_and_deviation, print_heading, print_row, spread

SETS = {"cifar10": "CIFAR-10", "fashion-mnist": "Fashion-MNIST"}
CHART = COMMAND.parent / "error-against-time.svg"

ABLATIONS: dict[str, dict[str, Any]] = {
    "none": {},
    "the cascade in layer 1": {"layers": [{"schedule": "cascade"}, {}]},
    "two levels in layer 2": {"layers": [{}, {"noise": (0.7, 0.3)}]},
    "random weights in both layers": {"epochs": 0},
    "random weights in layer 2": {"layers": [{}, {"epochs": 0}]},
    "no layer 2": {"preset": "fast", "components": 512},
    "one layer of all 6000 units": {"preset": "fast", "components": 512, "units": 6000},
    "no layer 2, and pixels for principal components": {"preset": "fast", "components": 0},
    "no relay": {"relay": 0},
    "rectifiers, which hand up no log magnitudes": {"activation": "rectifier"},
    "contrast left as it is": {"even_contrast": False},
}


def runs_of(data: str, preset: str, seed: int, folder: Path) -> tuple[Run, Run]:
    """Train once, and return the probe's result and the fine-tuned one."""
    model, test = folder / "model", ["--test", f"{data}:test", "--seed", seed]
    seconds = command("train", f"{data}:train", "--preset", preset, "--seed", seed, "-o", model)["seconds"]
    probe = command("probe", model, f"{data}:train", *test)
    tuned = command("finetune", model, f"{data}:train", *test, "--validation", 0, "-o", folder / "classifier")
    return Run(seconds, 100 * probe["test_error"]), Run(seconds + tuned["seconds"], 100 * tuned["test_error"])


def test_errors(bench: Bench) -> None:
    if not workloads.has_cifar("error"):
        return
    print_heading(
        "Test errors, a seed for each turn", "Set", "Preset", "Classifier", "Training, s", "Error, %"
    )
    charted = {}
    for data, title in SETS.items():
        for preset in ("fast", "best"):
            with tempfile.TemporaryDirectory() as folder:
                turns = [runs_of(data, preset, seed, Path(folder)) for seed in range(bench.repeats)]
            for classifier, runs in zip(("probe", "fine-tuned"), zip(*turns, strict=True), strict=True):
                seconds, errors = zip(*runs, strict=True)
                print_row(
                    title, f"`{preset}`", classifier, spread(seconds, ".0f"), mean_and_deviation(errors)
                )
                if data == "cifar10":
                    charted[f"{preset}, {classifier}"] = runs
    error_chart.draw(charted, CHART)
    print(f"\nThe chart is {CHART}.")


def few_labels(bench: Bench) -> None:
    print_heading("Fashion-MNIST with 100 labels, and the rest unlabelled", "Classifier", "Test error, %")
    turns = [bench.ours("few_label_errors", seed) for seed in range(bench.repeats)]
    for name, errors in zip(("the probe", "`finetune`"), zip(*turns, strict=True), strict=True):
        print_row(name, mean_and_deviation([100 * error for error in errors]))


def ablation(bench: Bench) -> None:
    if not workloads.has_cifar("ablation"):
        return
    print_heading("`best` on CIFAR-10's validation rows", "Change", "Probe's error, %", "Against none")
    means = []
    for change, options in ABLATIONS.items():
        errors = [100 * bench.ours("validation_error", options, seed) for seed in range(bench.repeats)]
        means.append(statistics.mean(errors))
        print_row(change, mean_and_deviation(errors), f"{means[-1] - means[0]:+.2f}" if options else "")
