"""Pictures of any size: denoising, inpainting and defect maps."""

import json
import os
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from cda import _core
from cda._estimator import Estimator
from cda._outputs import require_no_model_at
from cda._pictures import Pictures, Prepared
from cda._settings import context_of, seed_of

_OPTIONS = ("epochs", "units", "depth", "batch_size", "learning_rate")


class Inspection(NamedTuple):
    """What `PatchAutoencoder.inspect` finds. For several pictures, each field has an entry for each."""

    map: Any
    score: Any
    p_value: Any


class PatchAutoencoder(Estimator):
    """Learn from small patches of pictures, to denoise, inpaint and inspect pictures of any size.

    Each method takes one picture of H × W or H × W × channels, an array of such pictures, or a list of them,
    whose sizes may differ. Results have the same form and type. Alpha stays as it is.

    Parameters
    ----------
    patch : int, optional
        The side of a patch: by default 9 pixels, or 7 in colour.
    epochs : int, optional
        The length of training, at 25,600 patches each. By default it follows the pictures' size.
    units, depth, batch_size, learning_rate : optional
        Of both networks.
    random_state, device, n_jobs, verbose : optional
        As for `CompositeDenoisingAutoencoder`.
    """

    def __init__(
        self,
        *,
        patch: int | None = None,
        epochs: int | None = None,
        units: int | None = None,
        depth: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.patch = patch
        self.epochs = epochs
        self.units = units
        self.depth = depth
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.device = device
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: None = None, *, target: Any = None) -> Self:
        """Learn all three jobs from `X`. `target` has the same pictures, clean or with noise of their own."""
        return self._learn(Pictures(X).prepared(), target, denoises=True, inpaints=True, inspects=True)

    def denoise(self, X: Any, sigma: float | None = None) -> Any:
        """Return `X` without its noise, whose strength `sigma` is by default found in each picture."""
        model, context, pictures = self._fitted(), context_of(self), Pictures(X)
        given = pictures.prepared()
        return pictures.changed(
            given, [model.denoise(each, i, sigma, context) for i, each in enumerate(given)]
        )

    def inpaint(self, X: Any, mask: Any = None) -> Any:
        """Return `X` with the pixels filled that are NaN, or true in `mask`. All others keep their bits."""
        model, context, pictures = self._fitted(), context_of(self), Pictures(X)
        given = pictures.prepared(mask)
        return pictures.changed(given, [model.inpaint(each, i, context) for i, each in enumerate(given)])

    def inspect(self, X: Any) -> Inspection:
        """Return a heat map in which defects are high, its greatest value, and that value's p-value."""
        model, context, pictures = self._fitted(), context_of(self), Pictures(X)
        found = [model.inspect(each, i, context) for i, each in enumerate(pictures.prepared())]
        flat, scores, p_values = zip(*found, strict=True)
        maps = [values.reshape(array.shape[:2]) for values, array in zip(flat, pictures.arrays, strict=True)]
        return Inspection(*(pictures.joined(list(field)) for field in (maps, scores, p_values)))

    def report(self, path: str | os.PathLike[str], X: Any) -> None:
        """Write a page that shows the first few pictures of `X` before and after."""
        require_no_model_at(path)
        self._fitted().write_report(Pictures(X).prepared(), path, context_of(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model's file, whole or not at all. `cda.load` and the command read it."""
        self._fitted().save(path)

    def _learn(
        self,
        pictures: list[Prepared],
        target: Any = None,
        sigma: float | None = None,
        *,
        denoises: bool = False,
        inpaints: bool = False,
        inspects: bool = False,
    ) -> Self:
        if self.patch is not None and not (isinstance(self.patch, Integral) and self.patch > 0):
            raise _core.InputError(f"patch is {self.patch!r}. Give a number of pixels.")
        given = {name: str(getattr(self, name)) for name in _OPTIONS if getattr(self, name) is not None}
        (options,) = _core.layers_from_json(json.dumps(given | {"seed": seed_of(self.random_state)}))
        targets = None if target is None else Pictures(target, "target").prepared()
        self._model = _core.train_patches(
            pictures, targets, self.patch, options, sigma, denoises, inpaints, inspects, context_of(self)
        )
        return self

    def _fitted(self) -> _core.PatchModel:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This PatchAutoencoder is not fitted yet. Call fit first.")
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")


def patch_autoencoder_of(model: _core.PatchModel) -> PatchAutoencoder:
    config = json.loads(model.config_json())
    options = {name: np.ravel(config[name])[0].item() for name in _OPTIONS}
    estimator = PatchAutoencoder(patch=model.side, random_state=config["seed"], **options)
    estimator._model = model
    return estimator


def denoise(X: Any, *, sigma: float | None = None, target: Any = None, **parameters: Any) -> Any:
    """Return pictures without their noise, learning from them alone. `PatchAutoencoder` has the details."""
    estimator = PatchAutoencoder(**parameters)
    return estimator._learn(Pictures(X).prepared(), target, sigma, denoises=True).denoise(X, sigma)


def inpaint(X: Any, mask: Any = None, **parameters: Any) -> Any:
    """Fill the pictures' lost pixels, learning from them alone. `PatchAutoencoder` has the details."""
    estimator = PatchAutoencoder(**parameters)
    return estimator._learn(Pictures(X).prepared(mask), inpaints=True).inpaint(X, mask)
