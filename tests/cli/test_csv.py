import csv
import gzip
import io
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def people(cda):
    """people.csv, and the file `model` that was trained on it."""
    lines = [f"=p{i},{20 + i * 7 % 31},{'ab'[i % 2]},{['<=5', '>5'][i % 2]}" for i in range(40)]
    Path("people.csv").write_text("\n".join(["key,age,kind,pay", *lines, ""]))
    return cda("train people.csv -o model --label pay --epochs 1")


def test_training_says_what_it_took_each_column_for(people):
    for line in ["whole numbers: age", "categories: kind (2)", "labels: pay", "as identifiers: key"]:
        assert line in people.stderr


@pytest.mark.usefixtures("people")
def test_encoding_carries_identifiers_as_text_and_matches_columns_by_name(cda):
    header, *rows = csv.reader(io.StringIO(cda("encode model people.csv -o -").stdout))
    assert header[:2] == ["key", "feature_1"]
    assert rows[3][0] == "'=p3"

    Path("one.gz").write_bytes(gzip.compress(b"Kind;AGE;key\r\nB;41;=p3\r\n"))
    with subprocess.Popen(["cat", "one.gz"], stdout=subprocess.PIPE) as pipe:
        _, row = csv.reader(io.StringIO(cda("encode model - -o -", stdin=pipe.stdout).stdout))
    assert row[0] == rows[3][0]
    assert list(map(float, row[1:])) == pytest.approx(list(map(float, rows[3][1:])), abs=1e-5)


@pytest.mark.usefixtures("people")
def test_unknown_categories_are_named(cda):
    Path("new.csv").write_text("age,kind\n30,c\n31,?\n32,A.\n")
    assert "no category 'c' in 'kind', and takes that for a gap.\n" in cda("encode model new.csv -o -").stderr


@pytest.mark.usefixtures("people")
def test_the_raw_probe_matches_columns_and_takes_gaps(cda):
    Path("test.csv").write_text("pay,kind,age\n>5,b,\n>5,b,\n")
    assert cda.json("probe raw people.csv --test test.csv --label pay")["test_error"] == 0


@pytest.mark.usefixtures("people")
def test_a_label_map_mends_labels(cda):
    line = "probe model people.csv --test test.csv --label last"
    Path("test.csv").write_text(Path("people.csv").read_text().replace("5\n", "5.\n"))
    assert cda.json(line)["test_error"] == 0
    Path("test.csv").write_text(Path("people.csv").read_text().replace("5\n", "5K\n"))
    cda.refuses(line, "'<=5K'", "--label-map")
    assert cda.json(line + " --label-map <=5K=<=5 --label-map >5K=>5")["test_error"] == 0


def test_flags_settle_what_is_ambiguous(cda):
    Path("t.csv").write_bytes(b"n;day;zip;a;b\n" + b"1.234;01/02/2024;7;\xe9;1\n-;03/02/2024;8;x;2\n" * 9)
    line = "train t.csv -o model --epochs 1 --encoding latin1"
    cda.refuses(line, "line 2, column 1 ('n')", "--decimal")
    line += " --decimal , --gap -"
    cda.refuses(line, "line 2, column 2 ('day')", "--date-order")
    notes = cda(line + " --date-order dmy --type zip=category --ignore a --ignore last").stderr
    for note in ["whole numbers: n", "day (day first)", "categories: zip (2)", "as asked: a, b"]:
        assert note in notes
    cda.refuses(line + " --type zip=text", "'text'", "category")
