"""One step of the `paper` preset in PyTorch: masking, sigmoids, tied weights, cross-entropy, SGD.

Under bf16 the products are bf16 and the master weights float32, as in cda.
"""

import itertools
from typing import NamedTuple

import torch
from torch.nn import functional

from workloads import INPUTS, LEARNING_RATE, NOISE, UNITS


def initial_weights() -> torch.Tensor:
    return torch.nn.init.xavier_uniform_(torch.empty(UNITS, INPUTS))


def by_onednn(rows: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """rows weightsᵀ + bias. `@` sends float32 to MKL, which runs at half the speed on AMD's processors."""
    return torch.ops.mkldnn._linear_pointwise(rows, weights, bias, "none", [], "")


def masked(clean: torch.Tensor) -> torch.Tensor:
    return torch.rand_like(clean).ge_(NOISE).mul_(clean)


class Autograd:
    """The step as people write it."""

    def __init__(self, dtype: torch.dtype) -> None:
        self.weights = initial_weights().requires_grad_()
        self.hidden_bias = torch.zeros(UNITS, requires_grad=True)
        self.visible_bias = torch.zeros(INPUTS, requires_grad=True)
        self.optimizer = torch.optim.SGD([self.weights, self.hidden_bias, self.visible_bias], LEARNING_RATE)
        self.dtype = dtype

    def __call__(self, clean: torch.Tensor) -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            hidden = functional.linear(masked(clean), self.weights, self.hidden_bias).sigmoid()
            logits = torch.addmm(self.visible_bias, hidden, self.weights)
        loss = functional.binary_cross_entropy_with_logits(logits.float(), clean, reduction="sum")
        self.optimizer.zero_grad()
        (loss / len(clean)).backward()
        self.optimizer.step()


def update_and_round(
    weights: torch.Tensor, rounded: torch.Tensor, gradient: torch.Tensor, rate: float
) -> None:
    """Compiled, this is one pass over the weights in place of two."""
    rounded.copy_(weights.sub_(gradient.float() * rate))


class Variant(NamedTuple):
    """Choices that change the speed of the step, and its result only by rounding."""

    inputs_first: bool  # Weights lie in memory as inputs × units.
    weights_left: bool  # Products are taken transposed, with the weights as their left factor.
    float32_update: bool  # The gradient's product is float32 and in place, whatever the others are.
    onednn: bool  # Float32 products go to oneDNN.
    compiled: bool  # The update of bf16's two copies of the weights is compiled.


def variants(dtype: torch.dtype) -> list[Variant]:
    either = [False, True]
    last_two = (either, [False]) if dtype == torch.float32 else ([False], either)
    every = [Variant(*choice) for choice in itertools.product(either, either, either, *last_two)]
    return [variant for variant in every if not (variant.compiled and variant.float32_update)]


class ByHand:
    """The gradient by hand, both of its terms in one product, the update in place, and no loss."""

    def __init__(self, dtype: torch.dtype, variant: Variant) -> None:
        self.weights = initial_weights().T.contiguous().T if variant.inputs_first else initial_weights()
        self.hidden_bias = torch.zeros(UNITS)
        self.visible_bias = torch.zeros(INPUTS)
        self.rounded = self.weights.to(dtype)  # The same tensor under float32.
        self.gradient = torch.empty_like(self.rounded)
        self.variant = variant
        self.update_and_round = torch.compile(update_and_round)

    def product(self, rows: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        rows = rows.to(weights.dtype)
        if self.variant.onednn:
            result = by_onednn(weights.T, rows).T if self.variant.weights_left else by_onednn(rows, weights.T)
        else:
            result = (weights.T @ rows.T).T if self.variant.weights_left else rows @ weights
        return result.contiguous().float()

    def __call__(self, clean: torch.Tensor) -> None:
        noisy = masked(clean)
        hidden = self.product(noisy, self.rounded.T).add_(self.hidden_bias).sigmoid_()
        error = self.product(hidden, self.rounded).add_(self.visible_bias).sigmoid_().sub_(clean)
        back = torch.ops.aten.sigmoid_backward(self.product(error, self.rounded.T), hidden)

        # ∂L/∂W = hiddenᵀ error + backᵀ noisy
        left, right = torch.cat([hidden, back]).T, torch.cat([error, noisy])
        rate = LEARNING_RATE / len(clean)
        if self.variant.float32_update:
            self.weights.addmm_(left, right, alpha=-rate)
        elif self.variant.onednn:
            gradient = by_onednn(right.T, left).T if self.variant.inputs_first else by_onednn(left, right.T)
            self.weights.sub_(gradient, alpha=rate)
        else:
            torch.mm(left.to(self.rounded.dtype), right.to(self.rounded.dtype), out=self.gradient)
            if self.variant.compiled:
                self.update_and_round(self.weights, self.rounded, self.gradient, rate)
            else:
                self.weights.sub_(self.gradient, alpha=rate)
        if self.rounded is not self.weights and not self.variant.compiled:
            self.rounded.copy_(self.weights)
        self.hidden_bias.sub_(back.sum(0), alpha=rate)
        self.visible_bias.sub_(error.sum(0), alpha=rate)
