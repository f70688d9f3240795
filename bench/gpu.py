"""The `paper` step on a GPU, beside PyTorch with torch.compile and CUDA graphs. It needs only PyTorch."""

import argparse
import importlib
import importlib.util
import subprocess

from harness import print_heading, print_row, ratios, spread

CASES = [(20, "float32"), (20, "tf32"), (20, "bf16"), (1024, "bf16")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpu_check", help="the program that cuda/ builds")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    peer = importlib.import_module("torch_gpu") if importlib.util.find_spec("torch") else None

    print_heading("`paper` step on a GPU, in rows/s", "Batch", "Precision", "cda", "PyTorch", "Ratio")
    for batch, precision in CASES:
        ours, theirs = [], []
        for _ in range(args.repeats):
            ours.append(float(subprocess.check_output([args.gpu_check, str(batch), precision])))
            if peer:
                theirs.append(peer.step_rate(batch, precision))
        beside = (spread(theirs, ",.0f"), ratios(ours, theirs)) if peer else ("not installed", "")
        print_row(batch, precision, spread(ours, ",.0f"), *beside)


if __name__ == "__main__":
    main()
