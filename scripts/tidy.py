"""Run clang-tidy on every unit of the build: a folder of C++ files, or one file of kernels."""

import argparse
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def find_units() -> dict[str, list[str]]:
    """Return each unit with its compiler's flags, less the precompiled header, which only GCC can read."""
    return {
        entry["file"]: shlex.split(re.sub(r" -include \S+| -o .*", "", entry["command"]))[1:]
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if not re.search(r"/nanobind/|/_deps/|cmake_pch|\.cu$", entry["file"])  # Only nvcc reads the last.
    }


def lint(unit: str, flags: list[str]) -> str:
    """Return clang-tidy's findings: nothing if the unit is clean."""
    command = [
        "clang-tidy",
        "--quiet",
        f"--config-file={ROOT / '.clang-tidy'}",
        "--header-filter=.*",  # Other people's headers are system headers, which it leaves out.
        unit,
        "--",
        *flags,
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if result.returncode == 0 else result.stdout or result.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    jobs = parser.parse_args().jobs
    units = find_units()
    with ThreadPoolExecutor(jobs) as pool:
        findings = "".join(pool.map(lint, units, units.values()))
    print(f"clang-tidy read {len(units)} units")
    sys.exit(findings or None)


if __name__ == "__main__":
    main()
