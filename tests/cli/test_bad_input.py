"""Awkward input trains properly; bad input gets a message, and no file is lost."""

import resource
from pathlib import Path

import numpy as np
import pytest


def limit_files_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("preset", ["auto", "paper", "fast"])
@pytest.mark.parametrize("rows", [7, 21], ids=["fewer rows than a batch", "a last batch of one row"])
def test_few_rows_and_constant_columns_train(cda, preset, rows):
    table = np.random.default_rng(0).random((rows, 10)) ** 4
    table[:, 2], table[:, 5] = 0, 0.5
    np.save("table.npy", table)
    cda(f"train table.npy -o m --preset {preset} --batch-size 20 --noise 0.1 --epochs 300")
    losses = [epoch["loss"] for epoch in cda.json("info m")["layers"][0]["history"]]
    assert np.mean(losses[-20:]) < 0.9 * np.mean(losses[:3])
    cda("encode m table.npy -o features.npy")
    assert np.isfinite(np.load("features.npy")).all()


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("trian images.npy -o m", ["unknown command 'trian'", "Did you mean 'train'?"]),
        ("--verison", ["Did you mean '--version'?"]),
        ("train --epoch 3 images.npy -o m", ["unknown option '--epoch'", "Did you mean '--epochs'?"]),
        ("train images.npy -o m --batch_size=3", ["Did you mean '--batch-size'?"]),
        ("train images.npy --ouptut m", ["Did you mean '--output'?"]),
        ("train images.npy -o m --zebra", ["unknown option '--zebra'. See 'cda train --help'"]),
        ("train images.npy", ["--output is required"]),
        ("train -o m", ["DATA is required"]),
        ("train images.npy -o m --units", ["--units"]),
        ("train images.npy -o m --tied=maybe", ["true or false"]),
        ("train images.npy -o m --noise 0.3 0.1", ["'0.1'", "commas"]),
        ("train images.npy -o m --preset papre", ["'papre'", "paper"]),
        ("train images.npy -o m --epochs two", ["epochs", "'two'"]),
        ("train images.npy -o m --noise 0.1,0.3", ["must not rise", "0.3,0.1"]),
        ("train images.npy -o m --noise 0.3,0.1 --units 4,4,4", ["noise", "units"]),
        ("train images.npy -o m --threads -1", ["--threads", "'-1'"]),
        ("train images.npy -o m --checkpoint-every nan", ["--checkpoint-every", "'nan'"]),
        ("train images.npy -o m --device gpu", ["'gpu'", "cuda"]),
        ("train absent.npy -o m", ["absent.npy"]),
        ("info images.npy", ["images.npy", "model"]),
        ("probe raw images.npy --test images.npy", ["no labels", "--labels FILE"]),
        ("probe raw images.npy --labels labels.npy --test images.npy", ["no labels", "--test-labels FILE"]),
        ("encode model images.npy -o - --json", ["--json", "standard output"]),
    ],
)
def test_bad_usage(cda, images, line, parts):
    cda.refuses(line, *parts)


@pytest.mark.parametrize(
    ("value", "flags", "parts"),
    [
        (np.inf, "", ["bad.npy", "infinity", "row 3, column 2"]),
        (np.nan, "--preset fast", ["bad.npy", "NaN", "row 3, column 2"]),
        (-0.5, "--preset paper", ["bad.npy", "[0, 1]", "-0.5", "squared"]),
    ],
)
def test_bad_values(cda, model, value, flags, parts):
    table = np.full((5, 4), 0.5)
    table[2, 1] = value
    np.save("bad.npy", table)
    cda.refuses(f"train bad.npy -o model {flags}", *parts)


@pytest.mark.parametrize(
    "line",
    [
        "encode model narrow.npy -o f.npy",
        "report model --data narrow.npy -o r.html",
        "probe model images.npy --labels labels.npy --test narrow.npy --test-labels labels.npy",
        "probe raw images.npy --labels labels.npy --test narrow.npy --test-labels labels.npy",
    ],
)
def test_a_wrong_width(cda, model, line):
    np.save("narrow.npy", np.zeros((120, 35)))
    cda.refuses(line, "narrow.npy", "35", "36")


def test_a_test_label_that_training_lacks(cda, images):
    Path("test.txt").write_text("coat\n" * 120)
    cda.refuses("probe raw images.npy --labels labels.npy --test images.npy --test-labels test.txt", "'coat'")


def test_cut_off_files(cda, model):
    Path("cut.npy").write_bytes(Path("images.npy").read_bytes()[:-9])
    cda.refuses("train cut.npy -o model", "cut.npy", "cut off")
    Path("cut").write_bytes(model.read_bytes()[:-9])
    cda.refuses("encode cut images.npy -o f.npy", "'cut'", "cut off")


def test_a_loss_that_stops_being_finite_ends_training(cda, model):
    line = "train images.npy -o model --preset table --optimizer sgd --learning-rate 1e6 --epochs 1000000"
    cda.refuses(line, "loss", "learning", status=1)


@pytest.mark.parametrize(
    ("line", "part"),
    [
        # The data does not exist either, so the output was checked first.
        ("train absent.npy -o nowhere/m", "nowhere/m"),
        ("train absent.npy -o .", "folder"),
        ("train absent.npy -o -", "standard output"),
        ("encode model absent.npy -o nowhere/f.npy", "nowhere/f.npy"),
        ("encode model absent.npy -o f.xlsx", ".npy or .csv"),
        ("report absent -o nowhere/r.html", "nowhere/r.html"),
        ("train images.npy -o ./images.npy", "overwrite"),
        ("train images.npy -o link.npy", "overwrite"),
        ("train both.npz:X -o both.npz", "overwrite"),
        ("encode model images.npy --labels labels.npy -o labels.npy", "overwrite"),
        ("report model -o model", "overwrite"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(cda, images, model, line, part):
    Path("link.npy").symlink_to("images.npy")
    np.savez("both.npz", X=images)
    cda.refuses(line, part)


def test_a_full_disk_leaves_the_earlier_model(cda, model):
    cda.refuses("train images.npy -o model --epochs 1", "untouched", status=1, **limit_files_to(500))


@pytest.mark.parametrize("line", ["encode model images.npy -o out.npy", "report model -o out.npy"])
def test_a_full_disk_leaves_an_earlier_output(cda, model, line):
    Path("out.npy").write_text("earlier")
    cda.refuses(line, "out.npy", "untouched", status=1, **limit_files_to(500))


@pytest.mark.parametrize("line", ["encode model images.npy -o -", "info model"])
def test_a_full_standard_output_is_a_failure(cda, model, line):
    with Path("/dev/full").open("w") as full:
        cda.refuses(line, "standard output", status=1, stdout=full)
