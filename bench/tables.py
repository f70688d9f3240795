"""Features and imputation on the Adult census table, beside scikit-learn, as Markdown tables.

The folder holds adult.data and adult.test as the UCI repository publishes them.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from harness import command

Frame = Any
HIDDEN_SHARE = 0.2
NUMBERS = [0, 2, 4, 10, 11, 12]
CATEGORIES = [1, 3, 5, 6, 7, 8, 9, 13]
IMPUTERS: dict[str, Callable[[int], Any]] = {
    "mean or mode": lambda _: SimpleImputer(),
    "`KNNImputer`": lambda _: KNNImputer(),
    "`IterativeImputer`": lambda seed: IterativeImputer(max_iter=5, random_state=seed),
}


def read(path: Path) -> Frame:
    return pd.read_csv(path, header=None, comment="|", skipinitialspace=True, na_values="?")


def classifier_errors(train: Frame, test: Frame, seed: int) -> dict[str, float]:
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    coder = make_column_transformer((StandardScaler(), NUMBERS), (one_hot, CATEGORIES))
    peers = {
        "logistic regression": LogisticRegression(max_iter=1000),
        "boosted trees": HistGradientBoostingClassifier(random_state=seed),
    }
    labels = test[14].str.rstrip(".")
    return {
        name: 1
        - make_pipeline(coder, peer)
        .fit(train.drop(columns=14), train[14])
        .score(test.drop(columns=14), labels)
        for name, peer in peers.items()
    }


def filled_by(imputer: Any, train: Frame, gappy: Frame) -> Frame:
    """The imputer sees standardised numbers and one-hot categories, of which the largest wins."""
    mean, deviation = train[NUMBERS].mean(), train[NUMBERS].std()
    classes = {j: np.sort(train[j].dropna().unique()) for j in CATEGORIES}

    def coded(frame: Frame) -> Any:
        parts = [((frame[NUMBERS] - mean) / deviation).to_numpy()]
        for j, names in classes.items():
            cells = frame[[j]]
            parts.append(np.where(cells.isna(), np.nan, cells.to_numpy() == names))
        return np.hstack(parts)

    ends = np.cumsum([len(NUMBERS), *map(len, classes.values())])
    numbers, *shares = np.split(imputer.fit(coded(train)).transform(coded(gappy)), ends[:-1], axis=1)
    result = pd.DataFrame(numbers, columns=NUMBERS) * deviation + mean
    for (j, names), share in zip(classes.items(), shares, strict=True):
        result[j] = names[share.argmax(axis=1)]
    return result


def imputation_errors(filled: Frame, truth: Frame, hidden: Frame) -> tuple[float, float]:
    """RMSE in standard deviations and the share of wrong categories, each a mean over columns."""
    squares = ((filled[NUMBERS] - truth[NUMBERS]) / truth[NUMBERS].std()) ** 2
    wrong = (filled[CATEGORIES] != truth[CATEGORIES]).astype(float)
    return (squares[hidden].mean() ** 0.5).mean(), wrong[hidden].mean().mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="default 3")
    parser.add_argument(
        "--imputers", nargs="*", default=["mean", "KNN", "Iterative"], help="the peers to run"
    )
    args = parser.parse_args()
    train_file, test_file = args.folder / "adult.data", args.folder / "adult.test"
    train, test = read(train_file), read(test_file)
    renaming = ["--label-map", ">50K.=>50K", "--label-map", "<=50K.=<=50K"]
    errors, imputations = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        model, gappy_file, filled_file = (Path(folder, name) for name in ("model", "gappy.csv", "filled.csv"))
        for seed in range(args.seeds):
            command("train", train_file, "--label", "last", "--seed", seed, "-o", model)
            probe = command("probe", model, train_file, "--test", test_file, "--label", "last", *renaming)
            for name, error in {
                "`cda probe`": probe["test_error"],
                **classifier_errors(train, test, seed),
            }.items():
                errors[name].append(error)

            truth = test.drop(columns=14)
            hidden = truth.notna() & (np.random.default_rng(seed).random(truth.shape) < HIDDEN_SHARE)
            gappy = truth.mask(hidden)
            gappy.to_csv(gappy_file, header=False, index=False, float_format="%d")
            command("impute", model, gappy_file, "-o", filled_file)
            imputations["`cda impute`"].append(imputation_errors(read(filled_file), truth, hidden))
            for name, make in IMPUTERS.items():
                if any(word in name for word in args.imputers):
                    imputations[name].append(
                        imputation_errors(filled_by(make(seed), train, gappy), truth, hidden)
                    )

    print(f"Each figure is the mean of {args.seeds} seeds.\n\n| Classifier | Test error |\n|---|---|")
    for name, values in errors.items():
        print(f"| {name} | {np.mean(values):.2%} |")
    print("\n| Imputer | RMSE in standard deviations | Wrong categories |\n|---|---|---|")
    for name, pairs in imputations.items():
        print("| {} | {:.3f} | {:.1%} |".format(name, *np.mean(pairs, axis=0)))


if __name__ == "__main__":
    main()
