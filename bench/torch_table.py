"""The `table` preset in PyTorch, with the gradient by hand and frozen blocks skipped."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors import safe_open

from torch_paper import by_onednn
from workloads import TABLE_EPOCHS

VALUE_WEIGHT = 4
WARM_UP_STEPS = 50


class Table:
    """A headerless file in the coding of one of cda's models, whose options the peer takes too."""

    def __init__(self, file: Path, model: Path) -> None:
        with safe_open(model, "np") as saved:
            layer = json.loads(saved.metadata()["description"])["layers"][0]
        self.options, preparation = layer["config"], layer["preparation"]
        frame = pd.read_csv(file, header=None, skipinitialspace=True, na_values="?")
        parts, fields, are_classes = [], [], []
        for j, (column, coding) in enumerate(
            zip(preparation["columns"], preparation["codings"], strict=True)
        ):
            if coding["lows"]:
                values = frame[[j]].to_numpy() - column["origin"]
                bins = np.searchsorted(coding["lows"][1:], values, side="right") == np.arange(
                    coding["classes"]
                )
                parts.append(np.hstack([(values - coding["mean"]) / coding["spread"], bins]))
            else:
                parts.append(frame[[j]].to_numpy() == np.array(column["categories"], object))
            fields += [j] * parts[-1].shape[1]
            are_classes += [False] * bool(coding["lows"]) + [True] * coding["classes"]
        self.rows = torch.from_numpy(np.hstack(parts).astype(np.float32))
        self.members = torch.eye(len(parts))[fields]  # Inputs × columns. Products with it sum over a column.
        self.classes = torch.tensor(are_classes).float()

    def error(self, outputs: torch.Tensor, clean: torch.Tensor, losses: list[float] | None) -> torch.Tensor:
        """∂L/∂outputs: a softmax for each column's classes, and a squared error for its value."""
        powers = outputs.clamp(max=60).exp_().mul_(self.classes)
        held, totals = (clean * self.classes) @ self.members, powers @ self.members
        differences = (outputs - clean).mul_(1 - self.classes)
        if losses is not None:
            surprise = (held * totals.log()).sum() - (clean * self.classes * outputs).sum()
            losses.append(float(surprise + VALUE_WEIGHT * differences.square().sum()))
        error = powers.mul_((held / totals) @ self.members.T).addcmul_(clean, self.classes, value=-1)
        return error.add_(differences, alpha=2 * VALUE_WEIGHT)


def product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    return left @ right if left.dtype == torch.bfloat16 else by_onednn(left, right.T)


def train_stage(table: Table, stage: int, tensors: list[torch.Tensor], dtype: torch.dtype) -> float:
    """Return the last epoch's loss. The preset has two blocks, so at most one is frozen."""
    options, rows = table.options, table.rows
    done = options["units"][0] * stage
    frozen = [tensor[:done].to(dtype) for tensor in tensors[:3]]
    live = [*(tensor[done:] for tensor in tensors[:3]), tensors[3]]
    optimizer = torch.optim.Adam(live, options["learning_rate"], betas=(0.9, 0.99), fused=True)
    steps, step = TABLE_EPOCHS * math.ceil(len(rows) / options["batch_size"]), 0
    losses: list[float] = []
    for epoch in range(TABLE_EPOCHS):
        for clean in rows[torch.randperm(len(rows))].split(options["batch_size"]):
            draws = torch.rand(len(clean), table.members.shape[1]) @ table.members.T
            noisy = (clean * (draws >= options["noise"][stage])).to(dtype)
            encoder, decoder, bias = (tensor.to(dtype) for tensor in live[:3])
            hidden = by_onednn(noisy, encoder, bias).relu_()
            outputs = product(hidden, decoder).float().add_(live[3])
            if stage > 0:
                noisier = (clean * (draws >= options["noise"][0])).to(dtype)
                outputs += product(by_onednn(noisier, frozen[0], frozen[2]).relu_(), frozen[1])
            error = table.error(outputs, clean, losses if epoch == TABLE_EPOCHS - 1 else None).to(dtype)
            back = torch.ops.aten.threshold_backward(product(error, decoder.T), hidden, 0)
            gradients = product(back.T, noisy), product(hidden.T, error), back.sum(0), error.sum(0)
            for tensor, gradient in zip(live, gradients, strict=True):
                tensor.grad = gradient.float()
            ramp = min((step + 1) / WARM_UP_STEPS, 1, 3 * (steps - step) / steps)
            optimizer.param_groups[0]["lr"] = options["learning_rate"] * ramp
            optimizer.step()
            step += 1
    return sum(losses) / len(rows)


def train(table: Table, dtype: torch.dtype) -> float:
    units, inputs = sum(table.options["units"]), table.rows.shape[1]
    weights = [torch.nn.init.xavier_uniform_(torch.empty(units, inputs)) for _ in range(2)]
    tensors = [*weights, torch.zeros(units), torch.zeros(inputs)]
    train_stage(table, 0, tensors, dtype)
    return train_stage(table, 1, tensors, dtype)
