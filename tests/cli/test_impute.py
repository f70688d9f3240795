"""`cda impute` on tables, arrays and images."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")
HEADER = "id;kind;sound;legs;weight\r\n"


def rows_of(text, separator=";"):
    return list(csv.reader(text.splitlines(), delimiter=separator))[1:]


@pytest.fixture
def animals(cda):
    """The file `model`, trained on a complete table in which the kind tells all else."""
    kinds = [("hen", "cluck", 2, 2), ("cow", "moo", 4, 600)]
    weights = np.random.default_rng(0).uniform(0.9, 1.1, 400)
    lines = [
        f"a{i};{kind};{sound};{legs};{weight * weights[i]:.2f}\r\n".replace(".", ",")
        for i, (kind, sound, legs, weight) in enumerate(kinds * 200)
    ]
    Path("animals.csv").write_text(HEADER + "".join(lines), newline="")
    cda("train animals.csv -o model --epochs 40")


def test_only_gaps_change_and_they_follow_the_tables_spelling(cda, animals):
    text = 'legs;note;kind;sound;weight\r\n?; =1+1 ;"HEN";;2,1\r\n4;"a;b";yak;NA;0610,50\r\n04;;;moo;\r\n'
    Path("new.csv").write_text(text, newline="")
    result = cda("impute model new.csv -o out.csv")
    filled, weight = Path("out.csv").read_bytes().decode().rsplit(";", 1)
    assert (
        filled
        == 'legs;note;kind;sound;weight\r\n2; =1+1 ;"HEN";cluck;2,1\r\n4;"a;b";yak;moo;0610,50\r\n04;;cow;moo'
    )
    assert 540 <= float(weight.replace(",", ".")) <= 660
    assert "Gaps stay in 'note'" in result.stderr
    cda("impute model animals.csv -o same.csv")
    assert Path("same.csv").read_bytes() == Path("animals.csv").read_bytes()


def test_draws_vary_agree_within_a_row_and_are_seeded(cda, animals):
    Path("new.csv").write_text(HEADER + "x;;;;\r\n" * 300, newline="")
    assert cda.json("impute model new.csv --draws 2 --seed 0 -o out.csv.gz")["files"] == [
        "out_1.csv.gz",
        "out_2.csv.gz",
    ]
    first, second = (rows_of(gzip.decompress(Path(f"out_{n}.csv.gz").read_bytes()).decode()) for n in (1, 2))
    assert first != second
    animals = [(*row[1:4], float(row[4].replace(",", ".")) > 100) for row in first]
    hens, cows = animals.count(("hen", "cluck", "2", False)), animals.count(("cow", "moo", "4", True))
    assert min(hens, cows) > 75
    assert hens + cows > 260  # Independent columns would give 300 / 8.
    assert len({row[4] for row in first}) > 100

    long = cda("impute model new.csv --draws 2 --seed 0 -o -").stdout
    assert long.startswith("draw,id,kind,sound,legs,weight\n")
    assert rows_of(long, ",") == [[str(n), *row] for n, rows in [(1, first), (2, second)] for row in rows]
    assert cda("impute model new.csv --draws 2 -o -").stdout != long


def test_an_array_with_gaps_beats_the_mean(cda):
    random = np.random.default_rng(0)
    truth = (random.normal(size=(5000, 1)) * [1, 20, -3, 5] + random.normal(0, 0.1, (5000, 4))).astype("f4")
    truth[:, 1] = truth[:, 1].round()
    hidden = random.random(truth.shape) < 0.15
    np.save("gappy.npy", np.where(hidden, np.nan, truth))
    cda("train gappy.npy -o model --epochs 5 --units 32,32")
    cda("impute model gappy.npy -o out.npy")
    filled = np.load("out.npy")
    assert np.array_equal(filled[~hidden], truth[~hidden])
    assert np.array_equal(filled[:, 1], filled[:, 1].round())
    assert np.sqrt((((filled - truth) / truth.std(0))[hidden] ** 2).mean()) < 0.3

    cda("impute model gappy.npy -o out.csv")
    assert np.array_equal(np.loadtxt("out.csv", "f4", delimiter=","), filled)
    cda("impute model gappy.npy --draws 3 --seed 0 -o draws.npy")
    draws = np.load("draws.npy")
    assert draws.shape == (3, *truth.shape)
    assert (draws >= truth.min(0)).all()
    assert (draws <= truth.max(0)).all()
    long = np.loadtxt(
        cda("impute model gappy.npy --draws 3 --seed 0 -o -").stdout.splitlines(), "f4", delimiter=","
    )
    assert np.array_equal(long, np.c_[np.repeat([1, 2, 3], 5000), draws.reshape(-1, 4)])


@pytest.mark.skipif(not FASHION.exists(), reason="Debian's dataset-fashion-mnist is not installed")
@pytest.mark.parametrize("preset", ["fast --components 64", "paper"])
def test_inpainting_beats_the_mean_image(cda, preset):
    with gzip.open(FASHION) as file:
        pixels = np.frombuffer(file.read(16 + 2100 * 784)[16:], np.uint8).reshape(-1, 28, 28)
    train, truth = pixels[:2000], pixels[2000:]
    np.save("train.npy", train)
    cda(f"train train.npy -o model --preset {preset} --noise 0.3,0.1 --units 64,64 --epochs 2")
    hole = np.zeros((28, 28), bool)
    hole[8:20, 8:20] = True
    for mask in (hole, np.random.default_rng(0).random(truth.shape) < 0.5):
        hidden = np.broadcast_to(mask, truth.shape)
        np.save("mask.npy", mask)
        np.save("damaged.npy", np.where(hidden, 255, truth))
        cda("impute model damaged.npy --mask mask.npy -o out.npy")
        filled = np.load("out.npy")
        assert np.array_equal(filled[~hidden], truth[~hidden])
        assert ((filled - truth)[hidden] ** 2).mean() < 0.7 * ((train.mean(0) - truth)[hidden] ** 2).mean()


def test_a_mask_is_the_same_as_gaps_whatever_lies_under_it(cda, model, images):
    hidden = np.random.default_rng(0).random(images.shape) < 0.3
    np.save("mask.npy", hidden)
    np.save("filler.npy", np.where(hidden, -999, images / 255))
    np.save("gappy.npy", np.where(hidden, np.nan, images / 255))
    cda("impute model filler.npy --mask mask.npy -o masked.npy")
    cda("impute model gappy.npy -o out.npy")
    filled = np.load("out.npy")
    assert np.array_equal(np.load("masked.npy"), filled)
    cda("impute model gappy.npy -o pictures/")
    assert np.abs(np.asarray(Image.open("pictures/00001.png")) - 255 * filled[0]).max() < 0.51
    cda("impute model gappy.npy --draws 2 -o sheet.png")
    assert Path("sheet_1.png").read_bytes() != Path("sheet_2.png").read_bytes()


def test_refusals(cda, animals):
    np.save("mask.npy", np.ones((2, 3)))
    Path("short.csv").write_text("kind,legs\nhen,2\n")
    cda.refuses("impute model animals.csv --draws 0 -o out.csv", "--draws", "1000")
    cda.refuses("impute model animals.csv --mask mask.npy -o out.csv", "mask.npy", "2 × 3")
    cda.refuses("impute model short.csv -o out.csv", "sound")
    cda.refuses("impute model animals.csv -o animals.csv", "animals.csv")
    cda.refuses("impute model animals.csv -o out.npy", ".csv")
    cda.refuses("impute model animals.csv -o out.parquet", ".csv")
    cda.refuses("impute model animals.csv -o out.png", "not of images")
    cda.refuses("impute model animals.csv -o - --json", "standard output")
