"""The scikit-learn classifier."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from cda import _core
from cda._anndata import is_anndata
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._data import Data, Floats, as_stored
from cda._finetuned import Finetuned
from cda._frames import is_frame
from cda._labels import MISSING, encode_labels, spell
from cda._matching import matched
from cda._outputs import require_no_model_at
from cda._settings import context_of, seed_of


class CDAClassifier(ClassifierMixin, Finetuned):
    """Pretrain an autoencoder on all rows, then fine-tune it under a softmax head on those with labels.

    Where labels are few, they also spread to the other rows over the features' nearest neighbours, and a
    linear head learns from all. Held-out labels decide which classifier is kept.

    For a table, each member is fine-tuned without one fold of the rows, on which it stops early and is
    calibrated. There `validation` only tells 0 from any other share, and `retrain` has no effect.

    Parameters
    ----------
    autoencoder : CompositeDenoisingAutoencoder, optional
        Cloned and fitted to `X`; by default, one with default parameters. A fitted one is used as it is
        when it comes in a `sklearn.frozen.FrozenEstimator`.
    finetune : bool, default=True
        False fits only the linear probe to the features, and ignores `method` to `retrain`.
    method : {"auto", "modern", "paper", "probe"}, default="auto"
        "modern" is dropout, input noise and Adam; "paper" is plain SGD on the paper's grid of rates.
        "auto" is "paper" for an autoencoder of that preset, and else "modern".
    epochs : int, optional
        Passes over the labelled rows; under "paper", the most for each rate.
    batch_size : int, optional
        Rows in each step.
    learning_rate : float, optional
        The head's step size. Under "paper", it takes the place of the grid.
    encoder_rate : float, optional
        The encoder's step size.
    dropout : float, optional
        The share of the features that a step leaves out.
    noise : float, optional
        Gaussian noise on the encoder's inputs, in their standard deviations.
    validation : float, optional
        The share of the labelled rows to hold out, to choose among the runs and the probe. 0 trains once.
    retrain : bool, default=True
        After validation, make the best run again on all labelled rows.
    missing_label : optional
        A value of `y` that marks a row without a label, such as scikit-learn's -1. None, NaN and the empty
        string always do.
    random_state : int or RandomState, optional
        Decides every random draw. This and the next three are the autoencoder's where they are None,
        and else override its own.
    device : {"auto", "cpu", "cuda", "reference"}, optional
        Where the arithmetic runs.
    n_jobs : int, optional
        The number of threads; -1 takes every core.
    verbose : bool, optional
        Print progress to standard error.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of `predict_proba`'s columns.
    autoencoder_ : CompositeDenoisingAutoencoder
        The autoencoder as pretrained. Fine-tuning changes a copy of its encoder.
    run_ : dict
        What was kept: its `method`, `epochs`, `batch_size`, `learning_rate`, `encoder_rate`, `dropout`,
        `noise` and `validation_error`. The method is "probe" or "spread" where validation preferred that.
    n_features_in_ : int
        The number of values in a row or image.
    feature_names_in_ : ndarray of str
        The column names, if the training data had them.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from cda import CDAClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> CDAClassifier(random_state=0).fit(X, y).predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self,
        autoencoder: CompositeDenoisingAutoencoder | FrozenEstimator | None = None,
        *,
        finetune: bool = True,
        method: str = "auto",
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        encoder_rate: float | None = None,
        dropout: float | None = None,
        noise: float | None = None,
        validation: float | None = None,
        retrain: bool = True,
        missing_label: object = None,
        random_state: int | np.random.RandomState | None = None,
        device: str | None = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.autoencoder = autoencoder
        self.finetune = finetune
        self.method = method
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.encoder_rate = encoder_rate
        self.dropout = dropout
        self.noise = noise
        self.validation = validation
        self.retrain = retrain
        self.missing_label = missing_label
        self.random_state = random_state
        self.device = device
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data, y: Any) -> Self:
        """Pretrain on the rows or images of `X`, and fine-tune on those that have a label in `y`.

        A call that fails or is interrupted leaves the estimator as it was.
        """
        autoencoder = self._with_own_settings(self._autoencoder_to_fit())
        options = self._options(seed_of(autoencoder.random_state))
        classes, codes = self._encoded(
            y, len(X) if is_frame(X) or is_anndata(X) else as_stored(X, self).shape[0]
        )
        if len(classes) < 2:
            raise _core.InputError(f"y holds only one class, {classes[0]}. Give rows of at least two.")
        if not isinstance(self.autoencoder, FrozenEstimator):
            autoencoder.fit(X, [None if code == MISSING else code for code in codes])
        names, label_type = spell(classes)
        model, context = autoencoder._fitted_model(), context_of(autoencoder)
        classifier = _core.finetune(model, autoencoder._rows(X), codes, names, options, context)
        classifier.label_type = label_type
        return self._adopt(classifier, autoencoder, classes)

    def predict_proba(self, X: Data) -> Floats:
        """Return the probability of each class for each row of `X`."""
        check_is_fitted(self)
        rows = matched(X, self, self.autoencoder_._model).rows
        return self._classifier.probabilities(rows, self._context())

    def predict(self, X: Data) -> NDArray[Any]:
        """Return the likeliest class of each row of `X`."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the rows of `X` that have a label in `y`."""
        predicted = self.predict(X)
        classes, codes = self._encoded(y, len(predicted))
        known = np.not_equal(codes, MISSING)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(classes[codes][known], predicted[known], sample_weight=weights))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the classifier's file, whole or not at all. `cda.load` and `cda predict` read it."""
        check_is_fitted(self)
        self._classifier.save(path)

    def to_onnx(self, path: str | os.PathLike[str]) -> None:
        """Write an ONNX file that turns `rows` into `probabilities` and a `label`."""
        check_is_fitted(self)
        require_no_model_at(path)
        self._classifier.to_onnx(path)

    def _options(self, seed: int) -> _core.FinetuneOptions:
        if not self.finetune:
            return _core.FinetuneOptions("probe", seed=seed)
        return _core.FinetuneOptions(
            str(self.method), retrain=bool(self.retrain), seed=seed, **self._numbers()
        )

    def _encoded(self, y: Any, count: int) -> tuple[NDArray[Any], list[int]]:
        classes, codes = encode_labels(y, self.missing_label)
        if len(codes) != count:
            raise _core.InputError(
                f"X has {count} rows but y has {len(codes)} labels. Give one for each row."
            )
        return classes, codes

    def _adopt(
        self, classifier: _core.Classifier, autoencoder: CompositeDenoisingAutoencoder, classes: NDArray[Any]
    ) -> Self:
        self._classifier = classifier
        self.classes_ = classes
        self._describe(autoencoder, classifier.run_json())
        return self
