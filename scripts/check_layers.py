"""Fail on an #include that points the wrong way. docs/architecture.md has the order and its reasons."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder of src/ uses the public headers, itself and the folders before it.
ORDER = ["core", "data", "io", "model", "modality", "engine", "train", "tasks", "export", "report", "search"]
# These use the public headers alone.
CLIENTS = ["include", "apps/cda", "python", "examples"]


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    """Each file below `folder`, with the first part of each path that it includes."""
    for file in sorted(path for path in folder.rglob("*") if path.suffix in {".h", ".cpp"}):
        for first in re.findall(r'^#include ["<]([\w.]+)/', file.read_text("utf-8"), re.MULTILINE):
            yield file, first


def faults(root: Path) -> Iterator[str]:
    folders = sorted(path.name for path in (root / "src").iterdir() if path.is_dir())
    yield from (f"src/{name} has no place in the order" for name in folders if name not in ORDER)
    forbidden = {f"src/{name}": [*ORDER[k + 1 :], "..", "reproduce"] for k, name in enumerate(ORDER)}
    forbidden |= {client: [*ORDER, ".."] for client in CLIENTS}
    for folder, names in forbidden.items():
        for file, first in includes(root / folder):
            if first in names:
                yield f"{file.relative_to(root)} must not include from {first}/"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1] if sys.argv[1:] else "."))) or None)
