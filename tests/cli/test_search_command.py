import csv
import json
import time
from pathlib import Path

import numpy as np
import pytest

# Few options are left free, so halving runs out of trials long before it runs out of time.
OPTIONS = "--preset table --noise 0.4,0.2 --units 6,6 --epochs 3 --batch-size 32"
HALVING = f"search images.npy -o found --loss by-column {OPTIONS}"
PAPER = "search images.npy --labels labels.npy --strategy paper --units 12 --levels 0.3,0.1 --rates 0.05"


def table(folder):
    with Path(folder, "trials.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_search_leaves_its_table_report_and_the_model_that_train_would_make(cda, images):
    found = cda.json(HALVING)
    assert {path.name for path in Path("found").iterdir()} == {
        "best.safetensors",
        "report.html",
        "search.json",
        "trials.csv",
    }
    assert found["measure"] == "denoising_error"
    assert found["best_score"] < found["default_score"]
    in_full = [row for row in table("found") if float(row["effort"]) == 1]
    assert (in_full[0]["step"], float(in_full[0]["score"])) == ("defaults", found["default_score"])
    assert min(float(row["score"]) for row in in_full) == found["best_score"]
    assert {row["noise"] for row in table("found")} == {"0.4 0.2"}

    Path("options.json").write_text(json.dumps(found["options"]))
    cda("train images.npy -o direct --config options.json")
    assert Path("direct").read_bytes() == Path("found/best.safetensors").read_bytes()
    page = Path("found/report.html").read_text("utf-8")
    assert [part for part in ("<polyline", ">stage 2<", "(defaults)") if part not in page] == []
    assert cda.json(HALVING) == found


def test_a_killed_search_goes_on(cda, images):
    line = f"{PAPER} --epochs 3000 --validate-every 1000 -o"
    whole = cda.json(f"{line} whole")
    with cda.start(f"{line} parts") as process:
        while process.poll() is None and not Path("parts/trials.csv").exists():
            time.sleep(0.005)
        process.kill()
    record = json.loads(Path("parts/search.json").read_text())
    assert not record["finished"]
    Path("parts/search.json").write_text(json.dumps(record | {"seconds": 500}))
    parts = cda.json(f"{line} parts")
    assert parts["seconds"] > 500
    assert [trial["score"] for trial in parts["trials"]] == [trial["score"] for trial in whole["trials"]]
    assert Path("parts/best.safetensors").read_bytes() == Path("whole/best.safetensors").read_bytes()


def test_a_folder_from_something_else_is_refused(cda, images):
    line = f"{PAPER} --epochs 1 -o found"
    cda(line)
    cda.refuses(f"{line} --batch-size 7", "other options (batch_size)")
    cda.refuses(f"{line} --rates 0.1", "other options (grid)")
    np.save("images.npy", images[::-1])
    cda.refuses(line, "other data")
    Path("found/search.json").write_text("{}")
    cda.refuses(line, "not a record of a search")
    Path("found/search.json").unlink()
    cda.refuses(line, "would overwrite", "trials.csv")


@pytest.mark.parametrize(
    ("flags", "part"),
    [
        ("--budget soon", "10m"),
        ("--strategy best", "halving or paper"),
        ("--levels 0.3", "paper's strategy"),
        ("--validation 0", "above 0"),
        ("--validate-every 0", "validate_every"),
        ("--strategy paper --noise 0.3", "levels"),
        ("--strategy paper --levels 0.3,1.5", "less than 1"),
        ("--strategy paper --level-sets 0.1,0.2,0.3", "must not rise"),
        ("--strategy paper --rates 0.1 --learning-rate 0.1", "one or the other"),
        ("-o images.npy", "cannot make the folder"),
    ],
)
def test_bad_flags_are_refused_before_any_work(cda, images, flags, part):
    cda.refuses(f"search images.npy -o found {flags}", part)


def test_members_that_stop_on_their_own_folds_are_searched_as_they_are_trained(cda, images):
    found = cda.json(f"search images.npy -o found --members 2 {OPTIONS}")
    assert found["best_score"] <= found["default_score"]
    Path("options.json").write_text(json.dumps(found["options"]))
    cda("train images.npy -o direct --config options.json")
    assert Path("direct").read_bytes() == Path("found/best.safetensors").read_bytes()
