"""The way from a saved file to an estimator."""

import json
import os
from typing import Any

from sklearn.base import clone

from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._classifier import CDAClassifier
from cda._labels import unspell
from cda._settings import parameters_of


def load(path: str | os.PathLike[str]) -> Any:
    """Read a file that `save`, `cda train` or `cda finetune` wrote.

    A model comes back as a CompositeDenoisingAutoencoder with the parameters that it was trained with,
    and a classifier as a CDAClassifier of such an autoencoder.
    """
    if not _core.holds_classifier(path):
        return _autoencoder_of(_core.load_model(path))
    classifier = _core.load_classifier(path)
    autoencoder = _autoencoder_of(classifier.model())
    is_finetuned = json.loads(classifier.run_json())["method"] != "probe"
    return CDAClassifier(clone(autoencoder), finetune=is_finetuned)._adopt(
        classifier, autoencoder, unspell(classifier.classes(), classifier.label_type)
    )


def _autoencoder_of(model: _core.Model) -> CompositeDenoisingAutoencoder:
    return CompositeDenoisingAutoencoder(**parameters_of(model))._adopt(model)
