import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def code_blocks(page):
    return re.findall(r"```(python|sh)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(code for language, code in code_blocks("python.md") if language == "python"), {})
    assert float(capsys.readouterr().out) > 0.9


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(ROOT / "build"), prepend=os.pathsep)
    Path("people.csv").write_text("age,job,income\n" + "20,a,low\n51,b,high\n23,a,low\n48,b,high\n" * 10)
    Path("new.csv").write_text("age,job\n21,\n50,b\n")
    (commands,) = [code for _, code in code_blocks("../README.md") if code.startswith("cda ")]
    subprocess.run(["sh", "-ec", commands], check=True)
    assert Path("labels.csv").read_text().split() == ["label", "low", "high"]


@pytest.mark.parametrize("library", ["onnxruntime", "torch"])
def test_the_ways_to_other_libraries_give_the_same_features(library, tmp_path, monkeypatch):
    pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    blocks = [code for language, code in code_blocks("export.md") if language == "python"]
    names = {}
    exec("".join(blocks if library == "torch" else blocks[:1]), names)
    np.testing.assert_allclose(names["features"], names["ae"].transform(names["X"]), atol=1e-4)


@pytest.mark.parametrize("page", ["counts.md", "images.md", "score.md", "tables.md", "training.md"])
def test_a_tutorial_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(ROOT / "build"), prepend=os.pathsep)
    names = {}
    for language, code in code_blocks(page):
        if language == "python":
            exec(code, names)
        else:
            result = subprocess.run(["sh", "-ec", code], capture_output=True, text=True, check=False)
            assert result.returncode == 0, result.stderr
    assert list(tmp_path.glob("*.safetensors"))
