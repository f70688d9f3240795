"""The sizes and data that both sides work on."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

Bytes = NDArray[np.uint8]

INPUTS = 3072
UNITS = 2000
NOISE = 0.2
LEARNING_RATE = 0.02
ROWS = 5120  # Whole batches of 20 and of 256.
ENCODED_ROWS = 50_000
PROBE_L2 = 0.02
DEEP_INPUTS, DEEP_DEPTH, DEEP_UNITS, DEEP_OUTPUTS, DEEP_BATCH = 200, 3, 256, 500, 256  # As deep_step.cpp.


def random_images(rows: int = ROWS) -> Bytes:
    return np.random.default_rng(0).integers(256, size=(rows, INPUTS), dtype=np.uint8)


def cpu_info() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def has_bf16() -> bool:
    is_capped = os.environ.get("ONEDNN_MAX_CPU_ISA") == "AVX2"
    return not is_capped and re.search(r"\b(avx512_|amx_)?bf16\b", cpu_info()) is not None


def cifar_folder() -> Path | None:
    data = os.environ.get("CDA_DATA")
    return folder if data and (folder := Path(data, "cifar-10-batches-bin")).is_dir() else None


def has_cifar(section: str) -> bool:
    """Say so where it is missing."""
    if cifar_folder() is None:
        print(f"\nThe `{section}` section needs cifar-10-batches-bin/ in the folder that CDA_DATA names.")
    return cifar_folder() is not None


def read_cifar(split: str) -> tuple[Bytes, Bytes]:
    """The images and labels of "train" or "test"."""
    folder = cifar_folder()
    assert folder is not None
    files = sorted(folder.glob("data_batch_*.bin" if split == "train" else "test_batch.bin"))
    records = np.concatenate([np.fromfile(file, np.uint8) for file in files]).reshape(-1, 1 + INPUTS)
    return np.ascontiguousarray(records[:, 1:]), records[:, 0]


def write_features(encode: Callable[[Bytes], NDArray[np.float32]], folder: Path) -> None:
    """Write CIFAR-10's features as train.npy and test.npy, with the label in the last column."""
    for split in ("train", "test"):
        images, labels = read_cifar(split)
        np.save(folder / f"{split}.npy", np.column_stack([encode(images), labels]))


def read_features(folder: Path) -> tuple[NDArray[np.float32], NDArray[np.int_]]:
    table = np.load(folder / "train.npy")
    return np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(int)


def probe_objective(features: Any, labels: Any, weights: Any, bias: Any) -> float:
    """The mean log-loss + l2/2 ‖w‖², where w are the `weights` for standardised features."""
    logs = log_softmax((features @ weights.T).astype(float) + bias, axis=1)
    penalty = np.sum((weights * features.std(axis=0, dtype=float)) ** 2)
    return float(PROBE_L2 / 2 * penalty - logs[np.arange(len(labels)), labels].mean())
