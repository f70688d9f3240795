"""PyTorch's side."""

import functools
import itertools
import time
from collections.abc import Callable
from pathlib import Path

import torch

import torch_fast
import torch_paper
import workloads

DTYPES = {"float32": torch.float32, "bf16": torch.bfloat16}
TRIAL_SECONDS = 0.5


def version() -> str:
    return f"PyTorch {torch.__version__}"


def _rate(step: Callable[[torch.Tensor], None], batch: int, seconds: float) -> float:
    images = torch.from_numpy(workloads.random_images())
    batches = (images[rows] / 255 for rows in itertools.cycle(torch.randperm(len(images)).split(batch)))
    for _ in range(3):
        step(next(batches))
    start, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        step(next(batches))
        steps += 1
    return steps * batch / elapsed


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


def fast_recipe(seed: int, folder: Path) -> float:
    """Seconds from images in memory to a model. The features go into `folder`."""
    images = torch.from_numpy(workloads.read_cifar("train")[0])
    torch.manual_seed(seed)
    start = time.perf_counter()
    whiten = torch_fast.Whitening(images)
    weights = torch_fast.train(whiten(images), torch.bfloat16 if workloads.has_bf16() else torch.float32)
    seconds = time.perf_counter() - start
    workloads.write_features(lambda x: (whiten(torch.from_numpy(x)) @ weights.T).relu_().numpy(), folder)
    return seconds
