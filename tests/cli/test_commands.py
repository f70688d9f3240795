"""Each command from end to end."""

import gzip
import io
import os
import pty
import re
import shlex
import signal
import struct
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

COMMANDS = [path.stem for path in sorted((Path(__file__).parents[2] / "apps/cda/commands").glob("*.cpp"))]


def test_version_and_list_of_commands(cda):
    assert re.fullmatch(r"cda \d+\.\d+\.\d+\n", cda("--version").stdout)
    listed = cda("--help").stdout
    assert all(f"\n  {name} " in listed for name in COMMANDS)
    assert cda("", status=2).stderr == listed


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse_and_the_manual_has_each_flag(cda, name):
    usage, examples = cda(f"{name} --help").stdout.split("Examples:\n")
    assert cda(f"help {name}").stdout.startswith(usage)
    for example in examples.splitlines():
        assert shlex.split(example)[:2] == ["cda", name]
        assert all(flag in usage for flag in re.findall(r"--[\w-]+", example))
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "command.md").read_text()
    for own_page in re.findall(rf"\[`cda {name}\b.*?\]\((\w+\.md)", manual):
        manual += (docs / own_page).read_text()
    own_flags = re.findall(r"--[\w-]+", re.sub(r"Training options.*?\n\n", "", usage, flags=re.DOTALL))
    assert [flag for flag in own_flags if flag not in manual] == []


def test_train_reports_what_it_did(cda, images):
    result = cda.json("train images.npy -o m --noise 0.5,0.2 --units 5,7 --epochs 3,2 --batch-size 50")
    expected = {
        "model": "m",
        "rows": 120,
        "inputs": 36,
        "features": 12,
        "steps": 15,
        "resumed_from_step": 0,
        "ranks": 1,
    }
    assert {key: result[key] for key in expected} == expected
    assert result["options"]["preset"] == "fast"
    assert sorted(path.name for path in Path().iterdir()) == ["images.npy", "labels.npy", "m"]

    (layer,) = cda.json("info m")["layers"]
    assert layer["options"] == result["options"]
    assert [epoch["stage"] for epoch in layer["history"]] == [1, 1, 1, 2, 2]
    assert layer["history"][-1]["loss"] == result["loss"]


def test_the_options_that_info_shows_train_the_same_model(cda, model):
    flags = ""
    for name, value in map(str.split, cda("info model").stdout.split("Options\n")[1].splitlines()):
        flags += {"true": f" --{name}", "false": f" --no-{name}"}.get(value, f" --{name} {value}")
    cda("train images.npy -o again" + flags)
    assert Path("again").read_bytes() == model.read_bytes()


def test_the_last_of_repeated_flags_counts(cda, images):
    options = cda.json("train images.npy -o m --epochs 5 --epochs=0 --tied --no-tied --no-biases --biases")[
        "options"
    ]
    assert (options["epochs"], options["tied"], options["biases"]) == ([0, 0], False, True)


def test_encode_agrees_with_the_weights_that_safetensors_reads(cda, images, model):
    tensors = load_file(model)
    expected = expit(
        images.reshape(120, 36) / 255 @ tensors["layers.0.encoder"].T + tensors["layers.0.hidden_bias"]
    )
    assert cda.json("encode model images.npy -o f.npy") == {"output": "f.npy", "rows": 120, "columns": 12}
    np.testing.assert_allclose(np.load("f.npy"), expected, atol=1e-5)

    cda("encode model images.npy -o f.csv")
    text = cda("encode model images.npy -o -").stdout
    assert text == Path("f.csv").read_text()
    assert text.startswith("feature_1,feature_2,")
    np.testing.assert_array_equal(
        np.loadtxt(io.StringIO(text), "f4", delimiter=",", skiprows=1), np.load("f.npy")
    )


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["?", "u1", "i1", "<u2", ">i2", "i4", ">u4", "i8", "u8", "f2", "f4", ">f4", "f8"]
)
def test_every_dtype_and_order_trains_the_same_model(cda, dtype, order):
    bits = np.random.default_rng(0).integers(0, 2, (30, 4, 5))
    np.save("plain.npy", bits.astype("f4"))
    np.save("other.npy", np.asarray(bits, dtype, order=order))
    for name in ["plain", "other"]:
        cda(f"train {name}.npy -o {name} --preset table --units 6 --epochs 1")
        cda(f"encode {name} {name}.npy -o {name}.csv")
    assert Path("other.csv").read_text() == Path("plain.csv").read_text()


def test_a_column_of_labels_is_never_an_input(cda):
    table = np.random.default_rng(0).normal(size=(40, 5))
    np.save("without.npy", table)
    np.save("with.npy", np.column_stack([table, np.arange(40) % 2]))
    cda("train without.npy -o a --epochs 2")
    cda("train with.npy -o b --epochs 2 --label last")
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert cda("encode a with.npy --label 6 -o -").stdout == cda("encode a without.npy -o -").stdout


def test_probe_separates_the_classes_and_counts_wrong_test_labels(cda, model):
    Path("test.txt").write_text("".join(f"{(row + (row < 30)) % 3}\n" for row in range(120)))
    for features, count in [("model", 12), ("raw", 36)]:
        line = f"probe {features} images.npy --labels labels.npy --test images.npy --test-labels test.txt"
        result = cda.json(line)
        assert (result["test_error"], result["features"], result["classes"]) == (0.25, count, ["0", "1", "2"])
        assert "Test error        25.00%" in cda(line).stdout


def test_probe_agrees_with_liblinear(cda):
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(400, 5))
    labels = (rows[:, 0] + generator.normal(size=400) > 0).astype(int)
    np.savez("train.npz", X=rows[:200], y=labels[:200])
    np.savez("test.npz", X=rows[200:], y=labels[200:])
    peer = LogisticRegression(C=0.5, solver="liblinear", fit_intercept=False).fit(rows[:200], labels[:200])

    result = cda.json("probe raw train.npz --test test.npz --one-vs-rest --c 0.5")
    assert result["test_error"] == pytest.approx(1 - peer.score(rows[200:], labels[200:]))
    assert cda.json("probe raw train.npz --test test.npz --l2 0.125")["l2"] == 0.125


def test_check_names_the_instruction_set(cda):
    result = cda.json("check")
    assert result["passed"]
    assert result["cases"]
    assert all(case["difference"] <= case["tolerance"] for case in result["cases"])
    assert f"Instruction set  {result['instruction_set']}\n" in cda("check").stdout


def test_demo(cda, images, monkeypatch):
    Path("fashion-mnist").mkdir()
    for part in ["train", "t10k"]:
        for name, values in [("images-idx3", images), ("labels-idx1", np.load("labels.npy").astype("u1"))]:
            header = struct.pack(f">{values.ndim + 1}I", 0x800 + values.ndim, *values.shape)
            Path(f"fashion-mnist/{part}-{name}-ubyte.gz").write_bytes(
                gzip.compress(header + values.tobytes())
            )
    monkeypatch.setenv("CDA_DATA", str(Path.cwd()))

    assert re.search(r"raw pixels +0\.00%\n +learnt features +0\.00%", cda("demo").stdout)
    result = cda.json("demo")
    assert result["test_error"] == result["raw_test_error"] == 0
    assert cda.json(f"info {result['model']}")["layers"][0]["options"]["epochs"] == [6, 6]
    page = re.sub(r"<.*?>|\n", "", Path("cda-demo/report.html").read_text())
    assert "Learnt features0.00%Raw pixels0.00%" in page


def test_progress_is_plain_lines_off_a_terminal(cda, images):
    line = "train images.npy -o m --epochs 50"
    progress = cda(line).stderr
    assert re.search(r"stage 2 of 2: done in .* rows/s, loss \d", progress)
    assert "\x1b" not in progress
    assert progress.count("\n") < 10
    assert cda("--quiet " + line).stderr == ""


def test_progress_is_a_bar_on_a_terminal(cda, images, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    bar = r"\rstage 1 of 2 [█░]+ \d+%, [\d,]+ rows/s, loss .* left"
    shown = b""
    with cda.start("train images.npy -o m --epochs 1000000", stderr=terminal) as process:
        os.close(terminal)
        while not re.search(bar, shown.decode(errors="replace")) and len(shown) < 5000:
            shown += os.read(screen, 1000)
        process.kill()
    os.close(screen)
    assert re.search(bar, shown.decode(errors="replace"))


def test_a_closed_pipe_ends_quietly(cda, model):
    reader, writer = os.pipe()
    os.close(reader)
    # Python ignores SIGPIPE, and here passes that on.
    result = cda("encode model images.npy -o -", stdout=writer, restore_signals=False, status=-signal.SIGPIPE)
    os.close(writer)
    assert result.stderr == ""


def test_a_model_can_go_to_a_device(cda, images):
    Path("nowhere").symlink_to(os.devnull)
    assert cda.json("train images.npy -o nowhere --epochs 1")["steps"] > 0


def test_encode_writes_chunk_after_chunk_and_nothing_if_a_late_one_fails(cda):
    rows = np.tile(np.random.default_rng(0).normal(size=(7, 3)), (1000, 1))
    np.save("rows.npy", rows)
    cda("train rows.npy -o model --preset fast --units 2,2 --epochs 1")
    cda("encode model rows.npy -o features.npy")
    cda("encode model rows.npy -o features.csv")
    features = np.load("features.npy")
    assert features.any()
    np.testing.assert_allclose(features, np.tile(features[:7], (1000, 1)), atol=1e-5)
    assert np.array_equal(np.loadtxt("features.csv", np.float32, delimiter=",", skiprows=1), features)
    rows[6000] = 1e37
    np.save("rows.npy", rows)
    cda.refuses("encode model rows.npy -o features.npy", "row 6001")
