"""Run clang-tidy on every unit of the build: a folder of C++ files, or one file of kernels."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def find_units() -> list[str]:
    files = [entry["file"] for entry in json.loads((BUILD / "compile_commands.json").read_text())]
    ours = {file for file in files if "/nanobind/" not in file and "/_deps/" not in file}
    return sorted(file for file in ours if not file.endswith(".cu"))  # Only nvcc reads those.


def lint(unit: str) -> str:
    """Return clang-tidy's findings: nothing if the unit is clean."""
    command = [
        "clang-tidy",
        "--quiet",
        f"-p={BUILD}",
        f"--config-file={ROOT / '.clang-tidy'}",
        "--header-filter=.*",  # Other people's headers are system headers, which it leaves out.
        unit,
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if result.returncode == 0 else result.stdout or result.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    jobs = parser.parse_args().jobs
    units = find_units()
    with ThreadPoolExecutor(jobs) as pool:
        findings = "".join(pool.map(lint, units))
    print(f"clang-tidy read {len(units)} units")
    sys.exit(findings or None)


if __name__ == "__main__":
    main()
