"""Single cells beside PCA and Harmony, and at scale.

cells.py FILE.h5ad ...    each with raw counts in X, and the columns `kind` and `batch` in obs
cells.py --scvi FILE ...  beside scVI, once; it needs scvi-tools
cells.py --simulate N     the time and memory of training and encoding N cells of 20,000 genes
"""

import argparse
import importlib
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import harmonypy
import numpy as np
import scanpy as sc
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import cda
from harness import COMMAND, mean_and_deviation, print_heading, print_row, spread

GENES = 20_000


def ours(cells: Any, seed: int) -> Any:
    return cda.CompositeDenoisingAutoencoder(batch_key="batch", random_state=seed).fit_transform(cells)


def logs_of_variable_genes(cells: Any) -> Any:
    logs = sc.pp.log1p(sc.pp.normalize_total(cells, copy=True), copy=True)
    sc.pp.highly_variable_genes(logs, n_top_genes=2000, batch_key="batch", subset=True)
    return logs


def pca(cells: Any, seed: int) -> Any:
    logs = logs_of_variable_genes(cells)
    return sc.pp.pca(sc.pp.scale(logs.X.toarray(), max_value=10), 30, random_state=seed)


def harmony(cells: Any, seed: int) -> Any:
    code = harmonypy.run_harmony(
        pca(cells, seed), cells.obs, "batch", verbose=False, random_state=seed
    ).Z_corr
    return code if len(code) == len(cells) else code.T


def scvi(cells: Any, seed: int) -> Any:
    tools = importlib.import_module("scvi")
    tools.settings.seed = seed
    chosen = cells[:, logs_of_variable_genes(cells).var_names].copy()
    tools.model.SCVI.setup_anndata(chosen, batch_key="batch")
    model = tools.model.SCVI(chosen)
    model.train(enable_progress_bar=False)
    return model.get_latent_representation()


def agreement(cells: Any, code: Any) -> float:
    """The adjusted Rand index of Leiden's clusters against the kinds, at the best of ten resolutions."""
    graph = sc.AnnData(np.asarray(code, np.float32))
    sc.pp.neighbors(graph, 15, use_rep="X")
    clusterings = [
        sc.tl.leiden(graph, resolution, flavor="igraph", n_iterations=2, copy=True).obs.leiden
        for resolution in np.geomspace(0.05, 1.5, 10)
    ]
    return max(float(adjusted_rand_score(cells.obs.kind, clusters)) for clusters in clusterings)


def mixing(cells: Any, code: Any) -> float:
    """The share of 15 neighbours that are of another batch, over that share within the cell's kind."""
    batch = cells.obs.batch.cat.codes.to_numpy()
    strangers = batch[NearestNeighbors(n_neighbors=15).fit(code).kneighbors()[1]] != batch[:, None]
    alike = cells.obs.groupby(["kind", "batch"], observed=True).kind.transform("size")
    return float(
        strangers.mean()
        / (1 - alike / cells.obs.groupby("kind", observed=True).kind.transform("size")).mean()
    )


def compare(files: list[Path], methods: dict[str, Any], seeds: int) -> None:
    print_heading(f"Seeds: {seeds}", "Set", "Method", "ARI", "Mixing", "Seconds")
    for file in files:
        cells = sc.read_h5ad(file)
        for name, method in methods.items():
            runs = []
            for seed in range(seeds):
                start = time.perf_counter()
                code = method(cells, seed)
                runs.append((time.perf_counter() - start, agreement(cells, code), mixing(cells, code)))
            seconds, *scores = zip(*runs, strict=True)
            print_row(file.stem, name, *map(mean_and_deviation, scores), spread(seconds, ".1f"))


def write_simulated(path: Path, count: int) -> None:
    """Ten kinds in four batches, with 2000 molecules in a cell. The cells repeat after 20,000."""
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 1.5, GENES) + rng.normal(0, 0.5, (10, 1, GENES)) + rng.normal(0, 0.2, (4, GENES))
    profiles = np.exp(logs).reshape(40, GENES)
    groups = np.arange(count // 500) % 40
    obs = {"batch": np.repeat(groups % 4, 500)}
    sc.AnnData(sparse.csr_matrix((count, GENES), dtype="f4"), obs).write_h5ad(path)
    with h5py.File(path, "a") as file:
        matrix, starts = file["X"], [0]
        for name, dtype in {"data": "f4", "indices": "i4", "indptr": "i8"}.items():
            del matrix[name]
            matrix.create_dataset(name, (0,), dtype, maxshape=(None,), chunks=(1 << 16,))
        parts = [
            sparse.csr_array(rng.multinomial(2000, profile / profile.sum(), 500)) for profile in profiles
        ]
        for part in (parts[group] for group in groups):
            for name in ("data", "indices"):
                matrix[name].resize(starts[-1] + part.nnz, 0)
                matrix[name][starts[-1] :] = getattr(part, name)
            starts.extend(starts[-1] + part.indptr[1:].astype(int))
        matrix["indptr"].resize(len(starts), 0)
        matrix["indptr"][:] = starts


def at_scale(count: int) -> None:
    print_heading(f"{count:,} simulated cells", "Step", "Seconds", "Peak memory, MB")
    with tempfile.TemporaryDirectory() as folder:
        write_simulated(Path(folder, "cells.h5ad"), count)
        for line in ("train cells.h5ad --batch-key batch -o model", "encode model cells.h5ad -o out.h5ad"):
            timed = ["time", "-f", "%e %M", str(COMMAND), *line.split(), "--quiet"]
            seconds, peak = subprocess.run(
                timed, cwd=folder, capture_output=True, text=True, check=True
            ).stderr.split()
            print_row(line.split()[0], seconds, int(peak) // 1000)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--simulate", type=int, metavar="N", help="a multiple of 500")
    parser.add_argument("--scvi", action="store_true")
    given = parser.parse_args()
    if given.simulate:
        at_scale(given.simulate)
    elif given.scvi:
        compare(given.files, {"cda": ours, "scVI": scvi}, 1)
    else:
        compare(given.files, {"cda": ours, "PCA": pca, "PCA, then Harmony": harmony}, 3)
