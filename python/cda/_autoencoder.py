"""The scikit-learn transformer."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cda import _core
from cda._anndata import is_anndata
from cda._data import (
    Data,
    Floats,
    are_classes,
    as_rows,
    as_stored,
    label_texts,
    rows_beside,
    rows_of,
    with_origins,
)
from cda._frames import frame_of, is_frame, library_of
from cda._matching import GivenArray, GivenCells, GivenTable, matched
from cda._outputs import require_no_model_at
from cda._parameters import AutoencoderParameters
from cda._settings import context_of, layers_of, options_of, seed_of


class CompositeDenoisingAutoencoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, AutoencoderParameters):
    """Learn features without labels, by undoing noise at several levels at once.

    The hidden units form blocks, and each block sees the input under its own level of noise
    (Geras and Sutton, *Composite denoising autoencoders*, 2016).

    {parameters}

    Attributes
    ----------
    components_ : ndarray of shape (n_units, n_features_in_)
        The first layer's filters in input space, block after block.
    intercept_hidden_ : ndarray of shape (n_units,)
        The encoder's bias.
    intercept_visible_ : ndarray
        The decoder's bias, with one value for each input of the network. Independent blocks have a row each.
    history_ : list of dict
        For each epoch, its `stage`, counted from 1, and its mean training `loss`; where they were
        measured, `validation_loss` and `validation_error`; and in a stack, its `layer`.
    kept_epochs_ : list of tuple
        For each layer, the epochs of each stage that early stopping kept. Empty without it.
    quality_ : pandas.DataFrame
        For each column of a table, from `cells` that the filling member never learnt from: the `error` of its
        fills, and the `baseline` error of its mean or mode. Each is a root mean square, or a share of wrong
        categories.
    n_features_in_ : int
        The number of values in a row or image.
    feature_names_in_ : ndarray of str
        The column names, if the training data had them.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from cda import CompositeDenoisingAutoencoder
    >>> X = load_digits().data / 16
    >>> ae = CompositeDenoisingAutoencoder(noise=(0.3, 0.1), units=(20, 30), epochs=2, random_state=0)
    >>> ae.fit_transform(X).shape
    (1797, 50)
    """

    if __doc__:
        __doc__ = inspect.cleandoc(__doc__).format(parameters=inspect.getdoc(AutoencoderParameters.__init__))

    _frame_library: str | None = None

    def fit(
        self,
        X: Data,
        y: Data = None,
        *,
        target: Data = None,
        X_val: Data = None,
        y_val: Data = None,
        target_val: Data = None,
        init_from: "CompositeDenoisingAutoencoder | None" = None,
    ) -> Self:
        """Train a model on the rows or images of `X`, or on the cells of an AnnData.

        A call that fails or is interrupted leaves the estimator as it was.

        Parameters
        ----------
        y : labels, optional
            Used only to validate by the probe's error. None, NaN and "" mark rows without one.
            Targets that are no classes, as in a regression, are ignored.
        target : like `X`, optional
            The clean row for each noisy row of `X`.
        X_val, y_val, target_val : optional
            Rows to validate on, in place of those that the parameter `validation` holds out.
        init_from : fitted CompositeDenoisingAutoencoder, optional
            A model to go on from. Its options stand in for the preset's.
        """
        if self.batch_key and not is_anndata(X):
            raise _core.InputError("batch_key names a column of an AnnData's obs. Give an AnnData as X.")
        rows = as_rows(X, self)
        if X_val is None and not (y_val is None and target_val is None):
            raise _core.InputError("y_val and target_val need the rows of X_val.")
        uses_labels = y_val is not None if X_val is not None else bool(self.validation or self.layers)
        data = _core.Dataset(rows, label_texts(y) if uses_labels and are_classes(y) else None)
        job = _core.TrainingJob(data, layers_of(self))
        if target is not None:
            job.targets = rows_beside(X, target, self, "target")
        if X_val is not None:
            labels = label_texts(y_val) if are_classes(y_val) else None
            job.validation = _core.Dataset(rows_beside(X, X_val, self, "X_val"), labels)
        if target_val is not None:
            job.validation_targets = rows_beside(X, target_val, self, "target_val")
        if init_from is not None:
            job.start = init_from._fitted_model()
        self._adopt(_core.train(job, context_of(self)))
        self._frame_library = library_of(X)
        return self

    def partial_fit(self, X: Data, y: object = None, stage: int | None = None) -> Self:
        """Make one shuffled pass over `X`, keeping the optimiser's state for the next; `y` is ignored.

        The first call fixes the parameters and the input's preparation. After `fit` or `load`,
        training goes on from that model.

        `stage`, counted from 1, moves the cascade on. Left out, it is that of the last pass.
        """
        stage = _counted("stage", stage)
        context = context_of(self)
        if self.__sklearn_is_fitted__():
            rows = self._rows(X)
            trainer = self._trainer or _core.OnlineTrainer(self._model)
        else:
            rows = as_rows(X, self)
            trainer = _core.OnlineTrainer(rows, options_of(self), context)
        return self._adopt(trainer.make_pass(rows, stage, context), trainer)

    def transform(self, X: Data) -> Floats:
        """Return the features of `X`, with one column for each hidden unit of each layer."""
        return self.encode(X)

    def encode(self, X: Data, *, layer: int | None = None, block: int | None = None) -> Floats:
        """Return the features of one layer, or of one block of it. Both count from 1."""
        choice = _core.FeatureChoice(_counted("layer", layer), _counted("block", block))
        return _core.encode(self._fitted_model(), self._rows(X), context_of(self), choice)

    def inverse_transform(self, X: Data) -> NDArray[Any]:
        """Return the rows that the features `X` stand for, on the scale of the training data."""
        model, features = self._fitted_model(), rows_of(X, as_stored(X, self), "X")
        return with_origins(_core.decode(model, features, context_of(self)), model.columns)

    def denoise(self, X: Data, *, sigma: float | None = None, one_pass: bool = False) -> Any:
        """Return `X` without its noise, on the same scale and in the same shape, a data frame as one.

        Images are changed as much as their noise calls for. `sigma` is the standard deviation of
        their Gaussian noise in the units of `X`; by default each image's is estimated. In a table,
        suspect cells and gaps get their expected values, and a row that is noisy throughout is smoothed.
        Other rows, and all under `one_pass`, get the network's plain reconstruction.
        """
        model = self._fitted_model()
        data, sigma = matched(X, self, model, any_order=True), None if sigma is None else float(sigma)
        return data.replaced(_core.denoise(model, data.rows, sigma, bool(one_pass), context_of(self)))

    def impute(
        self,
        X: Data,
        *,
        mask: Data = None,
        columns: Sequence[str | int] | None = None,
        draws: int | None = None,
        random_state: object = None,
    ) -> Any:
        """Return a copy of `X` with its gaps filled. A data frame keeps its index, column order and dtypes.

        Parameters
        ----------
        mask : array, optional
            More gaps in an array `X`, wherever this is not 0: one mask for all rows, or one for each.
        columns : list, optional
            Fill only these: names, or positions from 0. By default all, except for structural gaps, such as a
            garage's year where there is no garage. Those stay, with a warning.
        draws : int, optional
            Make this many random imputations in place of the best estimates: a list of frames, or an
            array with one more axis in front.
        random_state : int, RandomState or None
            Decides the draws, as `--seed` does for `cda impute`. By default, each call has new ones.
        """
        data, marks = matched(X, self, self._fitted_model(), any_order=True), None
        if mask is not None:
            if is_frame(X):
                raise _core.InputError("mask is for arrays. For a frame, give X.mask(mask) as X.")
            marks = as_rows(np.atleast_2d(mask), self, "mask")
        names = [] if columns is None else [_column_text(name) for name in np.array(columns, object, ndmin=1)]
        if columns is not None and not names:
            raise _core.InputError("columns is empty. Name some, or leave it out to fill all.")
        if draws is None:
            return self._imputed(data, marks, names)
        if not (isinstance(draws, Integral) and 1 <= int(draws) <= _core.max_draws):
            raise _core.InputError(f"draws is {draws!r}. Give a whole number from 1 to {_core.max_draws}.")
        seed = seed_of(random_state)
        results = [self._imputed(data, marks, names, draw, seed) for draw in range(draws)]
        return results if is_frame(X) else np.stack(results)

    def sample(
        self,
        n_samples: int = 1,
        *,
        given: Mapping[str | int, object] | None = None,
        steps: int | None = None,
        random_state: object = 0,
    ) -> Any:
        """Return new rows or images, in the form and on the scale of the training data.

        A model that was loaded from a file gives a pandas frame, unless its columns are all plain numbers.

        Parameters
        ----------
        given : dict, optional
            For a table: columns, each with the value that all samples are to have.
        steps : int, optional
            How often each is corrupted and reconstructed; by default 4.
        random_state : int, RandomState or None
            Decides the draws, as `--seed` does for `cda sample`. `None` gives fresh ones at each call.
        """
        model = self._fitted_model()
        for name, value in {"n_samples": n_samples, "steps": 0 if steps is None else steps}.items():
            if not (isinstance(value, Integral) and 0 <= int(value) < 2**64):
                raise _core.InputError(f"{name} is {value!r}. Give a whole number that is not negative.")
        cells = [(_column_text(name), str(value)) for name, value in (given or {}).items()]
        rows = _core.sample(model, n_samples, steps, seed_of(random_state), cells, context_of(self))
        if self._frame_library or (model.is_table and not _core.are_plain_numbers(model.columns)):
            return frame_of(model, rows, self._frame_library or "pandas")
        return with_origins(rows, model.columns).reshape(-1, *_core.sample_shape(model))

    def score_samples(self, X: Data) -> Floats:
        """Return the opposite of each row's anomaly score: higher is more normal."""
        return np.negative(_core.score(self._fitted_model(), self._rows(X), context_of(self))[0])

    def p_values(self, X: Data) -> NDArray[np.float64]:
        """Return for each row how often a row like those of training is at least as unusual."""
        return np.array(_core.score(self._fitted_model(), self._rows(X), context_of(self))[1])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all. `cda.load` and the `cda` command read it."""
        self._fitted_model().save(path)

    def to_onnx(self, path: str | os.PathLike[str]) -> None:
        """Write the encoder, with its preparation, as an ONNX file that turns `rows` into `features`."""
        require_no_model_at(path)
        self._fitted_model().to_onnx(path)

    @property
    def components_(self) -> Floats:
        return self._weights("filters", lambda model: _core.filters(model, context_of(self)))

    @property
    def intercept_hidden_(self) -> Floats:
        return self._weights("hidden", lambda model: model.hidden_bias().ravel())

    @property
    def intercept_visible_(self) -> Floats:
        return self._weights("visible", lambda model: _without_lone_row(model.visible_bias()))

    @property
    def history_(self) -> list[dict[str, Any]]:
        histories = self._fitted_model().histories()
        names = ("stage", "loss", "validation_loss", "validation_error")
        return [
            ({"layer": layer} if len(histories) > 1 else {})
            | {name: value for name in names if (value := getattr(epoch, name)) is not None}
            for layer, history in enumerate(histories, 1)
            for epoch in history
        ]

    @property
    def kept_epochs_(self) -> list[tuple[int, ...]]:
        return [tuple(epochs) for epochs in self._fitted_model().kept_epochs()]

    @property
    def quality_(self) -> Any:
        import pandas as pd

        if not (lines := _core.quality(self._fitted_model())):
            raise AttributeError("only a model that `fit` trained with the table preset has quality_.")
        return pd.DataFrame(lines, columns=["column", "cells", "error", "baseline"]).set_index("column")

    @property
    def _n_features_out(self) -> int:
        return self._fitted_model().feature_count

    def _adopt(self, model: _core.Model, trainer: _core.OnlineTrainer | None = None) -> Self:
        self._model = model
        self._trainer = trainer
        self._cache = _WeightCache()
        self.n_features_in_ = model.training_width
        if names := model.training_names:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _fitted_model(self) -> _core.Model:
        check_is_fitted(self)
        return self._model

    def _rows(self, X: Data) -> _core.Rows:
        return matched(X, self, self._fitted_model()).rows

    def _imputed(
        self,
        data: GivenArray | GivenCells | GivenTable,
        mask: _core.Rows | None = None,
        columns: Sequence[str] = (),
        draw: int | None = None,
        seed: int = 0,
        *,
        fills_all: bool = False,
    ) -> Any:
        fills = _core.fills(self._model, data.source, mask, draw, seed, columns, fills_all, context_of(self))
        return data.filled(fills)

    def _weights(self, name: str, compute: Callable[[_core.Model], Floats]) -> Floats:
        """Compute an array when first asked. It is read-only, since the model would not see a change."""
        model, cache = self._fitted_model(), self._cache
        if name not in cache:
            cache[name] = compute(model)
            cache[name].setflags(write=False)
        return cache[name]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.preset in (None, "auto", "table")
        tags.input_tags.sparse = True
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _without_lone_row(matrix: Floats) -> Floats:
    return matrix.ravel() if len(matrix) == 1 else matrix


def _column_text(column: object) -> str:
    """The library counts positions from 1."""
    return str(int(column) + 1) if isinstance(column, Integral) else str(column)


def _counted(name: str, number: object) -> int | None:
    if number is None:
        return None
    if not isinstance(number, Integral) or int(number) < 1:
        raise _core.InputError(f"{name} is {number!r}. Give a whole number, counted from 1.")
    return int(number)


class _WeightCache(dict[str, Floats]):
    """Arrays that follow from the model, and so stay out of a pickle."""

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()
