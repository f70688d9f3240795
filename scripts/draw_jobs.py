"""Draws the README's picture from real runs, on scikit-image's astronaut and on simulated rows."""

from pathlib import Path

import anndata
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from skimage import data
from sklearn.decomposition import PCA

import cda

PICTURE = Path(__file__).parents[1] / "docs/images/jobs.png"
rng = np.random.default_rng(0)


def denoise(axes: Axes) -> None:
    noisy = data.astronaut() + rng.normal(0, 25, (512, 512, 3))
    halves = np.hstack([noisy[30:210, 135:225], cda.denoise(noisy)[30:210, 225:315]])
    axes.imshow(halves.clip(0, 255) / 255)
    axes.set(title="denoise", xlabel="before | after")


def impute(axes: Axes) -> None:
    hidden = rng.normal(size=(600, 2))
    rows = np.tanh(hidden @ rng.normal(size=(2, 8))) + rng.normal(0, 0.05, (600, 8))
    missing = rng.random(rows.shape) < 0.1
    holed = np.where(missing, np.nan, rows)
    filled = cda.CompositeDenoisingAutoencoder(random_state=0).fit(holed).impute(holed)
    axes.scatter(rows[missing], filled[missing], s=4)
    axes.set(title="impute", xlabel="true value", ylabel="filled value")


def score(axes: Axes) -> None:
    x = rng.uniform(-3, 3, 800)
    rows = np.c_[x, np.sin(2 * x) + rng.normal(0, 0.08, 800)]
    rows[:6, 1] *= -1
    scores = cda.CompositeDenoisingAutoencoder(random_state=0).fit(rows).score_samples(rows)
    axes.scatter(x, rows[:, 1], s=4)
    odd = np.argsort(scores)[:5]
    axes.scatter(x[odd], rows[odd, 1], s=70, facecolors="none", edgecolors="C3")
    axes.set(title="score", xlabel="the five oddest rows")


def cells(before: Axes, after: Axes) -> None:
    kind, sample = rng.integers(3, size=600), rng.integers(2, size=600)
    counts = rng.poisson(np.exp(rng.normal(0, 0.3, (3, 300))[kind] + rng.normal(0, 0.3, (2, 300))[sample]))
    model = cda.CompositeDenoisingAutoencoder(batch_key="sample", random_state=0)
    code = model.fit_transform(anndata.AnnData(counts, {"sample": sample}))
    for axes, points in ((before, np.log1p(counts)), (after, code)):
        x, y = PCA(2).fit_transform(points).T
        axes.scatter(x, y, s=4, c=[f"C{batch}" for batch in sample])
    before.set(title="cells' counts", xlabel="three kinds, coloured by batch")
    after.set(title="their code", xlabel="the batches mixed")


if __name__ == "__main__":
    figure = Figure(figsize=(12, 2.8), layout="constrained")
    panels = figure.subplots(1, 5, subplot_kw={"box_aspect": 1, "xticks": [], "yticks": []})
    denoise(panels[0])
    impute(panels[1])
    score(panels[2])
    cells(*panels[3:])
    figure.savefig(PICTURE, dpi=100)
