import os
import re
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


def test_no_library_comes_from_the_current_folder():
    patterns = ["cda", "apps/installed/cda", "libcda*.so", "python/cda/*.so"]
    for path in [path for pattern in patterns for path in (ROOT / "build").glob(pattern)]:
        section = subprocess.check_output(["readelf", "--dynamic", path], text=True)
        for folders in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", section):
            assert all(folder.startswith(("/", "$ORIGIN")) for folder in folders.split(":")), path
