"""Pictures of any size beside their peers, on scikit-image's samples. A method sees only the damaged picture.

pictures.py [JOB ...]    gaussian, poisson, inpaint or defects; by default all
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import ndimage
from skimage import color, data, draw, metrics, restoration
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

import cda
from harness import print_heading, print_row

PHOTOGRAPHS = ("camera", "astronaut", "brick", "coins")
TEXTURES = ("brick", "grass", "gravel")
# The clean picture, the damaged one, and the ways back of cda and of its peer.
Job = tuple[Any, Any, Callable[[Any], Any], Callable[[Any], Any]]


def non_local_means(noisy: Any, sigma: float) -> Any:
    axis = -1 if noisy.ndim == 3 else None
    return restoration.denoise_nl_means(
        noisy, 5, 10, 0.6 * sigma, sigma=sigma, channel_axis=axis, preserve_range=True
    )


def gaussian(clean: Any) -> Job:
    noisy = clean + np.random.default_rng(0).normal(0, 25, clean.shape)
    return clean, noisy, cda.denoise, lambda picture: non_local_means(picture, 25)


def poisson(clean: Any) -> Job:
    """White is 30 photons. The peer is told so."""
    gain = 255 / 30

    def after_anscombe(picture: Any) -> Any:
        return gain * (non_local_means(2 * np.sqrt(picture / gain + 3 / 8), 1) ** 2 / 4 - 1 / 8)

    return clean, gain * np.random.default_rng(0).poisson(clean / gain), cda.denoise, after_anscombe


def inpaint(clean: Any) -> Job:
    grey = color.rgb2gray(clean) if clean.ndim == 3 else clean
    lost = np.random.default_rng(0).random(grey.shape) <= 0.5
    holed = np.where(lost, np.nan, grey)
    return (
        grey,
        holed,
        cda.inpaint,
        lambda picture: restoration.inpaint_biharmonic(np.nan_to_num(picture), lost),
    )


def restore(make: Callable[[Any], Job]) -> None:
    print_heading(f"{make.__name__}: PSNR in dB", "Picture", "cda", "Peer", "cda's seconds")
    for name in PHOTOGRAPHS:
        clean, damaged, ours, peer = make(getattr(data, name)().astype(float))
        start = time.perf_counter()
        results = [ours(damaged)]
        seconds = time.perf_counter() - start
        results.append(peer(damaged))
        scores = [
            metrics.peak_signal_noise_ratio(clean, each.clip(0, 255), data_range=255) for each in results
        ]
        print_row(name, *(f"{score:.2f}" for score in scores), f"{seconds:.1f}")


def planted(good: Any, other: Any, rng: np.random.Generator) -> list[tuple[Any, Any]]:
    """A stain, a blur, a piece of another texture, a turned piece and a scratch, each with its mask."""
    results = []
    for flaw in (0.6 * good, ndimage.gaussian_filter(good, 2), other, good.T[::-1, ::-1], None):
        mask = np.zeros(good.shape, bool)
        y, x = rng.integers(50, len(good) - 50, 2)
        if flaw is None:
            mask[draw.line(y - 30, x - 40, y + 30, x + 40)] = True
            mask = ndimage.binary_dilation(mask)
        else:
            mask[draw.ellipse(y, x, *rng.integers(10, 22, 2))] = True
        results.append((np.where(mask, 230 if flaw is None else flaw, good), mask))
    return results


def patch_errors(good: Any, pictures: list[Any]) -> list[Any]:
    """What 90% of the variance of 11 × 11 patches leaves out, blurred."""

    def patches(picture: Any) -> Any:
        return np.lib.stride_tricks.sliding_window_view(np.pad(picture, 5, "reflect"), (11, 11)).reshape(
            -1, 121
        )

    pca = PCA(0.9).fit(patches(good)[::7])
    errors = [
        ((rows - pca.inverse_transform(pca.transform(rows))) ** 2).mean(1) for rows in map(patches, pictures)
    ]
    return [ndimage.gaussian_filter(error.reshape(pictures[0].shape), 3) for error in errors]


def defects() -> None:
    """The upper half of a texture is the good picture, and its lower quarters get the defects."""
    print_heading("defects: AUROC by pixel", "Texture", "cda", "PCA of patches")
    for k, name in enumerate(TEXTURES):
        whole, other = (getattr(data, each)().astype(float) for each in (name, TEXTURES[k - 1]))
        rng = np.random.default_rng(0)
        cases = [case for part in np.hsplit(whole[256:], 2) for case in planted(part, other[:256, :256], rng)]
        pictures, masks = map(list, zip(*cases, strict=True))
        ours = cda.PatchAutoencoder(epochs=0).fit(whole[:256]).inspect(pictures).map
        sides = (ours, patch_errors(whole[:256], pictures))
        print_row(name, *(f"{roc_auc_score(np.ravel(masks), np.ravel(maps)):.3f}" for maps in sides))


if __name__ == "__main__":
    for job in sys.argv[1:] or ("gaussian", "poisson", "inpaint", "defects"):
        if job == "defects":
            defects()
        else:
            restore({"gaussian": gaussian, "poisson": poisson, "inpaint": inpaint}[job])
