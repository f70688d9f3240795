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
        - float(cross_val_score(make_pipeline(StandardScaler(), regression), rows, labels, cv=splits).mean())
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
    print("| Job | Features | Error in %, over three seeds |\n|---|---|---|")
    print_rows("SMS, 100 labels", sms(folder / "sms"))
    print_rows("PBMC, 5-fold", pbmc(folder / "pbmc"))


if __name__ == "__main__":
    main()
