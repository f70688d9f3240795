"""Loads the compiled module so that its threads sleep after a short wait.

By default they spin for milliseconds, on a core that another process may need. OpenMP reads that as it loads.
"""

import importlib
import os


def load_core() -> None:
    is_left_to_us = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if is_left_to_us:
        os.environ["GOMP_SPINCOUNT"] = "3000"
    try:
        importlib.import_module("cda._core")
    finally:
        if is_left_to_us:
            del os.environ["GOMP_SPINCOUNT"]


load_core()
