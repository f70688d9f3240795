"""The command with the host stand-in in the CUDA module's place."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

BUILD = Path(__file__).parents[2] / "build"
PAPER = "--preset paper --noise 0.3,0.1 --units 4,8 --epochs 3,2"
LARGE = "train wide.npy -o model --preset paper --units 500 --batch-size 50 --epochs 1"


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests/stand_in"), prepend=os.pathsep)


@pytest.fixture
def wide(cda):
    np.save("wide.npy", np.random.default_rng(0).integers(256, size=(50, 20, 20), dtype=np.uint8))


def assert_close(a, b, tolerance=1e-4):
    ours, theirs = load_file(a), load_file(b)
    assert ours.keys() == theirs.keys()
    for name, tensor in ours.items():
        np.testing.assert_allclose(tensor, theirs[name], rtol=tolerance, atol=tolerance, err_msg=name)


def test_check_covers_every_precision(cda, stand_in):
    check = cda.json("check --device cuda")
    assert (check["engine"], check["passed"]) == ("cuda", True)
    assert {case["name"].split()[0] for case in check["cases"]} == {"float32", "tf32", "bf16"}


@pytest.mark.parametrize(
    "options",
    [
        PAPER,
        "--preset paper --noise 0.3,0.1 --units 4,8 --schedule alternating --epochs 2 --switch-every 0",
        f"{PAPER} --validation 0.2",
        "--preset fast --units 12 --components 8 --epochs 2 --precision float32",
    ],
)
def test_both_devices_train_the_same_model(cda, images, stand_in, options):
    for device in ("cpu", "cuda"):
        cda(f"train images.npy -o {device} {options} --device {device}")
    assert_close("cuda", "cpu")


@pytest.mark.parametrize("noise", ["mask", "swap"])
def test_both_devices_train_and_fill_a_table_alike(cda, stand_in, noise):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"size": random.normal(size=90), "kind": random.choice(["a", "b", "c"], 90)})
    table.mask(random.random(table.shape) < 0.1).dropna(how="all").to_csv("table.csv", index=False)
    line = f"train table.csv --units 10 --epochs 2 --no-detector --corruption {noise}"
    for device in ("cpu", "cuda"):
        cda(f"{line} -o {device} --device {device}")
        cda(f"impute cpu table.csv -o {device}.csv --device {device}")
    assert_close("cuda", "cpu", 1e-3)
    pd.testing.assert_frame_equal(pd.read_csv("cuda.csv"), pd.read_csv("cpu.csv"), atol=1e-3)


def test_both_devices_encode_probe_and_finetune_alike(cda, model, stand_in):
    errors = []
    for device in ("cpu", "cuda"):
        cda(f"encode model images.npy -o {device}.npy --device {device}")
        labelled = f"model images.npy --labels labels.npy --device {device}"
        errors.append(cda.json(f"probe {labelled} --test images.npy --test-labels labels.npy")["test_error"])
        cda(f"finetune {labelled} -o {device} --method modern --epochs 2 --validation 0")
    np.testing.assert_allclose(np.load("cuda.npy"), np.load("cpu.npy"), atol=1e-6)
    assert errors[0] == errors[1]
    assert_close("cuda", "cpu", 1e-3)


def test_a_checkpoint_moves_between_devices(cda, images, stand_in):
    line = "train images.npy --preset paper --noise 0.2 --units 20 --epochs 1500 --learning-rate 0.001"
    with cda.start(f"{line} -o moved --device cuda --checkpoint-every 0") as process:
        while not Path("moved.checkpoint").exists():
            assert process.poll() is None
        process.send_signal(signal.SIGKILL)
    assert cda.json(f"{line} -o moved --device cpu --resume")["resumed_from_step"] > 0
    cda(f"{line} -o whole --device cpu")
    assert_close("moved", "whole", 1e-3)


def test_auto_takes_a_gpu_that_passes_its_check_for_large_networks_alone(cda, images, wide, stand_in):
    assert "training on the GPU, which passed its self-check" in cda(LARGE).stderr
    assert cda(f"train images.npy -o model {PAPER}").stderr.count("on the CPU: the network is too small") == 1


@pytest.mark.parametrize(
    ("driver", "reason"), [("0", "no NVIDIA driver is installed"), ("12040", "too old: it has CUDA 12.4")]
)
def test_a_missing_or_old_driver_is_named(cda, wide, stand_in, monkeypatch, driver, reason):
    monkeypatch.setenv("STAND_IN_DRIVER", driver)
    cda.refuses(f"{LARGE} --device cuda", reason)
    assert reason in cda(LARGE).stderr


def test_too_little_memory_is_named(cda, wide, stand_in, monkeypatch):
    monkeypatch.setenv("STAND_IN_BYTES", "500000")
    cda.refuses(f"{LARGE} --device cuda", "too little memory", status=1)


def test_auto_leaves_a_gpu_with_too_little_memory(cda, wide, stand_in, monkeypatch):
    monkeypatch.setenv("STAND_IN_BYTES", "500000")
    assert "on the CPU: the GPU has too little memory" in cda(LARGE).stderr


def test_tf32_needs_a_gpu(cda, images):
    cda.refuses(f"train images.npy -o model {PAPER} --precision tf32", "no tf32 products", "device cuda")


@pytest.mark.skipif(not (BUILD / "gpu_check").exists(), reason="the build found no CUDA")
def test_the_real_module_loads_and_passes_or_says_why_not(cda):
    result = subprocess.run([BUILD / "gpu_check"], capture_output=True, text=True, check=False)
    assert result.returncode == 0 or "NVIDIA driver" in result.stderr or "finds no GPU" in result.stderr
