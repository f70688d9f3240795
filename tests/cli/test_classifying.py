import csv
from pathlib import Path

import numpy as np
import pytest

FINETUNE = "finetune model images.npy -o classifier --method modern --epochs 60"


def write_labels(names, path="labels.txt"):
    labels = [names[i % 3] for i in range(120)]
    Path(path).write_text("\n".join(labels) + "\n", "utf-8")
    return labels


def read_csv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_finetune_predict_and_info_agree(cda, model, images):
    labels = np.load("labels.npy")
    labels[:12] = (labels[:12] + 1) % 3
    np.save("wrong.npy", labels)
    result = cda.json(f"{FINETUNE} --labels labels.npy --test images.npy --test-labels wrong.npy")
    assert result["test_error"] == pytest.approx(0.1)
    assert cda.json("predict classifier images.npy --labels wrong.npy -o out.npy")["error"] == pytest.approx(
        0.1
    )
    assert np.load("out.npy").dtype == np.int64
    assert np.array_equal(np.load("out.npy"), np.arange(120) % 3)
    assert cda.json("predict classifier images.npy --probabilities -o p.npy")["error"] is None
    assert np.array_equal(np.load("p.npy").argmax(axis=1), np.load("out.npy"))
    assert np.allclose(np.load("p.npy").sum(axis=1), 1)
    piped = cda("predict classifier images.npy --labels wrong.npy -o -")
    assert piped.stdout.split() == ["label", *"012" * 40]
    assert "10.00%" in piped.stderr
    assert cda.json("info classifier")["classifier"] == result["classifier"]
    assert "Classes           3 (0, 1, 2)" in cda("info classifier").stdout


def test_a_paper_model_gets_the_papers_grid(cda, model):
    result = cda.json("finetune model images.npy --labels labels.npy -o classifier --epochs 2")
    assert [run["method"] for run in result["classifier"]["candidates"]] == ["probe"] + ["paper"] * 5
    assert result["test_error"] is None


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        (["crème, brûlée", "猫", 'a "b"'], None),
        (["-1", "-0.5", "007"], None),
        (["=1+1", "@x", "-2+3"], ["'=1+1", "'@x", "'-2+3"]),
    ],
)
def test_labels_keep_their_spelling_and_never_run_as_formulas(cda, model, names, cells):
    labels = write_labels(names)
    cda(f"{FINETUNE} --labels labels.txt")
    cda("predict classifier images.npy -o out.npy")
    assert np.load("out.npy").tolist() == labels
    cda("predict classifier images.npy -o out.csv")
    assert read_csv("out.csv")[:4] == [["label"]] + [[cell] for cell in cells or names]
    cda("predict classifier images.npy -o p.csv --probabilities")
    assert sorted(read_csv("p.csv")[0]) == sorted(cells or names)


def test_unknown_labels_are_named_and_never_counted(cda, model):
    write_labels(["0", "1", "two"])
    cda.refuses(f"{FINETUNE} --labels labels.npy --test images.npy --test-labels labels.txt", "'two'")
    cda(f"{FINETUNE} --labels labels.npy")
    result = cda("predict classifier images.npy --labels labels.txt -o out.csv")
    assert "'two'" in result.stderr
    assert "Error" not in result.stdout
    assert len(read_csv("out.csv")) == 121


def test_bad_input_is_refused(cda, model, images):
    np.save("short.npy", np.arange(119) % 3)
    np.save("same.npy", np.zeros(120, dtype=int))
    np.save("narrow.npy", images[:, :3])
    cda.refuses(FINETUNE, "no labels", "--labels")
    cda.refuses(f"{FINETUNE} --labels short.npy", "119", "120")
    cda.refuses(f"{FINETUNE} --labels same.npy", "only one class")
    cda.refuses(f"{FINETUNE} --labels labels.npy --dropout 1", "dropout")
    cda.refuses(f"{FINETUNE} --labels labels.npy --method best", "modern, paper, probe")
    cda.refuses(f"{FINETUNE} --labels labels.npy --test-labels labels.npy", "--test")
    cda.refuses("finetune model images.npy --labels labels.npy -o model", "model")
    cda.refuses("predict model images.npy -o out.csv", "is a model, where a classifier is needed")
    cda(f"{FINETUNE} --labels labels.npy")
    cda.refuses("predict classifier narrow.npy -o out.csv", "3x6x1", "6x6x1")
    cda.refuses("predict classifier images.npy -o out.txt", ".npy or .csv")
