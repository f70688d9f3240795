"""The models that store.py saves beside those of the presets, each as a file and as a pickle."""

import pickle

import anndata
import numpy as np
import pandas as pd

import cda


def cells_of(counts, batches):
    obs = pd.DataFrame({"run": np.resize(batches, len(counts))}).rename(index=str)
    return anndata.AnnData(counts.astype("f4"), obs)


class Batches:
    @staticmethod
    def data(random):
        return random.poisson(np.exp(random.normal(0.5, 0.8, (6, 40)))[np.arange(120) % 6])

    @staticmethod
    def fit(counts):
        model = cda.CompositeDenoisingAutoencoder(batch_key="run", units=4, genes=30, random_state=0)
        return model.fit(cells_of(counts, ["a", "b"]))

    @staticmethod
    def outputs(model, counts):
        known, new = cells_of(counts[:6], ["a", "b"]), cells_of(counts[::2], ["c"])
        return {"code": model.transform(known), "new": model.transform(new), "counts": model.denoise(known)}


class Patches:
    @staticmethod
    def data(random):
        return (100 + 50 * np.sin(np.arange(64) / 3) + random.normal(0, 10, (64, 64))).astype("f4")

    @staticmethod
    def fit(picture):
        return cda.PatchAutoencoder(units=16, epochs=1, random_state=0).fit(picture)

    @staticmethod
    def outputs(model, picture):
        corner = picture[:32, :32]
        return {
            "inpainted": model.inpaint(corner, np.eye(32, dtype=bool)),
            "denoised": model.denoise(corner).mean(0),  # Rounding may swap a patch for one as similar.
            "map": model.inspect(corner).map,
        }


class Regression:
    @staticmethod
    def data(random):
        return random.normal(size=(120, 3))

    @staticmethod
    def fit(rows):
        small = cda.CompositeDenoisingAutoencoder(units=8, epochs=2, random_state=0)
        return cda.CDARegressor(small, epochs=3, random_state=0).fit(rows, rows.sum(1))

    @staticmethod
    def outputs(model, rows):
        return {"values": model.predict(rows[:5]), "intervals": model.predict_interval(rows[:5])}


JOBS = {"batches": Batches, "patches": Patches, "regression": Regression}


def store_job(job, folder):
    folder.mkdir(parents=True)
    data = job.data(np.random.default_rng(0))
    model = job.fit(data)
    model.save(folder / "model.safetensors")
    (folder / "model.pickle").write_bytes(pickle.dumps(model))
    np.savez_compressed(folder / "outputs.npz", data=data, **job.outputs(model, data))
