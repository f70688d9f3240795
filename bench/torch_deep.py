"""One step of a deep network in PyTorch: masking, residual layers with norm and SiLU, squared loss, AdamW."""

from collections.abc import Callable

import torch
from torch.nn import functional

from torch_paper import by_onednn
from workloads import DEEP_DEPTH, DEEP_INPUTS, DEEP_OUTPUTS, DEEP_UNITS, NOISE

aten = torch.ops.aten
SHAPES = [
    (DEEP_UNITS, DEEP_INPUTS),
    *[(DEEP_UNITS, DEEP_UNITS)] * (DEEP_DEPTH - 1),
    (DEEP_OUTPUTS, DEEP_UNITS),
]


class Autograd:
    """The step as people write it, compiled or not."""

    def __init__(self, is_compiled: bool) -> None:
        self.layers = torch.nn.ModuleList(torch.nn.Linear(inputs, outputs) for outputs, inputs in SHAPES)
        self.optimizer = torch.optim.AdamW(self.layers.parameters(), betas=(0.9, 0.99), fused=True)
        self.run = torch.compile(self.loss) if is_compiled else self.loss

    def loss(self, clean: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        y = self.layers[0](clean * (torch.rand_like(clean) >= NOISE))
        for layer in self.layers[1:-1]:
            y = y + functional.silu(layer(functional.layer_norm(y, [DEEP_UNITS])))
        return functional.mse_loss(self.layers[-1](y), targets, reduction="sum") / len(clean)

    def __call__(self, clean: torch.Tensor, targets: torch.Tensor) -> None:
        self.optimizer.zero_grad()
        self.run(clean, targets).backward()
        self.optimizer.step()


class ByHand:
    """The gradient written out, with every product through oneDNN or through MKL."""

    def __init__(self, uses_onednn: bool) -> None:
        self.weights = [torch.nn.init.xavier_uniform_(torch.empty(shape)) for shape in SHAPES]
        self.biases = [torch.zeros(outputs) for outputs, _ in SHAPES]
        self.optimizer = torch.optim.AdamW(self.weights + self.biases, betas=(0.9, 0.99), fused=True)
        self.linear = by_onednn if uses_onednn else functional.linear

    def descend(self, k: int, x: torch.Tensor, delta: torch.Tensor) -> None:
        self.weights[k].grad, self.biases[k].grad = self.linear(delta.T, x.T), delta.sum(0)

    def __call__(self, clean: torch.Tensor, targets: torch.Tensor) -> None:
        noisy = torch.rand_like(clean).ge_(NOISE).mul_(clean)
        y = self.linear(noisy, self.weights[0], self.biases[0])
        kept = []
        for k in range(1, DEEP_DEPTH):
            normed, mean, scale = aten.native_layer_norm(y, [DEEP_UNITS], None, None, 1e-5)
            response = self.linear(normed, self.weights[k], self.biases[k])
            kept.append((k, y, normed, mean, scale, response))
            y = functional.silu(response).add_(y)
        error = self.linear(y, self.weights[-1], self.biases[-1]).sub_(targets).mul_(2 / len(clean))
        self.descend(-1, y, error)
        delta = self.linear(error, self.weights[-1].T)
        for k, y, normed, mean, scale, response in reversed(kept):
            inner = aten.silu_backward(delta, response)
            self.descend(k, normed, inner)
            back = self.linear(inner, self.weights[k].T)
            wanted = [True, False, False]
            delta += aten.native_layer_norm_backward(back, y, [DEEP_UNITS], mean, scale, None, None, wanted)[
                0
            ]
        self.descend(0, noisy, delta)
        self.optimizer.step()


WAYS: dict[str, Callable[[], Callable[[torch.Tensor, torch.Tensor], None]]] = {
    "autograd": lambda: Autograd(False),
    "compiled": lambda: Autograd(True),
    "by hand, MKL": lambda: ByHand(False),
    "by hand, oneDNN": lambda: ByHand(True),
}
