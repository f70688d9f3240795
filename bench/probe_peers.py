"""The probe's objective by scikit-learn's solvers, and LIBLINEAR's nearest one."""

import multiprocessing
import time
from multiprocessing.synchronize import Event
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

import workloads


def sklearn_seconds(folder: Path, solver: str, tolerance: float) -> tuple[float, float]:
    """Seconds to fit, and the objective reached."""
    features, labels = workloads.read_features(folder)
    start = time.perf_counter()
    scaler = StandardScaler().fit(features)
    regression = LogisticRegression(
        C=1 / (workloads.PROBE_L2 * len(labels)), solver=solver, tol=tolerance, max_iter=5000
    )
    regression.fit(scaler.transform(features), labels)
    seconds = time.perf_counter() - start
    weights = regression.coef_ / scaler.scale_
    return seconds, workloads.probe_objective(
        features, labels, weights, regression.intercept_ - weights @ scaler.mean_
    )


def _fit_liblinear(folder: Path, loaded: Event) -> None:
    features, labels = workloads.read_features(folder)
    loaded.set()
    regression = LogisticRegression(C=1 / (workloads.PROBE_L2 * len(labels)), solver="liblinear", tol=0.01)
    OneVsRestClassifier(regression).fit(StandardScaler().fit_transform(features), labels)


def liblinear_seconds(folder: Path, limit: float) -> float | None:
    """One class against the rest, to LIBLINEAR's default tolerance. None if it takes longer than `limit`."""
    context = multiprocessing.get_context("spawn")
    loaded = context.Event()
    process = context.Process(target=_fit_liblinear, args=[folder, loaded])
    process.start()
    loaded.wait(limit)
    start = time.perf_counter()
    process.join(limit)
    if process.exitcode is None:
        process.kill()
        return None
    if process.exitcode != 0:
        raise RuntimeError("LIBLINEAR failed")
    return time.perf_counter() - start
