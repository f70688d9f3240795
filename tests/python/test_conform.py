"""Arrays reach a model as its schema has them, whatever else is in the call."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import cda


def trained(X, **options):
    return cda.CompositeDenoisingAutoencoder(epochs=2, random_state=0, n_jobs=1, **options).fit(X)


@pytest.fixture
def counts():
    generator = np.random.default_rng(0)
    return generator.poisson(generator.gamma(0.5, 3, (4, 150))[np.arange(120) % 4])


@pytest.fixture(scope="module")
def clothes():
    return cda.load_data("fashion-mnist:test")[0][:300]


def test_channels_may_come_first_or_last_and_go_back_that_way():
    last = np.random.default_rng(0).integers(256, size=(60, 8, 10, 3), dtype=np.uint8)
    fitted, first = trained(last), last.transpose(0, 3, 1, 2)
    np.testing.assert_array_equal(fitted.transform(first), fitted.transform(last))
    np.testing.assert_array_equal(fitted.denoise(first), fitted.denoise(last).transpose(0, 3, 1, 2))


def test_a_picture_gives_the_same_features_in_any_company(clothes):
    fitted, fractions = trained(clothes), clothes[:10] / np.float32(255)
    alone = fitted.transform(clothes[1:10])
    fractions[0, 3, 3] = 3
    np.testing.assert_allclose(fitted.transform(fractions)[1:], alone, atol=1e-4)
    with pytest.raises(cda.InputError, match="has both"):
        fitted.transform(np.r_[fractions, clothes[:1]])


def test_dense_counts_train_the_model_that_sparse_ones_do(counts):
    np.testing.assert_allclose(trained(counts).components_, trained(sparse.csr_array(counts)).components_)


def test_flat_pictures_of_bytes_are_no_counts(clothes):
    np.testing.assert_array_equal(trained(clothes.reshape(300, -1)).components_, trained(clothes).components_)


def test_logarithms_are_never_taken_for_counts(counts):
    logs = sparse.csr_array(np.log1p(1000 * counts / counts.sum(axis=1, keepdims=True)))
    with pytest.raises(cda.InputError, match="raw counts"):
        trained(counts).transform(logs)
    with pytest.raises(cda.InputError, match="logarithms"):
        trained(logs, preset="counts")
    assert trained(logs).denoise(logs).shape == logs.shape


def test_a_wide_frame_of_counts_matches_by_name_and_comes_back_in_its_own_order(counts):
    frame = pd.DataFrame(np.tile(counts, 2)).add_prefix("gene")
    fitted, turned = trained(frame), frame[frame.columns[::-1]]
    pd.testing.assert_frame_equal(fitted.denoise(turned), fitted.denoise(frame)[turned.columns])


def test_an_object_that_is_no_array_is_refused_without_walking_through_it():
    class Annotated:
        shape = (10, 10)

        def __len__(self):
            return 10

        def __getitem__(self, index):
            pytest.fail("an item was read")

    with pytest.raises(cda.InputError, match="Annotated"):
        trained(Annotated())


def test_too_few_pictures_to_learn_from_are_refused(clothes):
    with pytest.raises(cda.InputError, match="only 4 pictures"):
        trained(clothes[:4])


@pytest.mark.parametrize("count", [5, 30])
def test_denoise_gives_no_training_picture_for_another(clothes, count):
    known, new = clothes[:count], clothes[count : count + 10]
    clean = cda.CompositeDenoisingAutoencoder(random_state=0, n_jobs=1).fit(known).denoise(new)
    to_known = np.abs(clean[:, None] - known).mean(axis=(2, 3)).min(axis=1)
    assert (np.abs(clean - new).mean(axis=(1, 2)) < to_known).all()
