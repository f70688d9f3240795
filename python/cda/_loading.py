"""The way from a saved file to an estimator."""

import json
import os
from typing import Any

from sklearn.base import clone

from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._classifier import CDAClassifier
from cda._labels import unspell
from cda._patches import patch_autoencoder_of
from cda._regressor import CDARegressor
from cda._settings import parameters_of

# A fitted estimator, or the path of a model file.
Model = CompositeDenoisingAutoencoder | str | os.PathLike[str]


def load(path: str | os.PathLike[str]) -> Any:
    """Read a file that `save`, `cda train` or `cda finetune` wrote.

    A model comes back as a CompositeDenoisingAutoencoder with the parameters that it was trained with,
    and a classifier or a regressor as a CDAClassifier or a CDARegressor of such an autoencoder.
    A model of patches is a PatchAutoencoder.
    """
    if _core.holds_patch_model(path):
        return patch_autoencoder_of(_core.load_patch_model(path))
    if _core.holds_regressor(path):
        regressor = _core.load_regressor(path)
        autoencoder = _autoencoder_of(regressor.model())
        return CDARegressor(clone(autoencoder))._adopt(regressor, autoencoder)
    if not _core.holds_classifier(path):
        return _autoencoder_of(_core.load_model(path))
    classifier = _core.load_classifier(path)
    autoencoder = _autoencoder_of(classifier.model())
    is_finetuned = json.loads(classifier.run_json())["method"] != "probe"
    return CDAClassifier(clone(autoencoder), finetune=is_finetuned)._adopt(
        classifier, autoencoder, unspell(classifier.classes(), classifier.label_type)
    )


def autoencoder_in(model: object) -> CompositeDenoisingAutoencoder:
    if isinstance(model, str | os.PathLike):
        return autoencoder_in(load(model))
    if not isinstance(model, CompositeDenoisingAutoencoder):
        raise _core.InputError(
            f"a {type(model).__name__} is no model. Give a fitted CompositeDenoisingAutoencoder, or a path."
        )
    return model


def _autoencoder_of(model: _core.Model) -> CompositeDenoisingAutoencoder:
    return CompositeDenoisingAutoencoder(**parameters_of(model))._adopt(model)
