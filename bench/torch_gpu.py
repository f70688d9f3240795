"""The `paper` step in PyTorch on a GPU: the gradient by hand, compiled, and replayed as a CUDA graph."""

import time

import torch

INPUTS, UNITS, NOISE, LEARNING_RATE = 3072, 2000, 0.2, 0.02  # As in cuda/gpu_check.cpp.
BATCHES, STEPS = 50, 1000


@torch.compile(dynamic=False)  # type: ignore[untyped-decorator]
def step(tensors: dict[str, torch.Tensor]) -> None:
    weights, rounded, cursor = tensors["weights"], tensors["rounded"], tensors["cursor"]
    clean = tensors["pixels"][tensors["order"][cursor][0]] / 255
    cursor.add_(1).remainder_(BATCHES)
    noisy = (clean * (torch.rand_like(clean) >= NOISE)).to(rounded.dtype)
    hidden = (noisy @ rounded.T + tensors["hidden_bias"]).sigmoid().to(rounded.dtype)
    error = ((hidden @ rounded + tensors["visible_bias"]).sigmoid() - clean).to(rounded.dtype)
    back = (error @ rounded.T) * hidden * (1 - hidden)

    # ∂L/∂W = hiddenᵀ error + backᵀ noisy
    left, right, rate = torch.cat([hidden, back]).T, torch.cat([error, noisy]), LEARNING_RATE / len(clean)
    if rounded is weights:
        weights.addmm_(left, right, alpha=-rate)
    else:
        rounded.copy_(weights.sub_(left @ right, alpha=rate))
    tensors["hidden_bias"].sub_(back.sum(0), alpha=rate)
    tensors["visible_bias"].sub_(error.sum(0), alpha=rate)


def step_rate(batch: int, precision: str) -> float:
    torch.set_float32_matmul_precision("high" if precision == "tf32" else "highest")
    with torch.device("cuda"):
        weights = torch.nn.init.xavier_uniform_(torch.empty(UNITS, INPUTS))
        tensors = {
            "weights": weights,
            "rounded": weights.bfloat16() if precision == "bf16" else weights,
            "hidden_bias": torch.zeros(UNITS),
            "visible_bias": torch.zeros(INPUTS),
            "pixels": torch.randint(256, (BATCHES * batch, INPUTS), dtype=torch.uint8),
            "order": torch.randperm(BATCHES * batch).view(BATCHES, batch),
            "cursor": torch.zeros(1, dtype=torch.int64),
        }
    step(tensors)  # Compiling can't be captured.
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step(tensors)

    def timed_run() -> float:
        start = time.perf_counter()
        for _ in range(STEPS):
            graph.replay()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    timed_run()
    return STEPS * batch / timed_run()
