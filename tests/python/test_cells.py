"""Single cells, simulated so that their kinds, batches and true means are known."""

import pickle

import anndata
import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import cda

RNG = np.random.default_rng(0)
GENES = 300
BASE, KINDS, BATCHES = (
    RNG.normal(0, 1, GENES),
    RNG.normal(0, 0.7, (4, GENES)),
    RNG.normal(0, 0.45, (3, GENES)),
)


def simulated(kinds, batches):
    means = np.exp(BASE + KINDS[kinds] + BATCHES[batches] + RNG.normal(0, 0.3, (len(kinds), 1)))
    obs = {"kind": kinds, "batch": [f"run {batch}" for batch in batches]}
    return anndata.AnnData(sparse.csr_matrix(RNG.poisson(means)), obs, layers={"means": means})


def fitted(data, **options):
    small = {"units": 10, "epochs": 40, "genes": 200, "random_state": 0, "n_jobs": 1}
    return cda.CompositeDenoisingAutoencoder(**small | options).fit(data)


def share_of_neighbours_unlike(code, groups):
    groups = np.asarray(groups)
    return (groups[NearestNeighbors(n_neighbors=10).fit(code).kneighbors()[1]] != groups[:, None]).mean(
        axis=1
    )


@pytest.fixture(scope="module")
def cells():
    """Only the first batch has kind 3."""
    return simulated(np.r_[np.arange(280) % 4, np.arange(210) % 3], np.repeat([0, 1], [280, 210]))


@pytest.fixture(scope="module")
def model(cells):
    return fitted(cells, batch_key="batch")


@pytest.fixture(scope="module")
def plain(cells):
    return fitted(cells)


def test_the_code_loses_the_batch_and_keeps_a_kind_that_one_batch_has(cells, model, plain):
    shared = (cells.obs.kind < 3).to_numpy()
    assert share_of_neighbours_unlike(plain.transform(cells), cells.obs.batch).mean() < 0.02
    assert share_of_neighbours_unlike(model.transform(cells), cells.obs.batch)[shared].mean() > 0.4
    assert share_of_neighbours_unlike(model.transform(cells), cells.obs.kind).mean() < 0.005


def test_a_cell_of_a_known_batch_depends_on_no_other(cells, model):
    assert_allclose(model.transform(cells[300:303]), model.transform(cells)[300:303], atol=1e-3)


def test_a_saved_model_places_a_new_batch_among_the_old(cells, model, tmp_path):
    model.save(tmp_path / "model")
    loaded, new = cda.load(tmp_path / "model"), simulated(np.arange(150) % 3, np.full(150, 2))
    old, code = model.transform(cells), loaded.transform(new[:, ::-1])
    assert loaded.batch_key == "batch"
    assert KNeighborsClassifier().fit(old, cells.obs.kind).score(code, new.obs.kind) == 1
    is_new = np.repeat([False, True], [len(old), len(code)])
    assert share_of_neighbours_unlike(np.r_[old, code], is_new)[is_new].mean() > 0.35


def test_later_cells_may_lack_rare_genes_but_not_common_ones(cells, model):
    order = np.argsort(np.ravel(cells.X.sum(axis=0)))
    with pytest.warns(cda.DataWarning, match="lacks 10 of"):
        code = model.transform(cells[:, order[10:]])
    assert np.corrcoef(code.ravel(), model.transform(cells).ravel())[0, 1] > 0.99
    with pytest.raises(cda.InputError, match="lacks the column"):
        model.transform(cells[:, order[:-10]])


def test_a_classifier_takes_the_corrected_code(cells):
    options = {"batch_key": "batch", "units": 10, "epochs": 10, "random_state": 0, "n_jobs": 1}
    labels = cells.obs.kind.where(cells.obs.batch == "run 0")
    classifier = cda.CDAClassifier(cda.CompositeDenoisingAutoencoder(**options)).fit(cells, labels)
    assert classifier.score(cells, cells.obs.kind) > 0.99


def test_denoising_nears_the_true_means_of_all_genes(cells, model):
    counts, means = cells.X.toarray(), cells.layers["means"]
    expected = pickle.loads(pickle.dumps(model)).denoise(cells)
    assert_array_equal(expected, model.denoise(cells))
    assert (((expected - means) ** 2).sum(axis=0) < 0.6 * ((counts - means) ** 2).sum(axis=0)).mean() > 0.95


@pytest.mark.parametrize("shape", [1e6, 2])
def test_denoising_invents_no_correlation_between_independent_genes(shape):
    rng = np.random.default_rng(1)
    data = anndata.AnnData(rng.poisson(rng.gamma(shape, np.exp(BASE) / shape, (500, GENES))))
    correlations = np.corrcoef(fitted(data).denoise(data).T)[np.triu_indices(GENES, 1)]
    assert np.abs(correlations).mean() < 1.5 * np.sqrt(2 / np.pi / 500)


def test_the_chosen_genes_are_those_that_vary():
    rng = np.random.default_rng(1)
    means = np.full((300, 200), 2.0)
    means[::2, 50:60], means[1::2, 60:70] = 6, 6
    weights = fitted(anndata.AnnData(rng.poisson(means)), genes=20, epochs=1).components_
    assert_array_equal(np.flatnonzero(weights.any(axis=0)), np.arange(50, 70))


def test_onnx_runtime_gives_the_code_unless_batches_are_corrected(cells, model, plain, tmp_path):
    plain.to_onnx(tmp_path / "a.onnx")
    (code,) = onnxruntime.InferenceSession(tmp_path / "a.onnx").run(
        None, {"rows": cells.X.toarray().astype("f4")}
    )
    assert_allclose(code, plain.transform(cells), atol=1e-3)
    with pytest.raises(cda.InputError, match="batches"):
        model.to_onnx(tmp_path / "b.onnx")


def test_a_batch_key_needs_an_anndata_that_has_it(cells):
    with pytest.raises(cda.InputError, match="Give an AnnData"):
        fitted(cells.X, batch_key="batch")
    with pytest.raises(cda.InputError, match="no column 'sample'"):
        fitted(cells, batch_key="sample")


def test_denoising_undoes_the_codes_fit_to_chance_correlations():
    rng = np.random.default_rng(0)
    noise = anndata.AnnData(rng.poisson(np.exp(rng.normal(0, 0.7, 200)), (400, 200)))
    model = cda.CompositeDenoisingAutoencoder(epochs=300, random_state=0, n_jobs=1).fit(noise)
    assert (abs(np.triu(np.corrcoef(model.denoise(noise).T), 1)) > 0.3).sum() < 3


def test_a_new_batch_of_one_kind_is_left_alone(cells, model):
    sorted_cells = simulated(np.full(60, 3), np.full(60, 2))
    with pytest.warns(cda.DataWarning, match="too few kinds"):
        code = model.transform(sorted_cells)
    assert (
        KNeighborsClassifier().fit(model.transform(cells), cells.obs.kind).score(code, np.full(60, 3)) > 0.9
    )


def test_counts_from_raw_come_back_for_the_genes_of_x(cells):
    whole = anndata.AnnData(cells.X.toarray().astype("f2"), var={"gene_ids": [f"E{j}" for j in range(GENES)]})
    model = fitted(whole)
    cut = whole.copy()
    cut.raw, cut.X = whole, np.log1p(whole.X)
    cut = cut[:, 9:4:-1].copy()
    cut.var_names = list("abcde")
    with pytest.warns(cda.DataWarning, match="raw"):
        assert_allclose(model.denoise(cut), model.denoise(whole)[:, 9:4:-1], rtol=1e-5)


def test_a_backed_file_may_hold_its_counts_only_in_a_layer(cells, plain, tmp_path):
    anndata.AnnData(obs=cells.obs, var=cells.var, layers={"counts": cells.X}).write_h5ad(tmp_path / "a.h5ad")
    with pytest.warns(UserWarning, match="those in 'counts' are used"):
        code = plain.transform(anndata.read_h5ad(tmp_path / "a.h5ad", backed="r"))
    assert_array_equal(code, plain.transform(cells))
