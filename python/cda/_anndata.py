"""The way from an AnnData to its counts, genes and batches. anndata itself is never imported."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from cda import _core
from cda._warnings import warn


class Cells(NamedTuple):
    counts: Any
    genes: list[str]
    ids: list[str]
    batch_key: str
    batches: Any


def is_anndata(data: object) -> bool:
    return any(kind.__name__ == "AnnData" for kind in type(data).__mro__)


def cells_of(data: Any, batch_key: str, counts_layer: str, name: str, *, needs_batches: bool) -> Cells:
    """Return the raw counts as a CSR matrix. Unless it `needs_batches`, the data may lack their column."""
    main: Any = None if data.isbacked and "X" not in data.file else data.X
    matrices = [("X", main, data.var), *((key, data.layers[key], data.var) for key in data.layers if key)]
    if data.raw is not None:
        matrices.append(("raw", data.raw.X, data.raw.var))
    matrices = [matrix for matrix in matrices if matrix[1] is not None]
    index, warning = _core.choose_counts(
        [(key, _glimpse(values)) for key, values, _ in matrices], counts_layer, name
    )
    if warning:
        warn(warning)
    _, counts, var = matrices[index]
    key = ""
    if batch_key and (needs_batches or batch_key in data.obs):
        key = _core.obs_column(batch_key, [str(column) for column in data.obs.columns], name)
    return Cells(
        _as_csr(counts if sparse.issparse(counts) else counts[:]),
        *genes_in(var),
        key,
        data.obs[key] if key else [],
    )


def genes_in(var: Any) -> tuple[list[str], list[str]]:
    """Return their names, and any IDs."""
    return [str(gene) for gene in var.index], [str(gene) for gene in var.get("gene_ids", [])]


def _as_csr(matrix: Any) -> Any:
    """SciPy has no float16."""
    return sparse.csr_array(matrix.astype(np.float32) if matrix.dtype == np.float16 else matrix)


def _glimpse(matrix: Any) -> list[float]:
    """Return the values of a few cells from all over."""
    cells = np.unique(np.linspace(0, matrix.shape[0] - 1, min(matrix.shape[0], 50)).astype(int))
    return list(_as_csr(matrix[cells]).data.tolist())
