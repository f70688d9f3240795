import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]


def test_the_example_builds_against_an_installation_and_agrees_with_its_command(cda, images):
    prefix = Path("installed").resolve()
    for line in (
        ["cmake", "--install", ROOT / "build", "--prefix", prefix],
        ["cmake", "-S", ROOT / "examples/features", "-B", "example", f"-DCMAKE_PREFIX_PATH={prefix}"],
        ["cmake", "--build", "example"],
        ["example/features", "images.npy", "model", "features.npy"],
        [prefix / "bin/cda", "encode", "model", "images.npy", "-o", "again.npy"],
    ):
        subprocess.run(line, check=True, env=os.environ | {"CMAKE_GENERATOR": "Ninja"})
    assert np.load("features.npy").shape[0] == len(images)
    np.testing.assert_array_equal(np.load("features.npy"), np.load("again.npy"))
