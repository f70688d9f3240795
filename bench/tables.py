"""Fills, samples and predictions of tables beside their peers, as Markdown tables.

The folder holds tidy tables as NAME.csv.gz, with shuffled rows and the label last.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import ensemble
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import NearestNeighbors

import cda
from harness import print_heading, print_row

Frame = Any
HIDDEN_SHARE = 0.2
FEW_ROWS = 3000
# What the default's range of noise levels is held against.
VARIANTS: dict[str, dict[str, Any]] = {
    "levels in a range": {},
    **{f"one level, {level}": {"noise": level} for level in (0.1, 0.25, 0.5)},
    "blocks at 0.5 and 0.2": {"noise": (0.5, 0.2), "schedule": "joint"},
}


def is_category(column: Frame) -> bool:
    return bool(column.dtype == "category")


def read(path: Path) -> Frame:
    table = pd.read_csv(path)
    return table.astype(
        {name: float if kind.kind in "iuf" else "category" for name, kind in table.dtypes.items()}
    )


def ours(table: Frame, **options: Any) -> Any:
    return cda.CompositeDenoisingAutoencoder(random_state=0, **options).fit(table)


def our_fills(table: Frame, **options: Any) -> Frame:
    return ours(table, **options).impute(table, columns=list(table))


def plain_fills(table: Frame) -> Frame:
    return table.apply(lambda own: own.fillna(own.mode()[0] if is_category(own) else own.mean()))


def miss_forest(table: Frame) -> Frame:
    """Three rounds of a random forest for each column (Stekhoven and Bühlmann, 2012)."""
    filled = plain_fills(table)
    for name in 3 * list(table):
        gaps = table[name].isna()
        rest = filled.drop(columns=name).apply(lambda own: own.cat.codes if is_category(own) else own)
        kind = ensemble.RandomForestClassifier if is_category(table[name]) else ensemble.RandomForestRegressor
        forest = kind(max_features="sqrt", n_jobs=-1, random_state=0).fit(rest[~gaps], table[name][~gaps])
        filled.loc[gaps, name] = forest.predict(rest[gaps])
    return filled


def fill_error(fill: Callable[[Frame], Frame], table: Frame) -> list[float]:
    """The columns' summed errors, as a share of those of means and modes."""
    hidden = table.notna() & (np.random.default_rng(0).random(table.shape) < HIDDEN_SHARE)

    def error(filled: Frame, name: str) -> Any:
        guess, truth = filled[name][hidden[name]], table[name][hidden[name]]
        if is_category(truth):
            return np.mean(guess.astype(str) != truth.astype(str))
        return np.sqrt(np.mean((guess - truth) ** 2)) / table[name].std()

    own, plain = fill(table.mask(hidden)), plain_fills(table.mask(hidden))
    return [sum(error(own, name) for name in table) / sum(error(plain, name) for name in table)]


def sample_figures(table: Frame, **options: Any) -> list[float]:
    """A detector's AUC against unseen rows, and the share of samples that lie nearer to the training rows."""
    whole = table.loc[:, table.notna().mean() >= 0.7].dropna()
    count = len(whole) // 2
    seen, unseen = whole[:count], whole[count : 2 * count]
    rows = pd.concat(
        [seen, unseen, ours(seen, **options).sample(count).astype(whole.dtypes)], ignore_index=True
    )
    detector = ensemble.HistGradientBoostingClassifier(random_state=0)
    auc = cross_val_score(detector, rows[count:], np.arange(2 * count) >= count, scoring="roc_auc", cv=3)
    ranks = rows.apply(lambda own: own if is_category(own) else own.rank(pct=True))
    *real, drawn = np.split(pd.get_dummies(ranks).to_numpy(float), 3)
    to_seen, to_unseen = (NearestNeighbors().fit(part).kneighbors(drawn, 1)[0] for part in real)
    return [auc.mean(), np.mean((to_seen < to_unseen) + (to_seen == to_unseen) / 2)]


def our_predictor(classifies: bool, rows: int) -> Any:
    return (cda.CDAClassifier if classifies else cda.CDARegressor)(random_state=0)


def boosted_trees(classifies: bool, rows: int) -> Any:
    kind = ensemble.HistGradientBoostingClassifier if classifies else ensemble.HistGradientBoostingRegressor
    leaves = 31 if rows > FEW_ROWS else 8
    return kind(
        learning_rate=0.05, max_iter=150, max_leaf_nodes=leaves, l2_regularization=1, early_stopping=False
    )


def prediction_loss(make: Callable[[bool, int], Any], table: Frame) -> list[float]:
    """Log loss or RMSE as a share of a constant's, on a quarter of the rows, or on all four if few."""
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    splits = list((StratifiedKFold if is_category(y) else KFold)(4).split(X, y))
    shares = []
    for training, test in splits if len(table) < FEW_ROWS else splits[:1]:
        model = make(is_category(y), len(training)).fit(X.iloc[training], y.iloc[training].to_numpy())
        rows, truth = X.iloc[test], y.iloc[test]
        if is_category(y):
            loss = log_loss(truth, model.predict_proba(rows), labels=model.classes_)
            shares.append(loss / stats.entropy(y.value_counts()))
        else:
            shares.append(np.sqrt(np.mean((model.predict(rows) - truth) ** 2)) / truth.std())
    return [float(np.mean(shares))]


def compare(title: str, tables: dict[str, Frame], sides: dict[str, Callable[[Frame], list[float]]]) -> None:
    print_heading(title, "Table", *sides)
    figures: dict[str, list[list[float]]] = {side: [] for side in sides}
    seconds = dict.fromkeys(sides, 0.0)
    for name, table in tables.items():
        for side, measure in sides.items():
            start = time.perf_counter()
            figures[side].append(measure(table))
            seconds[side] += time.perf_counter() - start
        print_row(name, *(" / ".join(f"{x:.3f}" for x in own[-1]) for own in figures.values()))
    print_row("mean", *(" / ".join(f"{x:.3f}" for x in np.mean(own, axis=0)) for own in figures.values()))
    print_row("seconds for all", *(f"{own:.0f}" for own in seconds.values()))


def main() -> None:
    variants = VARIANTS.items()
    jobs: dict[str, dict[str, Callable[[Frame], list[float]]]] = {
        "fill": {"cda": partial(fill_error, our_fills), "missForest": partial(fill_error, miss_forest)},
        "sample": {"cda": sample_figures},
        "predict": {
            "cda": partial(prediction_loss, our_predictor),
            "boosted trees": partial(prediction_loss, boosted_trees),
        },
        "fill-by-noise": {name: partial(fill_error, partial(our_fills, **own)) for name, own in variants},
        "sample-by-noise": {name: partial(sample_figures, **own) for name, own in variants},
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=["fill", "sample", "predict"])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the tables to use; by default all")
    arguments = parser.parse_args()
    paths = {path.name.split(".")[0]: path for path in sorted(arguments.folder.glob("*.csv.gz"))}
    tables = {name: read(path) for name, path in paths.items() if name in (arguments.only or paths)}
    if not tables:
        parser.error("give a folder that holds .csv.gz files")
    warnings.simplefilter("ignore", cda.DataWarning)
    for job in arguments.jobs:
        compare(job, tables, jobs[job])


if __name__ == "__main__":
    main()
