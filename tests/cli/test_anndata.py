"""AnnData's and 10x's files, held against anndata and h5py."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import cda as package

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COUNTS = np.random.default_rng(0).poisson(np.linspace(0.1, 6, 30), (60, 30)).astype(np.float32)
COUNTS[7] = 0
GENES = [f"G{j % 29}" for j in range(30)]
TRAIN = "train cells.h5ad -o model --epochs 2 --units 4 "


def write(X=COUNTS, name="cells.h5ad", **parts):
    batch = ["a", "b"] * 29 + ["a", "lone"]
    obs = pd.DataFrame({"batch": batch}, [f"é{i}" for i in range(60)]).assign(**parts.pop("obs", {}))
    cells = anndata.AnnData(X, obs, pd.DataFrame(index=GENES), uns={"note": "kept"}, **parts)
    cells.write_h5ad(name, compression="gzip")
    return cells


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("dtype", ["f8", "u2"])
def test_each_form_of_matrix_gives_the_counts(cda, form, dtype):
    write(form(COUNTS.astype(dtype)))
    X, _, cells, genes = package.load_data("cells.h5ad", return_names=True)
    assert_array_equal(X.toarray(), COUNTS)
    assert (cells[1], list(genes)) == ("é1", GENES)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.Categorical(["x", None, "ü"]), ["x", None, "ü"]),
        (pd.Categorical([10, 2, 2]), [10, 2, 2]),
        (pd.array([3, None, 1], "Int64"), [3, None, 1]),
        (pd.array([True, None, False], "boolean"), ["True", None, "False"]),
        (np.array([1.0, np.nan, 2.0]), [1, None, 2]),
        (np.array([True, False, False]), ["True", "False", "False"]),
    ],
)
def test_each_encoding_of_obs_gives_its_labels(cda, values, expected):
    write(obs={"kind": values.repeat(20)})
    labels = package.load_data("cells.h5ad", label="kind")[1][::20]
    assert [None if pd.isna(label) else label for label in labels] == expected


def test_encode_and_denoise_add_to_a_copy(cda):
    write(sparse.csr_matrix(COUNTS), obsm={"X_cda": np.ones((60, 9)), "other": np.ones((60, 2))})
    cda(TRAIN + "--batch-key Batch")
    cda("encode model cells.h5ad -o encoded.h5ad")
    cda("encode model cells.h5ad -o code.npy")
    cda("denoise model encoded.h5ad -o both.h5ad")
    both = anndata.read_h5ad("both.h5ad")
    assert_array_equal(both.obsm["X_cda"], np.load("code.npy"))
    assert_array_equal(both.X.toarray(), COUNTS)
    assert (both.uns["note"], both.obsm["other"].shape, both.obs.batch.iloc[-1]) == ("kept", (60, 2), "lone")
    assert np.isfinite(both.obsm["X_cda"]).all()
    assert_array_equal(both.layers["cda_denoised"][7], 0)
    model = package.load("model").set_params(n_jobs=1)
    assert_array_equal(model.transform(both), both.obsm["X_cda"])
    assert_array_equal(model.denoise(both), both.layers["cda_denoised"])
    cda.refuses("encode model cells.h5ad -o cells.h5ad", "cells.h5ad")
    cda("report model --data cells.h5ad -o page.html")
    assert "<b>By batch</b>" in Path("page.html").read_text("utf-8")


def test_counts_are_found_in_a_layer_or_in_raw(cda):
    cells = write()
    cda(TRAIN)
    cda("denoise model cells.h5ad -o expected.npy")
    write(np.log1p(COUNTS), layers={"spliced": COUNTS // 2, "umi_counts": COUNTS})
    assert "'umi_counts' are used" in cda("denoise model cells.h5ad -o found.npy").stderr
    assert_array_equal(np.load("found.npy"), np.load("expected.npy"))
    fewer = cells[:, [5, 2, 9]].copy()
    fewer.X, fewer.raw = np.log1p(fewer.X), cells
    fewer.write_h5ad("raw.h5ad")
    assert "'raw' are used" in cda("denoise model raw.h5ad -o out.h5ad").stderr
    assert_allclose(anndata.read_h5ad("out.h5ad").layers["cda_denoised"], np.load("found.npy")[:, [5, 2, 9]])


def test_unclear_counts_and_missing_keys_get_advice(cda):
    write(np.log1p(COUNTS))
    cda.refuses(TRAIN, "before normalising", "--counts-layer")
    write(np.log1p(COUNTS), layers={"spliced": COUNTS, "unspliced": COUNTS}, obs={"n": range(60)})
    cda.refuses(TRAIN, "several layers", "spliced, unspliced")
    cda.refuses(TRAIN + "--counts-layer spliced --batch-key bach", "Did you mean 'batch'")
    cda.refuses(TRAIN + "--counts-layer spliced --batch-key n", "too many to be batches")
    cda(TRAIN + "--counts-layer spliced --batch-key batch")
    anndata.AnnData(var=pd.DataFrame(index=GENES), layers={"spliced": COUNTS}, shape=COUNTS.shape).write(
        "new.h5ad"
    )
    assert "one new batch" in cda("encode model new.h5ad -o code.npy").stderr


def test_cell_rangers_file_gives_its_genes_and_a_new_anndata(cda):
    matrix = sparse.csr_matrix(COUNTS.astype("i4"))
    with h5py.File("tenx.h5", "w") as file:
        for name in ("data", "indices", "indptr"):
            file[f"matrix/{name}"] = getattr(matrix, name)
        file["matrix/barcodes"] = np.array([f"AC{i}-1" for i in range(60)], "S")
        file["matrix/features/name"] = np.array(GENES, "S")
        file["matrix/features/id"] = np.array([f"ENSG{j}" for j in range(30)], "S")
        file["matrix/features/feature_type"] = np.array(["Antibody Capture"] + ["Gene Expression"] * 29, "S")
    assert "Antibody Capture" in cda("denoise tenx.h5 -o out.h5ad").stderr
    cells = anndata.read_h5ad("out.h5ad")
    assert_array_equal(cells.X.toarray(), COUNTS[:, 1:])
    assert (cells.obs_names[2], cells.var.gene_ids.iloc[0]) == ("AC2-1", "ENSG1")
    assert_allclose(cells.layers["cda_denoised"].mean(axis=0), COUNTS[:, 1:].mean(axis=0), rtol=0.1)


@pytest.mark.parametrize("way", ["link", "soft link", "virtual", "storage"])
def test_nothing_in_another_file_is_read(cda, way):
    write(name="other.h5ad")
    write()
    COUNTS.tofile("counts.bin")
    with h5py.File("cells.h5ad", "a") as file:
        del file["X"]
        file["uns/far"] = h5py.ExternalLink("other.h5ad", "/")
        if way == "virtual":
            layout = h5py.VirtualLayout(COUNTS.shape, "f4")
            layout[:] = h5py.VirtualSource("other.h5ad", "X", COUNTS.shape)
            file.create_virtual_dataset("X", layout)
        elif way == "storage":
            file.create_dataset("X", COUNTS.shape, "f4", external="counts.bin")
        else:
            file["X"] = h5py.ExternalLink("other.h5ad", "X") if way == "link" else h5py.SoftLink("/uns/far/X")
    cda.refuses(TRAIN, "another file")


def test_a_damaged_file_is_refused(cda):
    write(sparse.csr_matrix(COUNTS))
    with h5py.File("cells.h5ad", "a") as file:
        file["X/indices"][3] = 30
    cda.refuses(TRAIN, "don't fit its shape")
    Path("cells.h5ad").write_bytes(Path("cells.h5ad").read_bytes()[:9000])
    cda.refuses(TRAIN, "cut off")
