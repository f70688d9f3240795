"""How a call treats the process around it: the GIL, Ctrl-C, forks, its terminal and memory."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import cda

# The second thread can run, and so end the training, only if `fit` lets go of the GIL.
INTERRUPT_FROM_A_THREAD = """
import signal, sys, threading, time
import numpy as np
import cda

def interrupt_training():
    main = threading.main_thread().ident
    sightings = 0
    while sightings < 10:
        time.sleep(0.02)
        sightings += sys._current_frames()[main].f_code.co_name == "fit"
    signal.pthread_kill(main, signal.SIGINT)

threading.Thread(target=interrupt_training, daemon=True).start()
X = np.random.default_rng(0).random((5000, 64), np.float32)
cda.CompositeDenoisingAutoencoder(preset="paper", noise=0.2, units=200, epochs=100_000, n_jobs=1).fit(X)
"""


def test_fit_releases_the_gil_and_obeys_ctrl_c():
    run = subprocess.run(
        [sys.executable, "-c", INTERRUPT_FROM_A_THREAD], capture_output=True, text=True, timeout=60
    )
    assert run.returncode == -signal.SIGINT
    assert "_core.train" in run.stderr
    assert run.stderr.endswith("KeyboardInterrupt\n")


# Signals that arrive inside a matrix product must do no harm.
TRAIN_UNDER_SIGNALS = """
import signal
import numpy as np
import cda

X = np.random.default_rng(0).random((2000, 300), np.float32)
ae = cda.CompositeDenoisingAutoencoder(units=400, epochs=3, components=80, random_state=0, n_jobs=2)
for preset in ("paper", "fast"):
    ae.set_params(preset=preset, loss="squared", precision="float32")
    quiet = ae.fit_transform(X)
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
    disturbed = ae.fit_transform(X)
    signal.setitimer(signal.ITIMER_REAL, 0)
    assert np.array_equal(quiet, disturbed)
"""


def test_handled_signals_change_no_result():
    subprocess.run([sys.executable, "-c", TRAIN_UNDER_SIGNALS], check=True, timeout=60)


def test_ctrl_c_stops_the_reading_of_a_table_that_never_ends(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    rows = b"1.5,2.5\n" * 100_000

    def feed():
        with (tmp_path / "pipe.csv").open("wb", 0) as pipe:
            pipe.write(rows)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            pipe.writelines([rows] * 20)

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        with pytest.raises(KeyboardInterrupt):
            cda.load_data(tmp_path / "pipe.csv")
    assert isinstance(feeding.exception(), BrokenPipeError)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_computes_what_its_parent_does(make):
    X = np.random.default_rng(0).random((1000, 300), np.float32)
    ae = make(units=(100, 100), epochs=1, n_jobs=2)
    before = ae.fit_transform(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(ae.fit_transform, [X]).get(60), before)
    assert_array_equal(ae.transform(X), before)


def test_notes_and_errors_hold_no_control_codes(make, capsys):
    frame = pd.DataFrame({"a\x1b[5m\x9b": [1.5, 2.5, 4.0] * 20, "b": ["x\x07", "y"] * 30})
    make(preset="table", verbose=True).fit(frame)
    assert not {"\x07", "\x9b"} & set(capsys.readouterr().err)
    with pytest.raises(cda.InputError, match=re.escape(r"absent\u001b[H\x9b")):
        cda.load_data("absent\x1b[H\udc9b")


def test_threads_can_share_an_estimator(make, digits):
    shared, alone = make().partial_fit(digits), make().partial_fit(digits)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: shared.partial_fit(digits).transform(digits), range(8)))
    for _ in range(8):
        alone.partial_fit(digits)
    assert_array_equal(shared.partial_fit(digits).components_, alone.partial_fit(digits).components_)


def peak_growth(work):
    """How many bytes `work` adds to the process's resident memory at its peak."""

    def peak():
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = peak()
    work()
    return peak() - before


@pytest.mark.skipif(not Path("/proc/self/clear_refs").exists(), reason="needs Linux's record of peak memory")
@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_float32_and_bytes_are_not_copied(make, dtype):
    images = np.ones((2**27 // (1024 * np.dtype(dtype).itemsize), 32, 32), dtype)
    images.setflags(write=False)
    ae = make(noise=0.2, units=4, epochs=1, batch_size=256)
    ae.fit_transform(images[:1000])

    assert peak_growth(lambda: ae.fit(images).partial_fit(images).transform(images)) < images.nbytes / 2
    assert peak_growth(images.copy) > images.nbytes / 2
