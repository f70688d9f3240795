"""What cannot fit in memory is refused before the work, and reading can be stopped."""

import gzip
import os
import resource
import signal
import zipfile
from pathlib import Path

import numpy as np
import pytest


def capped(kind=resource.RLIMIT_AS):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (500_000_000, 500_000_000))}


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["ulimit -v", "ulimit -d"])
@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("train images.npy -o m --noise 0.1 --units 1000000", "training 1000000 units"),
        ("sample model -n 10000000 -o samples.npy", "drawing 10000000 samples"),
    ],
)
def test_work_that_needs_more_memory_than_the_cap(cda, model, kind, line, part):
    cda.refuses(line, part, "more memory", **capped(kind))


def test_a_gzip_bomb(cda):
    Path("bomb.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**20) * 2500)  # Members follow on: 10 GB.
    cda.refuses("train bomb.csv.gz -o m", "bomb.csv.gz", "gzip bomb")
    cda.refuses("train bomb.csv.gz -o m", "bomb.csv.gz", "memory", **capped())


def test_an_archive_whose_array_is_larger_than_the_cap(cda):
    with zipfile.ZipFile("bomb.npz", "w") as archive, archive.open("X.npy", "w") as member:
        header = {"descr": "<f4", "fortran_order": False, "shape": (25_000_000, 10)}
        np.lib.format.write_array_header_1_0(member, header)
    # Its values are never reached, so it only has to claim them.
    packed = bytearray(Path("bomb.npz").read_bytes())
    for place in (22, packed.index(b"PK\1\2") + 24):
        packed[place : place + 4] = (1_000_000_128).to_bytes(4, "little")
    Path("bomb.npz").write_bytes(packed)
    cda.refuses("train bomb.npz -o m", "bomb.npz", "1.0 GB", "more memory", **capped())


def test_ctrl_c_stops_the_reading_of_a_table_that_never_ends(cda):
    os.mkfifo("pipe.csv")
    rows = b"1.5,2.5\n" * 100_000
    with cda.start("train pipe.csv -o m") as process, Path("pipe.csv").open("wb", 0) as pipe:
        pipe.write(rows)
        process.send_signal(signal.SIGINT)
        with pytest.raises(BrokenPipeError):
            pipe.writelines([rows] * 20)
        assert process.communicate()[1] == "cda: interrupted\n"
    assert process.returncode == 130
