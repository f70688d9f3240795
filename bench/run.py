"""Measure cda beside its peers, in one run and in turns, and print Markdown tables."""

import argparse
import os
import platform
import re
from collections.abc import Callable

import denoise
import errors
import ranks
import scaling
import speed
import workloads
from harness import COMMAND, Bench, Side, print_heading, print_row


def quality(bench: Bench) -> None:
    for table in denoise.tables(COMMAND, bench.repeats):
        print_heading(table.title, *table.columns)
        for name, cells in table.rows.items():
            print_row(name, *cells)


SPEED: dict[str, Callable[[Bench], None]] = {
    "step": speed.step,
    "deep": speed.deep,
    "threads": speed.threads,
    "together": speed.together,
    "encode": speed.encode,
    "fast": speed.fast,
    "probe": speed.probe,
}
SECTIONS = SPEED | {
    "ranks": ranks.table,
    "scaling": scaling.tables,
    "denoise": quality,
    "error": errors.test_errors,
    "few-labels": errors.few_labels,
    "ablation": errors.ablation,
}
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def processor() -> str:
    name = re.search(r"^model name\s*: (.*)$", workloads.cpu_info(), re.MULTILINE)
    return name[1] if name else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"any of {', '.join(SECTIONS)}; by default those on speed",
    )
    parser.add_argument("--repeats", type=int, default=3, help="turns for each side (default 3)")
    parser.add_argument("--seconds", type=float, default=3, help="length of a `step` turn (default 3)")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both sides (default all)")
    parser.add_argument("--avx2", action="store_true", help="cap both sides to AVX2, as on most laptops")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no section is called {unknown.pop()}; choose from {', '.join(SECTIONS)}")

    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(args.threads)
    os.environ.update(AVX2 if args.avx2 else {})
    bench = Bench(Side("ours"), Side("peer"), args.repeats, args.seconds)
    print(
        f"{processor()}; threads: {args.threads}; {bench.ours('version')}, {bench.peer('version')}, ", end=""
    )
    print(f"Python {platform.python_version()}.")
    print(f"Each cell is the median (least to most) over turns, of which there were {args.repeats}.")
    for name in args.sections or SPEED:
        SECTIONS[name](bench)


if __name__ == "__main__":
    main()
