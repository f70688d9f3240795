"""The sizes and data that both sides work on."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

INPUTS = 3072
UNITS = 2000
NOISE = 0.2
LEARNING_RATE = 0.02
ROWS = 5120  # Whole batches of 20 and of 256.


def random_images() -> Bytes:
    return np.random.default_rng(0).integers(256, size=(ROWS, INPUTS), dtype=np.uint8)


def cpu_info() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def has_bf16() -> bool:
    return re.search(r"\b(avx512_|amx_)?bf16\b", cpu_info()) is not None


def cifar_folder() -> Path | None:
    data = os.environ.get("CDA_DATA")
    return folder if data and (folder := Path(data, "cifar-10-batches-bin")).is_dir() else None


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
