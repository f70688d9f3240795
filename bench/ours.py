"""cda's side, through the public Python package."""

import math
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

import cda
import workloads
from harness import command


def version() -> str:
    return f"cda {cda.__version__}"


def step_rate(batch: int, precision: str, seconds: float, threads: int | None = None) -> float:
    """Rows a second. The time of a fit with no epochs is taken off, as set-up."""
    images = workloads.random_images()

    def time_fit(epochs: int) -> float:
        autoencoder = cda.CompositeDenoisingAutoencoder(
            preset="paper",
            noise=workloads.NOISE,
            units=workloads.UNITS,
            epochs=epochs,
            batch_size=batch,
            learning_rate=workloads.LEARNING_RATE,
            precision=precision,
            random_state=0,
            n_jobs=threads,
        )
        start = time.perf_counter()
        autoencoder.fit(images)
        return time.perf_counter() - start

    epochs = math.ceil(seconds / time_fit(1))  # Also the warm-up.
    return epochs * len(images) / (time_fit(epochs) - time_fit(0))


def fast_recipe(seed: int, folder: Path) -> float:
    """Seconds from the files to a saved model. The features go into `folder`."""
    start = time.perf_counter()
    command("train", "cifar10:train", "--preset", "fast", "--seed", seed, "-o", folder / "model")
    seconds = time.perf_counter() - start
    workloads.write_features(cda.load(folder / "model").transform, folder)
    return seconds


def validation_error(options: dict[str, Any], seed: int) -> float:
    """The probe's error on CIFAR-10's last 10,000 training images, with `best` trained on the others."""
    images, labels = workloads.read_cifar("train")
    rows, validation = np.split(images, [-10_000])
    autoencoder = cda.CompositeDenoisingAutoencoder(preset="best", held_out=0, random_state=seed)
    autoencoder.set_params(**options).fit(rows)
    return cda.probe(autoencoder, rows, labels[: len(rows)], validation, labels[len(rows) :]).test_error


def few_label_errors(seed: int) -> list[float]:
    """Of the probe and of the default classifier, where ten random images of each class have a label."""
    images, labels = cda.load_data("fashion-mnist:train")
    random = np.random.default_rng(seed)
    few = np.full(len(labels), -1)
    for label in np.unique(labels):
        few[random.choice(np.flatnonzero(labels == label), 10, replace=False)] = label
    frozen = FrozenEstimator(cda.CompositeDenoisingAutoencoder(random_state=seed).fit(images))
    classifiers = (cda.CDAClassifier(frozen, finetune=tunes, missing_label=-1) for tunes in (False, True))
    return [1 - each.fit(images, few).score(*cda.load_data("fashion-mnist:test")) for each in classifiers]


def encode_seconds() -> float:
    images = workloads.random_images(workloads.ENCODED_ROWS)
    autoencoder = cda.CompositeDenoisingAutoencoder(
        preset="paper", noise=workloads.NOISE, units=workloads.UNITS, epochs=0
    ).fit(images[:100])
    start = time.perf_counter()
    autoencoder.transform(images)
    return time.perf_counter() - start


def probe_seconds(folder: Path) -> tuple[float, float]:
    """Seconds to fit, and the objective reached."""
    features, labels = workloads.read_features(folder)
    start = time.perf_counter()
    probe = cda.probe(None, features, labels, features[:10], labels[:10], l2=workloads.PROBE_L2)
    return time.perf_counter() - start, workloads.probe_objective(features, labels, probe.weights, probe.bias)
