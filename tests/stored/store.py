"""Usage: store.py VERSION. Saves what users could store with this release, for every later one to open.

Run it once for each release that changes a format. A folder that is committed never changes.
"""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from store_jobs import JOBS, store_job

import cda

HERE = Path(__file__).parent
COMMAND = HERE.parents[1] / "build/cda"
PRESETS = ("paper", "fast", "best", "table", "counts", "cells")
TRAINING = "--units 8 --epochs 12 --batch-size 1 --precision float32 --threads 1 --quiet"


def rows_in(folder):
    if (folder / "rows.csv").exists():
        return pd.read_csv(folder / "rows.csv")
    return np.load(folder / "rows.npy")


def training(preset, rows, model):
    return [COMMAND, "train", rows, "-o", model, "--preset", preset, *TRAINING.split()]


def outputs_of(autoencoder, classifier, rows):
    few = rows[:5]
    return {
        "features": autoencoder.transform(few),
        "decoded": autoencoder.inverse_transform(autoencoder.transform(few)),
        "scores": autoencoder.score_samples(few),
        "losses": np.array([epoch["loss"] for epoch in autoencoder.history_]),
        "probabilities": classifier.predict_proba(few),
    }


def pickled_outputs_of(estimators, rows):
    few = rows[:5]
    imputed = estimators["imputer"].transform(few)
    outputs = {"imputed": imputed["size"] if isinstance(imputed, pd.DataFrame) else imputed}
    if "outliers" in estimators:
        outputs["outliers"] = estimators["outliers"].decision_function(few)
    if "online" in estimators:
        outputs["online"] = estimators["online"].partial_fit(few).transform(few)
    return outputs


def save_rows(preset, folder, labels):
    random = np.random.default_rng(0)
    if preset == "table":
        table = pd.DataFrame(
            {"size": random.normal(labels).round(2), "kind": random.choice(list("abc"), 120)}
        )
        table["size"] = table["size"].mask(np.arange(120) % 9 == 1)
        table.to_csv(folder / "rows.csv", index=False)
        return folder / "rows.csv"
    pixels = random.integers(0, 100, (120, 4, 4)) + 70 * labels[:, None, None]
    rows = pixels.reshape(120, 16) // 40 if preset in ("counts", "cells") else pixels
    np.save(folder / "rows.npy", rows.astype("u1"))
    return folder / "rows.npy"


def store(preset, folder):
    folder.mkdir(parents=True)
    labels = np.arange(120) % 3
    source, model = save_rows(preset, folder, labels), folder / "model.safetensors"
    with subprocess.Popen([*training(preset, source, model), "--checkpoint-every", "0"]) as process:
        while not (folder / "model.safetensors.checkpoint").exists():
            assert process.poll() is None
        process.terminate()
    (folder / "model.safetensors.checkpoint").rename(folder / "checkpoint.safetensors")
    subprocess.run(training(preset, source, model), check=True)

    rows, autoencoder = rows_in(folder), cda.load(model)

    def small():
        return cda.CompositeDenoisingAutoencoder(
            preset=preset, units=8, epochs=2, detector=False, random_state=0
        )

    classifier = cda.CDAClassifier(small(), method="modern", epochs=3, validation=0)
    classifier.fit(rows, np.array(["ant", "bee", "cat"])[labels]).save(folder / "classifier.safetensors")
    estimators = {
        "autoencoder": autoencoder,
        "classifier": classifier,
        "imputer": cda.CDAImputer(**small().get_params()).fit(rows),
    }
    if preset == "table":
        estimators["outliers"] = cda.CDAOutlierDetector(random_state=0).fit(rows)
    if preset != "best":
        estimators["online"] = small().partial_fit(rows)
    (folder / "estimators.pickle").write_bytes(pickle.dumps(estimators))
    expected = outputs_of(autoencoder, classifier, rows) | pickled_outputs_of(estimators, rows)
    np.savez(folder / "expected.npz", **expected)


if __name__ == "__main__":
    for name in PRESETS:
        store(name, HERE / sys.argv[1] / name)
    for name, job in JOBS.items():
        store_job(job, HERE / sys.argv[1] / name)
