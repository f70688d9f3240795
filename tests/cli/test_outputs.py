"""An output replaces nothing but its own earlier self, and shows nothing that a terminal would obey."""

import contextlib
import json
import os
import pty
import re
import shutil
import stat
import subprocess
import tty
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.mark.parametrize(
    "line",
    [
        "export model -o model",
        "export model -o soft",
        "export soft -o hard",
        "train images.npy --init-from model -o hard",
        "train images.npy --config options.checkpoint -o options --resume",
        "train images.npy --target other.npy -o other.npy",
        "impute model images.npy --mask other.npy -o other.npy",
        "impute model other_2.csv --draws 2 -o other.csv",
        "encode model images.npy --labels y.npz:y -o labels_link.npy",
        "score model - -o other_2.csv",
    ],
)
def test_no_output_replaces_an_input(cda, images, model, line):
    Path("soft").symlink_to("model")
    Path("hard").hardlink_to("model")
    Path("options.checkpoint").write_text("{}")
    shutil.copy("images.npy", "other.npy")
    np.savetxt("other_2.csv", images.reshape(120, -1), "%d", ",")
    np.savez("y.npz", y=np.arange(120) % 2)
    Path("labels_link.npy").symlink_to("y.npz")
    with Path("other_2.csv").open() as table:
        cda.refuses(line, "would overwrite the input", stdin=table)


def test_the_files_of_a_folder_are_inputs(cda, images, model):
    Path("pictures").mkdir()
    for name, pixels in zip(["0.png", "00001-0.png"], images, strict=False):
        Image.fromarray(pixels).save(f"pictures/{name}")
    cda.refuses("denoise model pictures -o pictures/0.png", "would overwrite the input 'pictures/0.png'")
    cda.refuses("denoise model pictures -o pictures/", "would overwrite the input")
    for _ in range(2):  # What merely lies among them is not.
        cda("encode model pictures -o pictures/features.npy")


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444], ids=oct)
def test_a_replaced_file_keeps_its_mode_and_a_new_one_obeys_the_umask(cda, model, mode):
    cda("export model -o out", umask=0o027)
    assert stat.S_IMODE(Path("out").stat().st_mode) == 0o640
    Path("out").chmod(mode)
    cda("export model -o out", umask=0o027)
    assert stat.S_IMODE(Path("out").stat().st_mode) == mode


CONTROL_CODES = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
LABELS = ["\x1b]0;a\x07", "\x9b2J\x7fé"]


def on_a_terminal(cda, line):
    """What a terminal is sent as standard output."""
    screen, terminal = pty.openpty()
    tty.setraw(terminal)
    with cda.start(line, stdout=terminal, stderr=subprocess.DEVNULL), os.fdopen(screen, "rb", 0) as sent:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # It is how a terminal's other end tells of its closing.
            while piece := sent.read(4096):
                shown += piece
    return shown.decode()


def test_users_text_reaches_no_terminal_as_a_control_code(cda):
    rows = [f"{i % 7},{i % 5},{LABELS[i % 2]}" for i in range(40)]
    Path("t\x1b.csv").write_text("\n".join(["a\x1b[5m,b\x9b,kind", *rows]))
    data = "t\x1b.csv --label kind"
    for line, status in [
        (f"train {data} --epochs 1 -o m\x07", 0),
        (f"finetune m\x07 {data} --method probe -o c", 0),
        ("info c", 0),
        ("info c --json", 0),
        ("info absent\x1b[H\udc9b", 2),
    ]:
        result = cda(line, status=status, errors="strict")
        assert not CONTROL_CODES.search(result.stdout + result.stderr), line
    assert json.loads(cda("info c --json").stdout)["classifier"]["classes"] == LABELS

    for output in ["-", "/dev/stdout"]:
        line = f"impute m\x07 {data} -o {output}"
        shown = on_a_terminal(cda, line)
        assert "\\u009b2J\\u007fé" in shown
        assert not CONTROL_CODES.search(shown)
    assert cda(f"impute m\x07 {data} -o -").stdout == Path("t\x1b.csv").read_text()
