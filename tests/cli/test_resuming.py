"""The same command line gives the same file, however it was stopped on the way."""

import contextlib
import functools
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

TRAIN = "train images.npy --preset paper --noise 0.3,0.1 --units 40,60 --epochs 1500"


def wait_for_a_checkpoint(process):
    while not Path("m.checkpoint").exists() and process.poll() is None:
        time.sleep(0.002)


def stop_after_a_checkpoint(process, how):
    wait_for_a_checkpoint(process)
    assert process.poll() is None, "training ended before its first checkpoint"
    process.send_signal(how)
    return process.communicate()[1]


def assert_kills_resume_to_the_same_bytes(cda, options, kills):
    line = f"train {options} --resume --quiet --checkpoint-every 0.002"
    seconds = cda.json(f"{line} -o unbroken")["seconds"]
    moments = random.Random(options)
    resumed = 0
    for _ in range(kills + 30):
        with cda.start(f"{line} -o m") as process:
            wait_for_a_checkpoint(process)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(moments.uniform(0, 0.9) * seconds)
            process.kill()
        if Path("m.checkpoint").exists():
            assert cda.json(f"{line} -o m")["resumed_from_step"] > 0
            resumed += 1
        else:  # It ended before the kill, so the next ones come sooner.
            seconds *= 0.7
        assert Path("m").read_bytes() == Path("unbroken").read_bytes()
        Path("m").unlink()
        if resumed == kills:
            break
    assert resumed == kills


@pytest.mark.parametrize("preset", ["paper", "fast", "table"])
@pytest.mark.parametrize("threads", [1, 2])
def test_the_seed_decides_the_file(cda, images, preset, threads):
    for name, seed in [("a", 7), ("b", 7), ("c", 8)]:
        cda(f"train images.npy -o {name} --preset {preset} --epochs 2 --threads {threads} --seed {seed}")
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert cda("encode a images.npy -o -").stdout != cda("encode c images.npy -o -").stdout


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda how: how.name)
def test_a_stopped_run_resumes_to_the_same_bytes(cda, images, how):
    unbroken = cda.json(f"{TRAIN} -o unbroken --resume")
    assert unbroken["resumed_from_step"] == 0

    Path("m").write_text("an earlier model")
    process = cda.start(f"{TRAIN} -o m --checkpoint-every 0.01")
    message = stop_after_a_checkpoint(process, how)
    assert Path("m").read_text() == "an earlier model"
    if how != signal.SIGKILL:
        assert process.returncode == 130
        assert "--resume" in message

    assert 0 < cda.json(f"{TRAIN} -o m --resume")["resumed_from_step"] < unbroken["steps"]
    assert Path("m").read_bytes() == Path("unbroken").read_bytes()
    assert [path.name for path in Path().glob("m*")] == ["m"]


@pytest.mark.parametrize(
    "options",
    [
        "--preset paper --units 20 --epochs 300 --optimizer momentum --schedule alternating --switch-every 7",
        "--preset fast --units 24 --epochs 200 --validation 0.2",
        "--preset best --units 24 --epochs 150",
        "--preset table --units 16 --epochs 80 --members 2",
        "--preset counts --units 16 --epochs 300 --schedule independent",
    ],
    ids=lambda options: options.split()[1],
)
def test_kills_at_ten_random_moments_each_resume_to_the_same_bytes(cda, images, options):
    assert_kills_resume_to_the_same_bytes(cda, f"images.npy {options}", 10)


@pytest.mark.parametrize("recipe", ["--preset fast", "--preset table --loss squared --validation 0.2"])
def test_deep_members_resume_to_the_same_bytes(cda, recipe):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(120, 10)))
    deep = "--depth 3 --members 2 --dropout 0.2 --weight-decay 0.1 --average 50"
    assert_kills_resume_to_the_same_bytes(cda, f"rows.npy {recipe} {deep} --units 16 --epochs 80", 4)


def test_ctrl_c_saves_a_checkpoint_though_it_comes_twice_and_ends_the_reader(cda, images):
    with cda.start("train images.npy -o m --epochs 300,1000000") as process:
        assert any("stage 1 of 2: done" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        process.stderr.close()
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert Path("m.checkpoint").exists()


def test_a_checkpoint_of_other_options_or_data_is_refused_and_kept(cda, images):
    stop_after_a_checkpoint(cda.start(f"{TRAIN} -o m --checkpoint-every 0.01"), signal.SIGINT)
    cda.refuses(f"{TRAIN} -o m --resume --seed 1", "m.checkpoint")
    np.save("images.npy", images[::-1])
    cda.refuses(f"{TRAIN} -o m --resume", "m.checkpoint", "other data")
    cda.refuses(f"{TRAIN} -o m --epochs 1", "m.checkpoint", "Add --resume")


def test_a_full_disk_leaves_the_earlier_checkpoint(cda, images):
    line = f"{TRAIN} -o m --resume --checkpoint-every 0.001"
    stop_after_a_checkpoint(cda.start(line), signal.SIGINT)
    full_disk = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (500, 500))
    cda.refuses(line, "m.checkpoint", "untouched", status=1, preexec_fn=full_disk)


def test_ctrl_c_ends_a_wait_for_input(cda):
    os.mkfifo("pipe")
    with cda.start("info pipe") as process, Path("pipe").open("wb"):
        process.send_signal(signal.SIGINT)
        while process.poll() is None:  # The standard library reads again, so it takes a second Ctrl-C.
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
