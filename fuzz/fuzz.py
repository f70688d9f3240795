"""Fuzz each parser in turn, starting from sound files. What crashes one is left in build/fuzz/."""

import argparse
import io
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import tifffile
from PIL import Image
from scipy import sparse

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build/fuzz"
GRID = np.arange(24).reshape(4, 6)


def saved(save: Callable[..., object], *values: Any, **named: Any) -> bytes:
    file = io.BytesIO()
    save(file, *values, **named)
    return file.getvalue()


def picture(kind: str, mode: str, **options: Any) -> bytes:
    exif = Image.Exif()
    exif[0x0112] = 6  # Turned by a quarter.
    return saved(Image.fromarray(GRID.astype("u1")).convert(mode).save, kind, exif=exif, **options)


def anndata(encoding: str) -> bytes:
    file = io.BytesIO()
    with h5py.File(file, "w") as root:
        matrix = root.create_group("X")
        matrix.attrs.update({"encoding-type": f"{encoding}_matrix", "shape": GRID.shape})
        for part in ("data", "indices", "indptr"):
            matrix[part] = getattr(sparse.csr_array(GRID).asformat(encoding), part)
        for frame, size in zip(("obs", "var"), GRID.shape, strict=True):
            root[f"{frame}/_index"] = list("abcdef"[:size])
            root[frame].attrs["_index"] = "_index"
        root.update({"layers/counts": GRID, "obs/last/codes": [0, 1, -1, 0], "obs/last/categories": [5, 7]})
    return file.getvalue()


# For each parser, the name that leads to it, and its seeds.
PARSERS: dict[str, tuple[str, list[bytes]]] = {
    "npy": (
        "rows.npy",
        [saved(np.save, GRID.astype(kind)) for kind in ("u1", "<f2", ">f4", "<f8", "<i8", "?", "U3")]
        + [saved(np.save, GRID.T), saved(np.save, GRID.reshape(2, 2, 2, 3))],
    ),
    "npz": (
        "rows.npz",
        [saved(save, X=GRID, y=np.array(list("abab"))) for save in (np.savez, np.savez_compressed)]
        + [
            saved(sparse.save_npz, sparse.csr_array(GRID).asformat(kind), False)
            for kind in ("csr", "csc", "coo")
        ],
    ),
    "idx": (
        "images-idx3-ubyte",
        [struct.pack(">4i", 0x803, 2, 3, 4) + bytes(24), struct.pack(">3i", 0xD02, 4, 6) + bytes(96)],
    ),
    "norb": ("rows-dat.mat", [struct.pack("<6i", 0x1E3D4C55, 4, 2, 2, 2, 3) + bytes(24)]),
    "cifar": ("rows.bin", [bytes(3073), bytes([3]) * 6146]),
    "csv": (
        "rows.csv",
        [
            b'id,size,kind,when\n1,2.5,"a, ""b""",2020-01-31\n2,NA,c,2021-12-01T10:30:00Z\n3,-1e3,c,\n',
            "Title\r\n\r\nx;é;z\r\n1 234,5 €;31/01/20;yes\r\n(2,5 €);1 Feb 2020;No\r\nTotal;;\r\n".encode(),
            "a\tb\n10%\t$1,000\n5%\t$20\n".encode("utf-16"),
            b"sep=|\n1|2|x.\n3|?|y.\n",
            b"1  2   3\n4 5 6\n",
        ],
    ),
    "libsvm": ("rows.svm", [b"1 1:2 5:0.5 # note\n-1 qid:3 2:1e3\n+1\n", b"0:1 3:2\n1:4\n"]),
    "text": ("rows", [b"1 1:2 5:0.5\n-1 qid:3 2:1e3\n", b"id at\n1 12:30\n", b"1,2 1:25 2:30\n3 0:1:2\n"]),
    "features": (
        "features.tsv",
        [b'E1\ta\tGene Expression\n"T",b\tb\tAntibody Capture\n', b"a\nb\n", b"1,5,9\nX,2,3\n"],
    ),
    "picture": (
        "picture.png",
        [picture("PNG", mode) for mode in ("1", "P", "LA", "RGB", "I;16")]
        + [picture("JPEG", "L"), picture("JPEG", "CMYK"), picture("JPEG", "RGB", progressive=True)],
    ),
    "tiff": (
        "picture.tif",
        [picture("TIFF", mode) for mode in ("1", "P", "LA", "RGB", "I;16", "F", "CMYK")]
        + [saved(tifffile.imwrite, np.stack([GRID] * 2).astype("f8"), tile=(16, 16), bigtiff=True)],
    ),
    "h5ad": ("cells.h5ad", [anndata("csr"), anndata("csc")]),
    "mtx": (
        "rows.mtx",
        [
            b"%%MatrixMarket matrix coordinate integer general\n% note\n3 4 2\n1 1 5\n3 4 1\n",
            b"%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n",
            b"%%MatrixMarket matrix array real general\n2 2\n1\n2.5\n0\n4\n",
        ],
    ),
    "labels": ("labels.txt", [b'cat\n"a,b"\nNA\n', b"class\r\n1.0e+00\r\n+2\r\n?\r\n"]),
    "model": (
        "model.safetensors",
        [path.read_bytes() for path in sorted(ROOT.glob("tests/stored/*/*/*.safetensors*"))],
    ),
}


def survives(parser: str, seconds: int) -> bool:
    name, seeds = PARSERS[parser]
    corpus = BUILD / "corpus" / parser
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    with tempfile.TemporaryDirectory() as scratch, (BUILD / f"{parser}.log").open("w") as log:
        # The entropic schedule spends half the time on its own bookkeeping.
        limits = [f"-max_total_time={seconds}", "-timeout=30", "-rss_limit_mb=4096", "-entropic=0"]
        line = [f"{BUILD}/fuzz/cda_fuzz", str(corpus), f"-artifact_prefix={BUILD}/{parser}-", *limits]
        environment = os.environ | {"CDA_FUZZ_FILE": f"{scratch}/{name}", "OMP_NUM_THREADS": "1"}
        result = subprocess.run(line, env=environment, stderr=log)
    print(f"{parser}: {Path(log.name).read_text(errors='replace').splitlines()[-1]}", flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("parsers", nargs="*", default=list(PARSERS), help=", ".join(PARSERS))
    flags.add_argument("--seconds", type=int, default=600, help="for each parser")
    given = flags.parse_args()
    failed = [parser for parser in given.parsers if not survives(parser, given.seconds)]
    sys.exit(f"see the logs of {', '.join(failed)} in {BUILD}" if failed else 0)
