"""The report, read as a browser would."""

import base64
import io
import re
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
        self.markup = Path(path).read_text()
        self.feed(self.markup)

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


def test_no_file_holds_a_training_picture_unless_asked_to(cda, images):
    def pictures_in(path):
        rows = [row for tensor in load_file(path).values() for row in tensor if len(row) == 36]
        known = {tuple(image.ravel()) for image in images}
        return sum(tuple(np.round(scale * row)) in known for row in rows for scale in (1, 255))

    cda("train images.npy -o asked --epochs 1 --examples 3")
    cda("train images.npy -o further --epochs 1 --init-from asked")
    cda("train images.npy -o model --epochs 1")
    cda("finetune model images.npy --labels labels.npy -o classifier --epochs 1")
    assert [pictures_in(path) for path in ["asked", "further", "model", "classifier"]] == [3, 0, 0, 0]
    page = report(cda)
    assert list(page.pictures) == ["Block 1's filters", "Block 2's filters"]
    assert "--data" in page.text


def test_samples_come_from_the_model_or_from_data(cda, images):
    cda("train images.npy -o model --epochs 1 --examples 3")
    pictures = report(cda).pictures
    assert [len(pictures[name]) for name in ["Clean", "Corrupted", "Reconstructed"]] == [1, 2, 3]
    assert pictures["Clean"][0][:, 7:13, 0].argmax() == images[40].argmax()

    colours = np.random.default_rng(0).integers(0, 256, (40, 4, 5, 3), dtype=np.uint8)
    colours[0, 0, 0] = 0, 255, 0
    np.save("colours.npy", colours)
    cda("train colours.npy -o model --preset paper --noise 0.5 --epochs 1")
    pictures = report(cda, "--data colours.npy").pictures
    np.testing.assert_array_equal(pictures["Clean"][0][:, 6:11, :3], colours[1])
    lost = pictures["Corrupted"][0] != pictures["Clean"][0]
    assert (pictures["Corrupted"][0][lost] == 0).all()
    assert lost.sum() / (12 * 60) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    ("flags", "unit"),
    [
        ("", 1),
        ("", 1 / 255),
        ("--corruption mask --noise 0.4,0.2", 1),
        ("--corruption salt-pepper --noise 0.2,0.1", 1),
    ],
)
def test_reconstructions_are_nearer_the_clean_pictures_than_the_corrupted_are(cda, flags, unit):
    y, x = np.mgrid[:16, :16]
    centres = np.random.default_rng(0).uniform(4, 12, (2, 400, 1, 1))
    discs = np.round(255 * np.clip(5 - np.hypot(y - centres[0], x - centres[1]), 0, 2) / 2)
    np.save("discs.npy", np.float32(unit * discs))
    cda(f"train discs.npy -o model --epochs 30 --components 40 {flags}")
    pictures = report(cda, "--data discs.npy").pictures
    (clean,) = np.double(pictures["Clean"])
    for corrupted, mended in zip(pictures["Corrupted"], pictures["Reconstructed"][1:], strict=True):
        assert np.linalg.norm(mended - clean) < 0.8 * np.linalg.norm(corrupted - clean)


def test_the_test_error_is_the_probes_on_all_features(cda, model):
    np.save("labels.npy", np.random.default_rng(1).integers(0, 3, 120))
    sets = "images.npy --labels labels.npy --test images.npy --test-labels labels.npy"
    error = cda.json(f"probe model {sets}")["test_error"]
    assert f"Learnt features{100 * error:.2f}%" in report(cda, f"--data {sets}").text
    assert "Test error" not in report(cda, "--data images.npy").text


def test_rows_that_are_no_images_get_heat_maps(cda):
    np.save("table.npy", np.random.default_rng(0).normal(size=(50, 7)))
    cda("train table.npy -o model --preset fast --units 5,6 --epochs 2")
    page = report(cda)
    assert page.pictures["Block 2's filters"][0].shape == (6, 7, 4)
    assert "--data" in page.text
    assert report(cda, "--data table.npy").pictures["Reconstructed"][0].shape == (8, 7, 4)


def test_no_epochs_and_very_many(cda, images):
    cda("train images.npy -o model --epochs 0")
    assert "no epochs" in report(cda).text
    np.save("few.npy", images[:5])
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


def test_several_models_share_a_line_for_each_level_and_a_chart(cda, images):
    train = (
        "train images.npy --labels labels.npy --preset paper --noise 0.3,0.1 --units 4,8 --validation 0.25"
    )
    cda(f"{train} --epochs 3,2 --validate-every 1 -o <cascade>")
    cda(f"{train} --epochs 5 --validate-every 1 --schedule joint --no-early-stopping -o joint")
    cda("report <cascade> joint -o page.html")
    page = Page("page.html")
    # The cascade was best in stage 1, so its second block never learnt at the lower level.
    cards = ["<cascade>, block 1", "<cascade>, block 2", "joint, block 1", "joint, block 2"]
    assert list(page.pictures) == [f"{card}'s filters" for card in cards]
    assert re.findall(r"noise ([\d.]+) ·", page.text) == ["0.3", "0.3", "0.3", "0.1"]
    assert "cascade" not in page.tags
    assert page.markup.count('class="cards"') == 2
    assert page.tags.count("polyline") == 6
    differences = page.text.split("Options that differ")[1].split("Options in common")[0]
    assert "schedule" in differences
    assert "units" not in differences

    histories = [cda.json(f"info {name}")["layers"][0]["history"] for name in ["<cascade>", "joint"]]
    first, second = ([100 * epoch["validation_error"] for epoch in history] for history in histories)
    stars = re.findall(r'class="star"[^>]*><title>(\d+): ([\d.]+)', page.markup)[:2]
    np.testing.assert_allclose(
        np.double(stars), [(np.argmin(first) + 1, min(first)), (5, second[4])], rtol=1e-5
    )


def test_a_stack_has_each_layers_blocks_and_curves(cda, images):
    cda("train images.npy -o model --layers 2 --units 5,6 --epochs 2 --validation 0.2")
    blocks = cda.json("report model -o page.html --data images.npy --labels labels.npy")["blocks"]
    assert [(b["layer"], b["block"], b["units"]) for b in blocks] == [
        (1, 1, 5),
        (1, 2, 6),
        (2, 1, 5),
        (2, 2, 6),
    ]
    text = Page("page.html").text
    assert all(f"{100 * block['probe_error']:.2f}%" in text for block in blocks)
    assert "Validation loss, layer 2" in text
    assert "Training loss, layer 2" in text


def test_the_matrix_holds_what_the_probe_gives_for_features_side_by_side(cda, images):
    np.save(
        "labels.npy", np.random.default_rng(1).integers(0, 3, 120)
    )  # Errors then differ from pair to pair.
    for seed, level in enumerate([0.1, 0.1, 0.4]):
        cda(f"train images.npy -o m{seed} --preset paper --units 6 --epochs 1 --noise {level} --seed {seed}")
        cda(f"encode m{seed} images.npy -o f{seed}.npy")

    def error(*seeds):
        np.save("both.npy", np.hstack([np.load(f"f{seed}.npy") for seed in seeds]))
        line = "probe raw both.npy --labels labels.npy --test both.npy --test-labels labels.npy"
        return cda.json(line)["test_error"]

    line = "report m0 m1 m2 -o page.html --data images.npy --labels labels.npy"
    line += " --test images.npy --test-labels labels.npy"
    result = cda.json(line)
    mixed = (error(0, 2) + error(1, 2)) / 2
    assert result["concatenation"]["levels"] == [0.1, 0.4]
    assert result["concatenation"]["mean_error"] == [[error(0, 1), mixed], [mixed, None]]
    assert [block["probe_error"] for block in result["blocks"]] == [error(0), error(1), error(2)]
    assert Page("page.html").text.count(f"{100 * mixed:.2f}%± ") == 2

    assert cda.json(line + " --no-concatenation") == result | {"concatenation": None}
    assert cda.json(line + " --no-probe")["blocks"][0]["probe_error"] is None


def test_refusals(cda, model):
    np.save("narrow.npy", np.zeros((120, 5)))
    cda("train narrow.npy -o other --epochs 0")
    cda.refuses("report -o page.html", "MODEL")
    cda.refuses("report model other -o other", "overwrite")
    cda.refuses("report model absent -o page.html", "absent")
    cda.refuses("report model other -o page.html --data images.npy", "model 2", "36 columns")
    cda.refuses("report model -o page.html --test images.npy", "--data")
    cda.refuses(
        "report model -o page.html --data images.npy --labels labels.npy --test images.npy", "no labels"
    )
