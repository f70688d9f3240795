import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

COMMAND = Path(os.environ.get("CDA_COMMAND", Path(__file__).parents[2] / "build" / "cda")).resolve()


class Command:
    """Runs `cda` with the words of a line, and any further words that hold spaces."""

    def start(self, line, *words, **options):
        defaults = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
            "errors": "replace",
        }
        return subprocess.Popen([COMMAND, *line.split(), *words], **defaults | options)

    def __call__(self, line, *words, status=0, **options):
        with self.start(line, *words, **options) as process:
            stdout, stderr = process.communicate()
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def json(self, line, *words):
        return json.loads(self(line + " --json", *words).stdout)

    def refuses(self, line, *parts, status=2, **options):
        """Asserts a failure that names each of `parts`, prints no result and changes no file."""
        before = self.files()
        result = self(line, status=status, **options)
        assert not result.stdout
        assert [part for part in parts if part not in result.stderr] == [], result.stderr
        assert self.files() == before
        return result

    @staticmethod
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def cda(tmp_path, monkeypatch):
    """The command, with one thread, in an empty current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return Command()


@pytest.fixture
def images(cda):
    """images.npy and labels.npy: 120 noisy pictures of 6 × 6 bytes, whose class says which line is bright."""
    labels = np.arange(120) % 3
    pixels = np.random.default_rng(0).integers(0, 100, (120, 6, 6), dtype=np.uint8)
    pixels[np.arange(120), 2 * labels] += 150
    np.save("images.npy", pixels)
    np.save("labels.npy", labels)
    return pixels


@pytest.fixture
def model(cda, images):
    """The file `model`: the paper's network with 12 units, trained on the images."""
    cda("train images.npy -o model --preset paper --noise 0.3,0.1 --units 4,8 --epochs 3,2")
    return Path("model")
