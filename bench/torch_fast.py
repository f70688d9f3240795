"""The `fast` preset on CIFAR-10 in PyTorch, with the gradient by hand."""

import functools
import math
import timeit
from collections.abc import Callable

import torch

from torch_paper import by_onednn

COMPONENTS = 448
NOISE = (1.2, 0.5, 0.2)
UNITS = (300, 850, 850)
EPOCHS = 18
BATCH = 256
LEARNING_RATE = 3e-3
WARM_UP_STEPS = 50
THRESHOLD = 1.0
CHUNK = 4096
ROWS_FOR_COMPONENTS = 20_000


@functools.cache
def quicker_product(dtype: torch.dtype) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
    """`@` or oneDNN's own, as the processor has it."""
    left, right = torch.ones(BATCH, COMPONENTS, dtype=dtype), torch.ones(COMPONENTS, max(UNITS), dtype=dtype)
    return min(
        [torch.matmul, lambda a, b: by_onednn(a, b.T)],
        key=lambda way: min(timeit.repeat(lambda: way(left, right), number=1, repeat=5)),
    )


def times(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    if not right.T.is_contiguous():
        right = (
            right.contiguous()
        )  # With gaps in it, oneDNN takes its reference kernel, a hundred times slower.
    return quicker_product(left.dtype)(left, right)


def covariance(images: torch.Tensor, mean: torch.Tensor) -> torch.Tensor:
    """Only blocks on and above the diagonal are multiplied out."""
    width, band = images.shape[1], 512
    upper = torch.zeros(width, width)
    for chunk in images.split(CHUNK):
        centred = chunk - mean
        for first in range(0, width, band):
            upper[first : first + band, first:] += times(
                centred[:, first : first + band].T, centred[:, first:]
            )
    return (upper.triu() + upper.triu(1).T) / len(images)


def top_eigenpairs(matrix: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """By subspace iteration, which is several times quicker than finding them all."""
    basis = torch.randn(len(matrix), count + count // 3)
    for _ in range(6):
        basis = torch.linalg.qr(times(matrix, basis)).Q
    values, vectors = torch.linalg.eigh(basis.T @ matrix @ basis)
    return values[-count:], basis @ vectors[:, -count:]


class Whitening:
    """Principal components times variance^-1/4, then each row over √(its mean square + 0.1)."""

    def __init__(self, images: torch.Tensor) -> None:
        self.mean = torch.stack([chunk.float().sum(0) for chunk in images.split(CHUNK)]).sum(0) / len(images)
        variances, basis = top_eigenpairs(covariance(images[:ROWS_FOR_COMPONENTS], self.mean), COMPONENTS)
        self.projection = basis * (variances**-0.25 / variances.sqrt().mean().sqrt())
        self.gain = 1.0
        self.gain = 1 / self(images[:CHUNK]).std().item()

    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        z = torch.cat([times(chunk - self.mean, self.projection) for chunk in images.split(CHUNK)])
        return z.mul_(z.square().mean(1, keepdim=True).add_(0.1).rsqrt_().mul_(self.gain))


def thresholded(response: torch.Tensor) -> torch.Tensor:
    return torch.threshold_(response, THRESHOLD, 0)


def train_block(rows: torch.Tensor, units: int, level: float, dtype: torch.dtype) -> torch.Tensor:
    live = (torch.randn(COMPONENTS, units) * (0.5 / math.sqrt(COMPONENTS))).T  # Laid out as the gradient is.
    optimizer = torch.optim.Adam([live], LEARNING_RATE, betas=(0.9, 0.99), fused=True)
    live.grad = torch.empty_like(live)
    rounded = live.to(dtype)
    steps, step = EPOCHS * math.ceil(len(rows) / BATCH), 0
    for _ in range(EPOCHS):
        for clean in rows[torch.randperm(len(rows))].split(BATCH):
            noisy = clean.add(torch.randn_like(clean), alpha=level).to(dtype)
            hidden = thresholded(times(noisy, rounded.T))
            error = times(hidden, rounded).float().sub_(clean).to(dtype)
            back = torch.ops.aten.threshold_backward(times(error, rounded.T), hidden, 0)

            # ∂L/∂Wᵀ = errorᵀ hidden + noisyᵀ back, up to a factor that Adam ignores.
            gradient = times(error.T.contiguous(), hidden).add_(times(noisy.T.contiguous(), back))
            live.grad.copy_(gradient.T)
            ramp = min((step + 1) / WARM_UP_STEPS, 1, 3 * (steps - step) / steps)
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * ramp
            optimizer.step()
            rounded.copy_(live)
            step += 1
    return live


def train(rows: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Return the weights, units × components."""
    return torch.cat([train_block(rows, *block, dtype) for block in zip(UNITS, NOISE, strict=True)])
