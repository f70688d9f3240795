import numpy as np
import pytest
from sklearn.base import clone

import cda


def test_labels_turn_validation_to_the_probes_error_and_may_be_missing(make, digits):
    labels = [None if i % 7 == 0 else float(row[20] > 0.5) for i, row in enumerate(digits)]
    ae = make(validation=0.25, validate_every=2)
    assert set(ae.fit(digits).history_[1]) == {"stage", "loss", "validation_loss"}
    assert set(ae.fit(digits, labels).history_[0]) == {"stage", "loss"}
    assert 0 <= ae.history_[1]["validation_error"] < 0.5
    with pytest.raises(ValueError, match="200 rows but 199 labels"):
        ae.fit(digits, labels[1:])


def test_a_loaded_stack_has_the_parameters_that_train_it_again(make, digits, tmp_path):
    ae = make(layers=[{}, {"noise": 0.2, "units": np.int64(5)}]).fit(digits)
    ae.save(tmp_path / "stack")
    features = clone(cda.load(tmp_path / "stack")).set_params(n_jobs=1).fit_transform(digits)
    np.testing.assert_array_equal(features, ae.transform(digits))
    np.testing.assert_array_equal(features[:, 8:20], ae.encode(digits, block=2))
    assert len(ae.get_feature_names_out()) == 25
    assert [epoch["layer"] for epoch in ae.history_] == [1, 1, 1, 1, 2, 2]
    with pytest.raises(ValueError, match="one layer"):
        ae.partial_fit(digits)


def test_going_on_equals_one_longer_run(make, digits):
    first = make(epochs=(2, 0)).fit(digits)
    second = make(epochs=(0, 2)).fit(digits, init_from=first)
    np.testing.assert_array_equal(second.components_, make().fit(digits).components_)
