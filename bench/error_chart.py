"""The chart of CIFAR-10's test error against training time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

PAPER = {"2000 features": 38.86, "4000 features": 37.53, "4000 features, fine-tuned": 35.06}


class Run(NamedTuple):
    seconds: float
    error: float  # In percent.


def draw(runs: Mapping[str, Sequence[Run]], path: Path) -> None:
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="Training time on two cores, in seconds", ylabel="CIFAR-10 test error, %"
    )
    for name, error in PAPER.items():
        axes.axhline(error, color="grey", linestyle="--", linewidth=0.8)
        label = f"the paper: {name}, {error}%"
        axes.text(
            1, error, label, transform=axes.get_yaxis_transform(), ha="right", va="bottom", color="dimgrey"
        )
    for name, seeds in runs.items():
        seconds, errors = zip(*seeds, strict=True)
        axes.scatter(seconds, errors, s=22)
        axes.annotate(name, (min(seconds), min(errors)), (0, -14), textcoords="offset points", ha="center")
    ticks = [10, 20, 50, 100, 200, 500]
    axes.set_xticks(ticks, map(str, ticks))
    axes.margins(y=0.12)
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "cda"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
