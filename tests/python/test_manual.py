import os
import re
import subprocess
from pathlib import Path

import anndata
import numpy as np
import pytest
import safetensors
import tifffile

ROOT = Path(__file__).parents[2]
DEBIANS_TORCH = Path("/usr/lib/python3/dist-packages/torch")


def code_blocks(page):
    return re.findall(r"```(python|sh)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def python_blocks(page):
    return [code for language, code in code_blocks(page) if language == "python"]


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(python_blocks("python.md")), {})
    assert float(capsys.readouterr().out) > 0.9


@pytest.mark.parametrize("page", ["classify.md", "report.md"])
def test_a_pages_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(python_blocks(page)), {})
    assert list(tmp_path.iterdir())


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(ROOT / "build"), prepend=os.pathsep)
    Path("people.csv").write_text("age,job,income\n" + "20,a,low\n51,b,high\n23,a,low\n48,b,high\n" * 10)
    Path("new.csv").write_text("age,job\n21,\n50,b\n")
    random = np.random.default_rng(0)
    tifffile.imwrite("noisy.tif", random.poisson(50, (32, 32)).astype("u2"))
    anndata.AnnData(random.poisson(2, (40, 30)), {"sample": ["a", "b"] * 20}).write_h5ad("cells.h5ad")
    commands = [code for _, code in code_blocks("../README.md") if code.startswith("cda ")]
    subprocess.run(["sh", "-ec", "".join(commands)], check=True)
    assert Path("labels.csv").read_text().split() == ["label", "low", "high"]


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """The names that export.md's examples leave, up to the last one, which needs PyTorch."""
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(python_blocks("export.md")[:-1]), names)
    return names


def test_the_way_to_onnx_runtime_gives_the_same_features(exported):
    np.testing.assert_allclose(exported["features"], exported["ae"].transform(exported["X"]), atol=1e-4)


# PyPI's PyTorch comes with gigabytes of CUDA, so `make test` installs Debian's, which has its own Python.
@pytest.mark.skipif(not DEBIANS_TORCH.exists(), reason="Debian's python3-torch is not installed")
def test_the_way_to_pytorch_gives_the_same_features(exported):
    # This wheel serves any Python, but the NumPy beside it would not suit Debian's PyTorch.
    Path("safetensors").symlink_to(Path(safetensors.__file__).parent)
    np.save("X.npy", exported["X"])
    example = python_blocks("export.md")[-1]
    script = f"import numpy as np\nX = np.load('X.npy')\n{example}np.save('features.npy', features.numpy())"
    subprocess.run(["/usr/bin/python3", "-BEs", "-c", script], check=True)
    np.testing.assert_allclose(np.load("features.npy"), exported["ae"].transform(exported["X"]), atol=1e-4)


@pytest.mark.parametrize(
    "page", ["cells.md", "counts.md", "images.md", "pictures.md", "score.md", "tables.md", "training.md"]
)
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
