"""Measure anomaly scores beside their peers, and print Markdown tables.

Each .npz file of the folder has rows `X` and labels `y`, in which 1 marks an anomaly, as ADBench's do.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

import cda
from harness import print_heading, print_row

Array = NDArray[Any]
# Takes training rows, test rows and a seed. Higher scores are more unusual.
Method = Callable[[Array, Array, int], Any]


def ours(training: Array, test: Array, seed: int) -> Any:
    return -cda.CDAOutlierDetector(random_state=seed).fit(training).score_samples(test)


def isolation_forest(training: Array, test: Array, seed: int) -> Any:
    return -IsolationForest(random_state=seed).fit(training).score_samples(test)


def neighbours(training: Array, test: Array, seed: int) -> Any:
    """The mean distance to the five nearest, in standard deviations."""
    scaler = StandardScaler().fit(training)
    index = NearestNeighbors(n_neighbors=5).fit(scaler.transform(training))
    return index.kneighbors(scaler.transform(test))[0].mean(axis=1)


def pyod_autoencoder(training: Array, test: Array, seed: int) -> Any:
    from pyod.models.auto_encoder import AutoEncoder

    return AutoEncoder(random_state=seed, verbose=0).fit(training).decision_function(test)


def split(labels: Array, seed: int, *, filtered: bool) -> tuple[Array, Array]:
    """Training takes half of the normal rows if `filtered`, and else all rows, as the test does."""
    rows = np.arange(len(labels))
    if not filtered:
        return rows, rows
    normal = np.random.default_rng(seed).permutation(rows[labels == 0])
    return normal[: len(normal) // 2], np.setdiff1d(rows, normal[: len(normal) // 2])


def auroc(method: Method, data: Any, seed: int, *, filtered: bool) -> float:
    training, test = split(data["y"], seed, filtered=filtered)
    return float(roc_auc_score(data["y"][test], method(data["X"][training], data["X"][test], seed)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--pyod-seeds", type=int, default=1, help="PyOD's autoencoder is slow; 0 skips it")
    arguments = parser.parse_args()
    sets = {path.stem: dict(np.load(path)) for path in sorted(arguments.folder.glob("*.npz"))}
    if not sets or arguments.seeds < 1:
        parser.error("give a folder that holds .npz files, and at least one seed")
    seeds = range(arguments.seeds)
    sides: dict[str, tuple[Method, range]] = {
        "cda": (ours, seeds),
        "Isolation forest": (isolation_forest, seeds),
        "5 nearest neighbours": (neighbours, seeds),
    }
    if arguments.pyod_seeds > 0:
        sides["PyOD's autoencoder"] = (pyod_autoencoder, range(arguments.pyod_seeds))

    for title, filtered in [("half of the normal rows", True), ("the very rows that are scored", False)]:
        print_heading(f"AUROC, trained on {title}", "Set", *sides)
        table = []
        for name, data in sets.items():
            row = [
                np.mean([auroc(method, data, seed, filtered=filtered) for seed in its_seeds])
                for method, its_seeds in sides.values()
            ]
            table.append(row)
            print_row(name, *(f"{value:.3f}" for value in row))
        print_row("mean", *(f"{value:.3f}" for value in np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
