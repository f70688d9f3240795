"""The quality of `cda denoise` and `cda sample` on Fashion-MNIST, through the plain commands."""

import gzip
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier

Images = NDArray[Any]
Scores = dict[str, dict[str, float]]  # By row, then by column.

FOLDER = Path("/usr/share/datasets/fashion-mnist")
MODELS = {"fast": [], "paper": ["--preset", "paper", "--epochs", "2"]}
SAMPLES = 1000


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: dict[str, list[str]]


def read(name: str, offset: int) -> Images:
    return np.frombuffer(gzip.decompress((FOLDER / f"{name}-ubyte.gz").read_bytes()), np.uint8, offset=offset)


def read_images(split: str) -> Images:
    return read(f"{split}-images-idx3", 16).reshape(-1, 28, 28) / np.float32(255)


def noisy_versions(clean: Images, seed: int) -> dict[str, Images]:
    generator = np.random.default_rng(seed)
    normal = generator.standard_normal(clean.shape, np.float32)
    uniform = generator.random(clean.shape, np.float32)
    return {
        "none": clean,
        "Gaussian 0.05": clean + 0.05 * normal,
        "Gaussian 0.2": clean + 0.2 * normal,
        "Gaussian 0.2, clipped": np.clip(clean + 0.2 * normal, 0, 1),
        "30% set to 0": clean * (uniform >= 0.3),
        "10% salt and pepper": np.where(uniform < 0.1, uniform < 0.05, clean),
    }


def psnr(images: Images, clean: Images) -> float:
    """From the mean squared error over all pixels, after clipping, which helps every side."""
    error = float(np.mean((np.clip(images, 0, 1) - clean) ** 2))
    return float(-10 * np.log10(error)) if error > 0 else float("inf")


def denoising_scores(run: Callable[..., Images], folder: Path, seed: int) -> Scores:
    clean = read_images("t10k")
    scores: Scores = {}
    for name, noisy in noisy_versions(clean, seed).items():
        np.save(folder / "noisy.npy", noisy)
        blurs = (ndimage.gaussian_filter(noisy, (0, width, width)) for width in np.arange(0.3, 1.6, 0.1))
        scores[name] = {
            "Input": psnr(noisy, clean),
            "3×3 median": psnr(ndimage.median_filter(noisy, (1, 3, 3)), clean),
            "Best blur": max(psnr(blurred, clean) for blurred in blurs),
        }
        for model in MODELS:
            scores[name][f"`{model}`"] = psnr(run("denoise", model, "noisy.npy"), clean)
            scores[name][f"`{model}`, one pass"] = psnr(
                run("denoise", model, "noisy.npy", "--one-pass"), clean
            )
    return scores


def sampling_scores(run: Callable[..., Images], seed: int) -> Scores:
    train = read_images("train").reshape(-1, 784)
    nearest = KNeighborsClassifier(1).fit(train, read("train-labels-idx1", 8))
    draw = ["-n", str(SAMPLES), "--seed", str(seed)]
    sets = {
        "test images": read_images("t10k")[np.random.default_rng(seed).permutation(10_000)[:SAMPLES]],
        "the chains' start": run("sample", "fast", *draw, "--steps", "0") / 255,
        **{f"`{model}`": run("sample", model, *draw) / 255 for model in MODELS},
    }
    scores: Scores = {}
    for name, images in sets.items():
        rows = images.reshape(SAMPLES, 784)
        to_train = nearest.kneighbors(rows)[0]
        apart = np.sort(pairwise_distances(rows))[:, 1:]
        scores[name] = {
            "Mean apart": apart.mean(),
            "To the nearest other": apart[:, 0].mean(),
            "To the nearest training image": to_train.mean(),
            "The least of those": to_train.min(),
            "Rarest class, %": 100 * np.bincount(nearest.predict(rows), minlength=10).min() / SAMPLES,
        }
    return scores


def summarised(title: str, corner: str, turns: list[Scores]) -> Table:
    rows = defaultdict(list)
    for name, cells in turns[0].items():
        for column in cells:
            values = [float(turn[name][column]) for turn in turns]
            half_range = (max(values) - min(values)) / 2
            rows[name].append(
                "∞" if np.isinf(values[0]) else f"{statistics.mean(values):.2f} ± {half_range:.2f}"
            )
    return Table(f"{title}: the mean ± half the range over seeds", [corner, *cells], rows)


def tables(command: Path, seeds: int) -> Iterator[Table]:
    denoising, sampling = [], []
    with tempfile.TemporaryDirectory() as folder:

        def call(*words: str) -> None:
            subprocess.run([command, *words, "--quiet"], cwd=folder, stdout=subprocess.DEVNULL, check=True)

        def run(*words: str) -> Images:
            call(*words, "-o", "out.npy")
            return np.asarray(np.load(Path(folder, "out.npy")))

        for seed in range(seeds):
            for model, flags in MODELS.items():
                call("train", "fashion-mnist:train", "-o", model, "--seed", str(seed), *flags)
            denoising.append(denoising_scores(run, Path(folder), seed))
            sampling.append(sampling_scores(run, seed))
    yield summarised("PSNR in dB on Fashion-MNIST's test images", "Noise", denoising)
    yield summarised(f"Euclidean distances among {SAMPLES} samples", "Images", sampling)
