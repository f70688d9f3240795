"""scripts/check_layers.py, on small trees of sources."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check_layers.py"
IN_ORDER = {
    "src/core/text.cpp": '#include <vector>\n#include "cda/error.h"\n#include "core/text.h"\n',
    "src/engine/cpu/step.cpp": '#include <fmt/format.h>\n#include "model/noise.h"\n',
    "apps/cda/main.cpp": '#include "cda/model.h"\n',
}


def check(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    result = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True, check=False)
    return result.returncode, result.stderr.splitlines()


def test_includes_in_order_pass(tmp_path):
    assert check(tmp_path, IN_ORDER) == (0, [])


@pytest.mark.parametrize(
    ("file", "include", "folder"),
    [
        ("src/core/rows.h", '"data/table.h"', "data"),
        ("src/engine/cpu/tile.cpp", "<train/trainer.h>", "train"),
        ("src/model/noise.cpp", '"../engine/engine.h"', ".."),
        ("src/search/plan.cpp", '"reproduce/lab.h"', "reproduce"),
        ("include/cda/model.h", '"core/random.h"', "core"),
        ("apps/cda/train.cpp", '"model/config.h"', "model"),
        ("python/module.cpp", '"tasks/predictor.h"', "tasks"),
    ],
)
def test_an_include_that_points_the_wrong_way_fails_by_name(tmp_path, file, include, folder):
    files = IN_ORDER | {file: f"#include <span>\n#include {include}\n"}
    assert check(tmp_path, files) == (1, [f"{file} must not include from {folder}/"])


def test_a_folder_outside_the_order_fails(tmp_path):
    assert check(tmp_path, IN_ORDER | {"src/misc/a.cpp": ""}) == (1, ["src/misc has no place in the order"])
