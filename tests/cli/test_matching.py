"""New data is read as the model's training rows were, or is refused."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import io as matrix_io
from scipy import sparse

SMALL = "--units 8,8 --epochs 2"


def table_of(result):
    return list(csv.reader(io.StringIO(result.stdout)))


def write_10x(folder, counts, genes):
    Path(folder).mkdir()
    matrix_io.mmwrite(f"{folder}/matrix.mtx", sparse.coo_matrix(counts.T))
    Path(folder, "genes.tsv").write_text("".join(f"id\t{gene}\n" for gene in genes))
    Path(folder, "barcodes.tsv").write_text("".join(f"AC{i}-1\n" for i in range(len(counts))))


@pytest.fixture
def shop(cda):
    generator = np.random.default_rng(0)
    lines = [
        f"C{i:03},{-999 if i == 1 else 20 + i % 7},{'ab'[i % 2]},2024-01-{1 + i % 28:02} {i % 24:02}:30,"
        f"{generator.choice(['old', 'new'])}\n"
        for i in range(120)
    ]
    Path("shop.csv").write_text("id,age,kind,when,y\n" + "".join(lines))
    cda(f"train shop.csv --label y --gap -999 -o model {SMALL}")


@pytest.fixture
def pictures(cda):
    pixels = np.random.default_rng(0).integers(256, size=(30, 6, 8, 3), dtype=np.uint8)
    Path("photos/cats").mkdir(parents=True)
    for i, picture in enumerate(pixels):
        Image.fromarray(picture).save(f"photos/cats/{i:02}.png")
    return pixels


def test_genes_match_by_name_and_cells_keep_their_barcodes(cda):
    counts = np.random.default_rng(0).poisson(0.5, (40, 12))
    genes = [f"G{j}" for j in range(12)]
    write_10x("cells", counts, genes)
    write_10x("reversed", counts[:, ::-1], genes[::-1])
    write_10x("other", counts, [*genes[:-1], "H"])
    cda(f"train cells -o model {SMALL}")
    features = table_of(cda("encode model cells -o -"))
    assert [row[0] for row in features[:2]] == ["barcode", "AC0-1"]
    assert table_of(cda("encode model reversed -o -")) == features
    cda.refuses("encode model other -o -", "lacks the column", "G11")


def test_a_model_that_saw_the_labels_is_not_measured_on_them(cda, shop):
    cda(f"train shop.csv -o leaky {SMALL}")
    cda.refuses("probe leaky shop.csv --test shop.csv --label y", "would see the labels")


def test_the_model_keeps_the_words_for_a_gap(cda, shop):
    assert 20 <= int(table_of(cda("impute model shop.csv -o -"))[2][1]) <= 26


def test_denoised_dates_keep_their_times(cda, shop):
    assert all(
        len(row[-1]) == len("2024-01-01 00:30") for row in table_of(cda("denoise model shop.csv -o -"))[1:]
    )


def test_predicted_labels_follow_their_identifiers(cda, shop):
    cda("finetune model shop.csv --label y --method probe -o classifier")
    header, first, *_ = table_of(cda("predict classifier shop.csv -o -"))
    assert (header, first[0]) == (["id", "label"], "C000")


def test_a_skipped_line_is_named(cda, shop):
    Path("new.csv").write_text("age,kind,when\n21,a,\n,,\n22,b,\n")
    result = cda("score model new.csv -o -")
    assert "line 3" in result.stderr
    assert len(table_of(result)) == 3


def test_targets_are_read_like_the_rows(cda, shop, pictures):
    assert cda.json(f"train shop.csv --label y --target shop.csv -o paired {SMALL}")["inputs"] == 3
    assert cda.json(f"train photos --resize 4x4 --target photos -o paired {SMALL}")["inputs"] == 48


def test_pictures_take_the_models_size_and_keep_their_names(cda, pictures):
    cda(f"train photos --resize 3x4x1 -o model {SMALL}")
    scores = table_of(cda("score model photos -o -"))
    assert scores == table_of(cda("score model photos --resize 3x4x1 -o -"))
    assert scores[1][0] == "cats/00.png"
    Image.new("RGB", (8, 6), "white").save("hole.png")
    cda("impute model photos --mask hole.png -o mended/")
    assert Path("mended/00030-29.png").exists()


def test_pictures_suit_a_model_of_colour_planes(cda, pictures):
    np.save("planes.npy", pictures.transpose(0, 3, 1, 2))
    np.save("turned.npy", pictures.transpose(0, 2, 1, 3))
    cda(f"train planes.npy -o model {SMALL}")
    cda("encode model planes.npy -o a.npy")
    cda("encode model photos -o b.npy")
    np.testing.assert_array_equal(np.load("a.npy"), np.load("b.npy"))
    cda.refuses("encode model turned.npy -o c.npy", "8x6x3", "6x8x3")
