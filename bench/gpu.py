"""Training steps on a GPU, beside PyTorch with torch.compile and CUDA graphs. It needs only PyTorch."""

import argparse
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import Side, print_heading, print_row, ratios, spread

CASES = [
    ("paper", 20, "float32"),
    ("paper", 20, "tf32"),
    ("paper", 20, "bf16"),
    ("paper", 1024, "bf16"),
    ("table", 128, "float32"),
    ("table", 128, "bf16"),
]
STEPS = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpu_step", help="the program that cuda/ builds")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    peers = {case: Side("torch_gpu") for case in CASES}
    with ThreadPoolExecutor(len(CASES)) as pool:  # They compile side by side, and then idle.
        list(pool.map(lambda case: peers[case]("prepare", *case), CASES))

    print_heading("A step on a GPU, in µs", "Network", "Batch", "Precision", "cda", "PyTorch", "Ratio")
    with subprocess.Popen([args.gpu_step], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as step:
        assert step.stdin
        assert step.stdout
        for case, peer in peers.items():
            ours, theirs = [], []
            for _ in range(args.repeats):
                print(*case, STEPS, file=step.stdin, flush=True)
                ours.append(float(step.stdout.readline()))
                theirs.append(peer("microseconds_a_step", *case, STEPS))
            print_row(*case, spread(ours, ".1f"), spread(theirs, ".1f"), ratios(theirs, ours))


if __name__ == "__main__":
    main()
