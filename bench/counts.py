"""The `counts` preset beside its peers, on SMS word counts and on single-cell counts.

counts.py FOLDER    where FOLDER holds sms/sms.libsvm, and pbmc/ with matrix.mtx and labels.txt
"""

import argparse
import statistics
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse
from sklearn.datasets import load_svmlight_file
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cda

Measure = Callable[[int], float]


def features(counts: Any, seed: int) -> Any:
    return cda.CompositeDenoisingAutoencoder(random_state=seed).fit_transform(counts)


def error(rows: Any, labels: Any, splits: Any) -> float:
    """In percent, of logistic regression whose strength is chosen within each split's training rows."""
    regression = LogisticRegressionCV(Cs=[0.003, 0.03, 0.3], cv=3, scoring="neg_log_loss", max_iter=300)
    return 100 * (
        1
        - float(
            cross_val_score(
                make_pipeline(StandardScaler(), regression), rows, labels, cv=splits, scoring="accuracy"
            ).mean()
        )
    )


def sms(folder: Path) -> dict[str, Measure]:
    counts, labels = load_svmlight_file(folder / "sms.libsvm")

    def few_labels(rows: Any, seed: int) -> float:
        return error(
            rows, labels, StratifiedShuffleSplit(10, train_size=100, test_size=None, random_state=seed)
        )

    return {
        "cda": lambda seed: few_labels(features(counts, seed), seed),
        "LSA, 50 components": lambda seed: few_labels(
            TruncatedSVD(50, random_state=seed).fit_transform(counts.log1p()), seed
        ),
    }


def pbmc(folder: Path) -> dict[str, Measure]:
    counts = sparse.csr_matrix(io.mmread(folder / "matrix.mtx").T)
    labels = (folder / "labels.txt").read_text("utf-8").splitlines()
    totals = np.asarray(counts.sum(axis=1))
    logs = np.log1p(counts.toarray() / totals * np.median(totals))

    def five_fold(rows: Any, seed: int) -> float:
        return error(rows, labels, StratifiedKFold(5, shuffle=True, random_state=seed))

    return {
        "cda": lambda seed: five_fold(features(counts, seed), seed),
        "50 principal components": lambda seed: five_fold(
            PCA(50, random_state=seed).fit_transform(logs), seed
        ),
    }


def held_out_molecules(folder: Path) -> dict[str, Measure]:
    counts = io.mmread(folder / "matrix.mtx").T.toarray().astype(int)

    def nats(expected: Callable[[Any, int], Any]) -> Measure:
        """A fifth of the molecules are hidden, and the rest give each cell's shares of the genes."""

        def measure(seed: int) -> float:
            hidden = np.random.default_rng(seed).binomial(counts, 0.2)
            shares = expected(counts - hidden, seed) + 1e-3
            return float(-np.sum(hidden * np.log(shares / shares.sum(axis=1, keepdims=True))) / hidden.sum())

        return measure

    def denoised(seen: Any, seed: int) -> Any:
        return cda.CompositeDenoisingAutoencoder(random_state=seed).fit(sparse.csr_array(seen)).denoise(seen)

    def from_roots(seen: Any, seed: int) -> Any:
        """The mean square of what the components leave out goes back in."""
        roots = np.sqrt(seen / seen.sum(axis=1, keepdims=True) * np.median(seen.sum(axis=1)))
        pca = PCA(10, random_state=seed)
        smooth = pca.inverse_transform(pca.fit_transform(roots))
        return smooth.clip(0) ** 2 + np.mean((roots - smooth) ** 2, axis=0)

    return {"cda": nats(denoised), "10 principal components of square roots": nats(from_roots)}


def print_rows(job: str, sides: Mapping[str, Measure]) -> None:
    for name, measure in sides.items():
        errors = [measure(seed) for seed in range(3)]
        print(
            f"| {job} | {name} | {statistics.mean(errors):.2f} ± {statistics.stdev(errors):.2f} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print("| Job | Method | Mean ± standard deviation over three seeds |\n|---|---|---|")
    print_rows("SMS, error in % with 100 labels", sms(folder / "sms"))
    print_rows("PBMC, 5-fold error in %", pbmc(folder / "pbmc"))
    print_rows("PBMC, nats for a held-out molecule", held_out_molecules(folder / "pbmc"))


if __name__ == "__main__":
    main()
