"""Run clang-tidy on every C++ file of the build.

Nearly all of clang-tidy's time goes into other people's headers, so files that the build compiles alike
are linted as one unit, which reads those headers once.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
# Highway includes a kernel's file again for each instruction set, and a using-directive would leak.
STANDS_ALONE = re.compile(r"foreach_target\.h|^using namespace (?!\S*literals;)", re.MULTILINE)
FINDING_START = re.compile(r"^(?=(?:\S.*:\d+:\d+: )?error: )", re.MULTILINE)


@dataclass
class Unit:
    flags: tuple[str, ...]
    files: list[Path]


def find_units() -> list[Unit]:
    groups = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if file.suffix != ".cpp" or not file.is_relative_to(ROOT) or file.is_relative_to(BUILD):
            continue
        words = shlex.split(entry["command"])
        alone = file if STANDS_ALONE.search(file.read_text("utf-8")) else None
        groups[tuple(words[1 : words.index("-o")]), alone].append(file)
    return [Unit(flags, files) for (flags, _), files in groups.items()]


def run_clang_tidy(unit: Unit) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "unit.cpp")
        source.write_text("".join(f'#include "{file}"\n' for file in unit.files))
        command = [
            "clang-tidy",
            "--quiet",
            f"--config-file={ROOT / '.clang-tidy'}",
            "--header-filter=.*",  # Other people's headers are system headers, which it leaves out.
            str(source),
            "--",
            *unit.flags,
            "-ferror-limit=0",
        ]
        return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)


def last_file_in(finding: str, unit: Unit) -> Path | None:
    return next((file for file in reversed(unit.files) if f"{file}:" in finding), None)


def lint(unit: Unit) -> str:
    """Return clang-tidy's findings: nothing if the unit is clean."""
    result = run_clang_tidy(unit)
    if result.returncode == 0:
        return ""
    if not result.stdout:
        return f"clang-tidy failed on the unit of {unit.files[0]}:\n{result.stderr}"

    # A file can fail to compile only because an earlier one has the same private name, so it is tried again.
    findings = [(text, last_file_in(text, unit)) for text in re.split(FINDING_START, result.stdout)]
    broken = {file for text, file in findings if "[clang-diagnostic-error]" in text}
    again = [file for file in unit.files[1:] if file in broken]
    if len(broken) > len(again) and len(unit.files) > 1:  # No later file is to blame, so search by halves.
        half = len(unit.files) // 2
        return lint(Unit(unit.flags, unit.files[:half])) + lint(Unit(unit.flags, unit.files[half:]))
    kept = "".join(text for text, file in findings if file not in again)
    return kept + lint(Unit(unit.flags, again)) if again else kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    jobs = parser.parse_args().jobs
    units = sorted(find_units(), key=lambda unit: -len(unit.files))
    with ThreadPoolExecutor(jobs) as pool:
        findings = "".join(pool.map(lint, units))
    print(f"clang-tidy read {sum(len(unit.files) for unit in units)} files in {len(units)} units")
    sys.exit(findings or None)


if __name__ == "__main__":
    main()
