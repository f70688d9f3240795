"""PyTorch's side."""

import functools
import itertools
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

import torch_deep
import torch_fast
import torch_paper
import workloads

DTYPES = {"float32": torch.float32, "bf16": torch.bfloat16}
TRIAL_SECONDS = 0.25


def version() -> str:
    return f"PyTorch {torch.__version__}"


def _steps_a_second(
    step: Callable[..., None], batches: Iterator[tuple[torch.Tensor, ...]], seconds: float
) -> float:
    for _ in range(3):
        step(*next(batches))
    start, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        step(*next(batches))
        steps += 1
    return steps / elapsed


def _rate(step: Callable[[torch.Tensor], None], batch: int, seconds: float) -> float:
    images = torch.from_numpy(workloads.random_images())
    order = itertools.cycle(torch.randperm(len(images)).split(batch))
    return batch * _steps_a_second(step, ((images[rows] / 255,) for rows in order), seconds)


@functools.cache
def _fastest_variant(batch: int, precision: str) -> torch_paper.Variant:
    """Which way of writing the step is quickest depends on the processor, so try them all."""
    dtype = DTYPES[precision]
    return max(
        torch_paper.variants(dtype),
        key=lambda variant: _rate(torch_paper.ByHand(dtype, variant), batch, TRIAL_SECONDS),
    )


def step_rate(batch: int, precision: str, seconds: float) -> float:
    return _rate(torch_paper.ByHand(DTYPES[precision], _fastest_variant(batch, precision)), batch, seconds)


def autograd_step_rate(batch: int, precision: str, seconds: float) -> float:
    return _rate(torch_paper.Autograd(DTYPES[precision]), batch, seconds)


@functools.cache
def _deep_steps() -> dict[str, Callable[[torch.Tensor, torch.Tensor], None]]:
    return {name: make() for name, make in torch_deep.WAYS.items()}


def deep_rates(seconds: float) -> dict[str, float]:
    """Rows a second, for each way of writing the step."""
    inputs, targets = (torch.rand(workloads.ROWS, n) for n in (workloads.DEEP_INPUTS, workloads.DEEP_OUTPUTS))
    order = torch.randperm(workloads.ROWS).split(workloads.DEEP_BATCH)
    return {
        name: workloads.DEEP_BATCH
        * _steps_a_second(step, ((inputs[i], targets[i]) for i in itertools.cycle(order)), seconds)
        for name, step in _deep_steps().items()
    }


def fast_recipe(seed: int, folder: Path) -> float:
    """Seconds from the files to a model. The features go into `folder`."""
    torch.manual_seed(seed)
    start = time.perf_counter()
    images = torch.from_numpy(workloads.read_cifar("train")[0])
    whiten = torch_fast.Whitening(images)
    weights = torch_fast.train(whiten(images), torch.bfloat16 if workloads.has_bf16() else torch.float32)
    seconds = time.perf_counter() - start
    workloads.write_features(lambda x: (whiten(torch.from_numpy(x)) @ weights.T).relu_().numpy(), folder)
    return seconds


def peak_rate(precision: str) -> float:
    """Operations a second in the quickest of some large oneDNN products."""
    left, right = (
        torch.randn(rows, workloads.INPUTS).to(DTYPES[precision]) for rows in (2048, workloads.UNITS)
    )
    least = min(timeit.repeat(lambda: torch_paper.by_onednn(left, right), number=1, repeat=10))
    return float(2 * len(left) * right.numel() / least)


def encode_seconds() -> float:
    images = torch.from_numpy(workloads.random_images(workloads.ENCODED_ROWS))
    weights, bias = torch_paper.initial_weights() / 255, torch.zeros(workloads.UNITS)
    start = time.perf_counter()
    features = torch.from_numpy(
        np.empty((len(images), workloads.UNITS), np.float32)
    )  # NumPy asks for huge pages.
    for chunk, out in zip(images.split(2048), features.split(2048), strict=True):
        torch.sigmoid(torch_paper.by_onednn(chunk.float(), weights, bias), out=out)
    return time.perf_counter() - start
