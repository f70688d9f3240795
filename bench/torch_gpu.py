"""The steps of gpu_step.cpp in PyTorch: compiled, and replayed as CUDA graphs of ten steps each."""

import functools
import time
from collections.abc import Callable

import torch
from torch.nn import functional

ROWS, STEPS_IN_A_GRAPH = 51_200, 10


class Batches:
    def __init__(self, size: int) -> None:
        self.order = torch.randperm(ROWS).view(-1, size)
        self.taken = torch.zeros(1, dtype=torch.int64)

    def rows(self) -> torch.Tensor:
        return self.order[self.taken % len(self.order)][0]


class Paper:
    """The gradient by hand. In bf16, its product either goes straight into the weights or is added after."""

    def __init__(self, batch: int, dtype: torch.dtype, adds_after: bool) -> None:
        self.weights = torch.nn.init.xavier_uniform_(torch.empty(2000, 3072))
        self.rounded = self.weights.to(dtype)
        self.hidden_bias, self.visible_bias = torch.zeros(2000), torch.zeros(3072)
        self.pixels = torch.randint(256, (ROWS, 3072), dtype=torch.uint8)
        self.batches, self.rate, self.adds_after = Batches(batch), 0.02 / batch, adds_after

    @torch.compile(dynamic=False)  # type: ignore[untyped-decorator]
    def descend(self) -> tuple[torch.Tensor, torch.Tensor]:
        rounded = self.rounded
        clean = self.pixels[self.batches.rows()] / 255
        self.batches.taken.add_(1)
        noisy = (clean * (torch.rand_like(clean) >= 0.2)).to(rounded.dtype)
        hidden = (noisy @ rounded.T + self.hidden_bias).sigmoid().to(rounded.dtype)
        error = ((hidden @ rounded + self.visible_bias).sigmoid() - clean).to(rounded.dtype)
        back = (error @ rounded.T) * hidden * (1 - hidden)
        self.hidden_bias.sub_(back.sum(0), alpha=self.rate)
        self.visible_bias.sub_(error.sum(0), alpha=self.rate)

        # ∂L/∂W = hiddenᵀ error + backᵀ noisy
        left, right = torch.cat([hidden, back]).T, torch.cat([error, noisy])
        if self.adds_after:
            rounded.copy_(self.weights.sub_(left @ right, alpha=self.rate))
        return left, right

    def __call__(self) -> None:
        left, right = self.descend()
        if self.rounded is self.weights:
            self.weights.addmm_(left, right, alpha=-self.rate)
        elif not self.adds_after:
            torch.addmm(self.weights, left, right, torch.float32, alpha=-self.rate, out=self.weights)
            self.rounded.copy_(self.weights)


class Table:
    """Six members in batched products. Every column has as many bins, which suits PyTorch."""

    MEMBERS, COLUMNS, BINS, UNITS = 6, 16, 14, 256

    def __init__(self, batch: int, dtype: torch.dtype) -> None:
        widths = [12 * self.COLUMNS, *[self.UNITS] * 3]
        self.parameters = [torch.randn(self.MEMBERS, width, self.UNITS) / 16 for width in widths]
        self.parameters += [torch.zeros(self.MEMBERS, 1, self.UNITS) for _ in widths]
        self.rounded = [tensor.detach().to(dtype).requires_grad_() for tensor in self.parameters]
        self.states = [[torch.zeros_like(tensor) for _ in range(3)] for tensor in self.parameters]
        self.inputs = torch.rand(ROWS, self.COLUMNS, 12)
        self.bins = functional.one_hot(torch.randint(self.BINS, (ROWS, self.COLUMNS))).float()
        self.positions = torch.arange(2, 2 + self.BINS) / 4 - 2
        self.batches, self.dtype = Batches(batch), dtype

    @torch.compile(dynamic=False)  # type: ignore[untyped-decorator]
    def loss(self) -> torch.Tensor:
        def linear(k: int, x: torch.Tensor) -> torch.Tensor:
            return (x.to(self.dtype) @ self.rounded[k]).float() + self.rounded[4 + k]

        rows = self.batches.rows()
        levels = 0.13 + 0.82 * torch.rand(self.MEMBERS, len(rows), 1, 1) ** 3
        hidden = torch.rand(self.MEMBERS, len(rows), self.COLUMNS, 1) < levels
        y = functional.silu(linear(0, (self.inputs[rows] * ~hidden).flatten(2)))
        for k in (1, 2):
            y = y + functional.silu(linear(k, functional.layer_norm(y, [self.UNITS])))
        outputs = linear(3, functional.layer_norm(y, [self.UNITS])).unflatten(2, (self.COLUMNS, -1))
        centre, sharpness, free = outputs.split([1, 1, self.BINS], 3)
        z = (self.positions - centre) * sharpness.clamp(max=4).exp()
        logits = 0.2 * free - 4 * (1 + z * z / 4).sqrt()
        return -(logits.log_softmax(3) * self.bins[rows] * hidden).sum() / len(rows)

    @torch.compile(dynamic=False)  # type: ignore[untyped-decorator]
    def descend(self, gradients: list[torch.Tensor]) -> None:
        """AdamW, and a running mean of the weights."""
        age = self.batches.taken.add_(1)
        rate = 0.005 * (1 - 0.99**age).sqrt() / (1 - 0.9**age)
        for theta, rounded, (m, v, mean), gradient in zip(
            self.parameters, self.rounded, self.states, gradients, strict=True
        ):
            m.lerp_(gradient.float(), 0.1)
            v.lerp_(gradient.float().square(), 0.01)
            theta.mul_(1 - 0.005 * 0.05).sub_(rate * m / (v.sqrt() + 1e-8))
            mean.lerp_(theta, 0.01)
            if self.dtype != torch.float32:
                rounded.copy_(theta)

    def __call__(self) -> None:
        gradients = torch.autograd.grad(self.loss(), self.rounded)
        with torch.no_grad():
            self.descend(list(gradients))


def captured(step: Callable[[], None]) -> torch.cuda.CUDAGraph:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        step()  # Compiling can't be captured.
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        for _ in range(STEPS_IN_A_GRAPH):
            step()
    return graph


@functools.cache
def ways(network: str, batch: int, precision: str) -> dict[Callable[[], None], torch.cuda.CUDAGraph]:
    torch.set_float32_matmul_precision("high" if precision == "tf32" else "highest")
    torch.set_default_device("cuda")
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    orders = (False, True) if precision == "bf16" else (False,)
    steps = [Table(batch, dtype)] if network == "table" else [Paper(batch, dtype, after) for after in orders]
    return {step: captured(step) for step in steps}


def prepare(network: str, batch: int, precision: str) -> None:
    ways(network, batch, precision)


def microseconds_a_step(network: str, batch: int, precision: str, steps: int) -> float:
    """Of the quickest way."""

    def timed_run(graph: torch.cuda.CUDAGraph) -> float:
        start = time.perf_counter()
        for _ in range(steps // STEPS_IN_A_GRAPH):
            graph.replay()
        torch.cuda.synchronize()
        return 1e6 * (time.perf_counter() - start) / steps

    return min(timed_run(graph) for graph in ways(network, batch, precision).values() for _ in range(2))
