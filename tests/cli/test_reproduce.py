import json
import re
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

DATA = "--train train.npy --labels train-labels.npy --test test.npy --test-labels test-labels.npy"
TINY = f"{DATA} --scale tiny -o out"

# Each experiment's quantities, findings, and something that only its kind of page holds.
EXPERIMENTS = {
    "table1": (5, 2, "38.86"),
    "table3": (6, 2, "35.06"),
    "figure3": (6, 2, "<polyline"),
    "figure4": (2, 1, "data:image/png"),
    "figure5": (10, 5, 'class="matrix"'),
    "figure6": (6, 3, ">stage 4<"),
    "figure7": (2, 1, "data:image/png"),
    "norb": (3, 1, "17.03"),
    "rivals": (8, 4, "Scheduled noise"),
}


@pytest.fixture(autouse=True)
def pairs(cda):
    """Stereo pairs of 16 × 16 pixels, in three classes that overlap, so that errors differ between seeds."""
    rng = np.random.default_rng(0)
    patterns = rng.uniform(100, 156, (3, 2, 4, 4))
    sets = {}
    for name, count in {"train": 150, "test": 200}.items():
        labels = np.arange(count) % 3
        coarse = np.clip(patterns[labels] + rng.normal(0, 50, (count, 2, 4, 4)), 10, 245).astype(np.uint8)
        # Each square of 4 × 4 pixels has exactly the coarse pixel's mean.
        ripple = np.tile([[9, -3], [-1, -5]], (8, 8))
        np.save(f"{name}.npy", (coarse.repeat(4, axis=2).repeat(4, axis=3) + ripple).astype(np.uint8))
        np.save(f"{name}-labels.npy", labels)
        sets[name] = coarse
    return sets


def by_name(result):
    return {quantity["name"]: quantity for quantity in result["quantities"]}


def measurements(folder="out"):
    return json.loads(Path(folder, "measurements.json").read_text())["measurements"]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_runs_and_writes_its_page(cda, name):
    quantities, findings, on_page = EXPERIMENTS[name]
    result = cda.json(f"reproduce {name} {TINY} --seeds 2")
    assert (len(result["quantities"]), len(result["findings"])) == (quantities, findings)
    assert {finding["verdict"] for finding in result["findings"]} == {"untested at this scale"}
    assert on_page in Path(f"out/{name}.html").read_text("utf-8")
    assert cda.json(f"reproduce {name} {TINY} --seeds 2 --estimate")["estimated_seconds"] == 0


@pytest.mark.parametrize("name", ["figure3", "figure6", "rivals"])
def test_the_fast_preset_serves_too(cda, name):
    # Classes lie far apart, so the only errors are a tenth of the test rows, whose labels are wrong.
    rng = np.random.default_rng(0)
    patterns = rng.integers(10, 240, (3, 2, 4, 4)).repeat(4, axis=2).repeat(4, axis=3)
    for part in ("train", "test"):
        pixels = patterns[np.load(f"{part}-labels.npy")]
        np.save(f"{part}.npy", (pixels + rng.integers(10, size=pixels.shape)).astype(np.uint8))
    np.save("test-labels.npy", (np.arange(200) + (np.arange(200) < 20)) % 3)
    result = cda.json(f"reproduce {name} {TINY} --preset fast --seeds 1")
    assert "the fast preset" in result["setting"]
    expected = {"figure3": [0, 0, 10, 10], "figure6": [10] * 6, "rivals": [10] * 6 + [0, 0]}[name]
    assert [quantity["mean"] for quantity in result["quantities"]] == pytest.approx(expected)
    assert all(finding["p_value"] is None for finding in result["findings"])


def test_a_tested_winner_is_what_train_and_probe_give_on_shrunken_images(cda, pairs):
    found = by_name(cda.json(f"reproduce norb {TINY} --seeds 2"))
    for name, coarse in pairs.items():
        np.save(f"coarse-{name}.npy", coarse)
    sets = "coarse-train.npy --labels train-labels.npy --test coarse-test.npy --test-labels test-labels.npy"
    assert found["Raw pixels"]["mean"] == pytest.approx(100 * cda.json(f"probe raw {sets}")["test_error"])

    winner = found["Composite, 16 units"]
    noise, units, epochs, rate = re.findall(r"(?:noise|units|epochs|rate) ([\d.,]*\d)", winner["detail"])
    options = f"--preset paper --noise {noise} --units {units} --epochs {epochs} --learning-rate {rate}"
    for seed, error in enumerate(winner["values"]):
        cda(f"train coarse-train.npy -o model {options} --seed {seed}")
        assert error == pytest.approx(100 * cda.json(f"probe model {sets}")["test_error"])


def test_test_rows_choose_nothing(cda):
    first = cda.json(f"reproduce rivals {TINY} --seeds 1")
    np.save("test-labels.npy", np.roll(np.load("test-labels.npy"), 1))
    second = cda.json(f"reproduce rivals {TINY} --seeds 1 -o other")
    assert [q["detail"] for q in first["quantities"]] == [q["detail"] for q in second["quantities"]]
    assert first["quantities"][0]["mean"] != second["quantities"][0]["mean"]


def test_rivals_get_equal_candidates_and_epochs(cda):
    cda(f"reproduce rivals {TINY} --preset fast --seeds 1")
    tried = [what for what in measurements() if what.startswith(("validation of", "probe of"))]
    families = [
        [what for what in tried if re.search(pattern, what)]
        for pattern in (r"noise [\d.]+, units 16,", "cascade.*units 8,8,", "scheduled", "beside")
    ]
    assert [len(family) for family in families] == [6, 6, 6, 6]
    epochs = {spelt for what in tried for spelt in re.findall(r"epochs ([\d,]*\d)", what)}
    assert epochs == {"4", "2,2"}


@pytest.mark.parametrize("seeds", [2, 3, 6])
def test_p_values_are_those_of_students_test(cda, seeds):
    result = cda.json(f"reproduce norb {TINY} --seeds {seeds}")
    _, plain, composite = (quantity["values"] for quantity in result["quantities"])
    assert result["quantities"][1]["deviation"] == pytest.approx(np.std(plain, ddof=1))
    assert result["findings"][0]["margin"] == pytest.approx(np.mean(plain) - np.mean(composite))
    assert result["findings"][0]["p_value"] == pytest.approx(stats.ttest_ind(plain, composite).pvalue)


def test_verdicts_follow_from_the_recorded_errors(cda):
    line = f"reproduce figure6 {DATA} --preset fast --seeds 2 -o out"
    cda(line)
    record = json.loads(Path("out/measurements.json").read_text())
    # Seeds lie a point apart, so Student's test needs a margin of over 3 points.
    for errors, verdicts in [
        ({"cascade": 20, "joint": 24, "alternating": 16}, ["held", "failed", "failed"]),
        ({"cascade": 20, "joint": 16, "alternating": 24}, ["failed", "held", "failed"]),
        ({"cascade": 20, "joint": 22, "alternating": 18}, ["within noise"] * 3),
    ]:
        for what, measurement in record["measurements"].items():
            if probed := re.fullmatch(r"probe of (\w+),.* seed (\d)", what):
                measurement["test_error"] = (errors[probed[1]] + int(probed[2])) / 100
        Path("out/measurements.json").write_text(json.dumps(record))
        assert [finding["verdict"] for finding in cda.json(line)["findings"]] == verdicts


def test_a_killed_experiment_goes_on_to_the_same_figures(cda):
    line = f"reproduce figure3 {DATA} --seeds 2 -o"
    whole = cda.json(f"{line} whole")
    with cda.start(f"{line} parts") as process:
        while process.poll() is None and not (Path("parts/models").exists() and measurements("parts")):
            time.sleep(0.005)
        process.kill()
    assert 0 < len(measurements("parts")) < len(measurements("whole"))
    shutil.rmtree("parts/models/seed-0")  # Models are only a cache.
    assert cda.json(f"{line} parts") == whole


def test_the_estimate_comes_first_and_alone_writes_nothing(cda):
    before = cda.files()
    tiny, full = (
        cda.json(f"reproduce table1 {DATA} -o out --scale {scale} --estimate")["estimated_seconds"]
        for scale in ("tiny", "full")
    )
    assert 0 < tiny < full
    assert cda.files() == before
    assert not Path("out").exists()
    assert cda(f"reproduce Figure-4 {TINY}").stderr.startswith("figure4 needs about ")


def test_bad_requests_are_refused(cda):
    cda.refuses(f"reproduce table2 {TINY}", "no experiment 'table2'", "table1, table3")
    cda.refuses(f"reproduce norb {TINY} --scale huge", "full, small or tiny")
    cda.refuses(f"reproduce norb {TINY} --preset best", "paper or fast")
    cda.refuses(f"reproduce norb {TINY} --seeds 0", "from 1 to 100")
    cda.refuses("reproduce norb -o out --train train.npy", "--train and --test")
    np.save("floats.npy", np.load("train.npy") / 255)
    cda.refuses(f"reproduce norb {TINY} --train floats.npy", "images of bytes")
    np.save("narrow.npy", np.load("test.npy").reshape(-1, 2, 32, 8))
    cda.refuses(f"reproduce norb {TINY} --test narrow.npy", "differ in shape")


def test_a_folder_from_something_else_is_refused(cda):
    line = f"reproduce figure4 {TINY} --seeds 1"
    cda(line)
    cda.refuses(f"{line} --preset fast", "another scale, preset or data", "the paper preset")
    np.save("train.npy", np.load("train.npy")[::-1])
    cda.refuses(line, "other data")
    Path("out/measurements.json").write_text("{}")
    cda.refuses(line, "not a record of experiments")
    Path("out/measurements.json").unlink()
    cda.refuses(line, "would write to", "models")
