"""The `fast` preset on CIFAR-10 in PyTorch, with the gradient by hand and frozen blocks skipped."""

import math

import torch

COMPONENTS = 448
NOISE = (0.7, 0.3)
UNITS = (700, 1300)
EPOCHS = 10
BATCH = 256
LEARNING_RATE = 3e-3
WARM_UP_STEPS = 50
THRESHOLD = 1.0
CHUNK = 4096
ROWS_FOR_COMPONENTS = 20_000


def covariance(images: torch.Tensor, mean: torch.Tensor) -> torch.Tensor:
    """Only blocks on and above the diagonal are multiplied out."""
    width, band = images.shape[1], 512
    upper = torch.zeros(width, width)
    for chunk in images.split(CHUNK):
        centred = chunk - mean
        for first in range(0, width, band):
            upper[first : first + band, first:].addmm_(centred[:, first : first + band].T, centred[:, first:])
    return (upper.triu() + upper.triu(1).T) / len(images)


def top_eigenpairs(matrix: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """By subspace iteration, which is several times quicker than finding them all."""
    basis = torch.randn(len(matrix), count + count // 3)
    for _ in range(6):
        basis = torch.linalg.qr(matrix @ basis).Q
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
        z = torch.cat([(chunk - self.mean) @ self.projection for chunk in images.split(CHUNK)])
        return z.mul_(z.square().mean(1, keepdim=True).add_(0.1).rsqrt_().mul_(self.gain))


def thresholded(response: torch.Tensor) -> torch.Tensor:
    return torch.threshold_(response, THRESHOLD, 0)


def train_stage(
    rows: torch.Tensor,
    frozen: list[tuple[torch.Tensor, float]],
    live: torch.Tensor,
    level: float,
    dtype: torch.dtype,
) -> None:
    """Train `live` at noise `level`, beside `frozen` blocks that each have their own."""
    optimizer = torch.optim.Adam([live], LEARNING_RATE, betas=(0.9, 0.99), fused=True)
    live.grad = torch.empty_like(live)
    rounded = live.to(dtype)
    steps, step = EPOCHS * math.ceil(len(rows) / BATCH), 0
    for _ in range(EPOCHS):
        for clean in rows[torch.randperm(len(rows))].split(BATCH):
            noise = torch.randn_like(clean)
            noisy = clean.add(noise, alpha=level).to(dtype)
            hidden = thresholded(noisy @ rounded.T)
            error = (hidden @ rounded).float().sub_(clean)
            for weights, own_level in frozen:
                error += thresholded(clean.add(noise, alpha=own_level).to(dtype) @ weights.T) @ weights
            error = error.to(dtype)
            back = torch.ops.aten.threshold_backward(error @ rounded.T, hidden, 0)

            # ∂L/∂Wᵀ = errorᵀ hidden + noisyᵀ back, up to a factor that Adam ignores.
            live.grad.copy_((error.T.contiguous() @ hidden).addmm_(noisy.T.contiguous(), back).T)
            ramp = min((step + 1) / WARM_UP_STEPS, 1, 3 * (steps - step) / steps)
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * ramp
            optimizer.step()
            rounded.copy_(live)
            step += 1


def train(rows: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Return the weights, units × components."""
    live = torch.randn(sum(UNITS), COMPONENTS) * (0.5 / math.sqrt(COMPONENTS))
    frozen: list[tuple[torch.Tensor, float]] = []
    blocks = []
    for level, units in zip(NOISE, UNITS, strict=True):
        live = live.T.contiguous().T  # Laid out as the gradient's product is.
        train_stage(rows, frozen, live, level, dtype)
        block, live = live[:units], live[units:]
        blocks.append(block)
        frozen.append((block.to(dtype), level))
    return torch.cat(blocks)
