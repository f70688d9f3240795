"""The report, read as a browser would."""

import base64
import io
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.text = ""
        self.pictures = {}
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append(tag)
        assert "href" not in attributes
        if "src" in attributes:
            png = base64.b64decode(attributes["src"].removeprefix("data:image/png;base64,"), validate=True)
            self.pictures.setdefault(attributes["alt"], []).append(np.array(Image.open(io.BytesIO(png))))

    def handle_data(self, data):
        self.text += data


def report(cda, flags=""):
    cda(f"report model -o page.html {flags}")
    return Page("page.html")


def test_filters_are_each_blocks_weights(cda, model):
    page = report(cda)
    weights = load_file(model)["layers.0.encoder"].reshape(12, 6, 6)
    for block, first in [(1, 0), (2, 4)]:
        (sheet,) = page.pictures[f"Block {block}'s filters"]
        second = weights[first + 1]
        np.testing.assert_allclose(sheet[:6, 7:13, 0], 127.5 * (1 + second / abs(second).max()), atol=1)
    assert "script" not in page.tags
    assert "url(" not in page.text


def test_the_loss_has_a_dot_for_each_epoch_and_a_mark_between_stages(cda, model):
    page = report(cda)
    assert page.tags.count("circle") == 5
    assert "stage 2" in page.text


def test_samples_come_from_the_model_or_from_data(cda, model):
    pictures = report(cda).pictures
    assert [len(pictures[name]) for name in ["Clean", "Corrupted", "Reconstructed"]] == [1, 2, 3]

    colours = np.random.default_rng(0).integers(0, 256, (40, 4, 5, 3), dtype=np.uint8)
    colours[0, 0, 0] = 0, 255, 0
    np.save("colours.npy", colours)
    cda("train colours.npy -o model --preset paper --noise 0.5 --epochs 1")
    pictures = report(cda, "--data colours.npy").pictures
    np.testing.assert_array_equal(pictures["Clean"][0][:, 6:11, :3], colours[1])
    lost = pictures["Corrupted"][0] != pictures["Clean"][0]
    assert (pictures["Corrupted"][0][lost] == 0).all()
    assert lost.sum() / (12 * 60) == pytest.approx(0.5, abs=0.08)


def test_a_table_gets_heat_maps(cda):
    np.save("table.npy", np.random.default_rng(0).normal(size=(50, 7)))
    cda("train table.npy -o model --units 5,6 --epochs 2")
    page = report(cda)
    assert page.pictures["Block 2's filters"][0].shape == (6, 7, 4)
    assert "--data" in page.text
    assert report(cda, "--data table.npy").pictures["Reconstructed"][0].shape == (8, 7, 4)


def test_no_epochs_and_very_many(cda, images):
    cda("train images.npy -o model --epochs 0")
    assert "no epochs" in report(cda).text
    np.save("few.npy", images[:4])
    cda("train few.npy -o model --units 4 --epochs 10000")
    assert "20,000 epochs" in report(cda).text
    assert Path("page.html").stat().st_size < 50_000


def test_names_stay_text(cda, model):
    name = "<script>&amp;\"'{}"
    model.rename(name)
    Path("images.npy").rename(name + ".npy")
    cda("report -o page.html", name, "--data", name + ".npy")
    page = Page("page.html")
    assert "script" not in page.tags
    assert page.text.count(name) == 3  # In the title, the heading and the samples' source.
