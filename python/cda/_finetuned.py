"""What the classifier and the regressor share."""

import copy
import json
from numbers import Integral, Real
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, get_tags

from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._estimator import Estimator
from cda._settings import context_of

COUNTS = ("epochs", "batch_size")
NUMBERS = ("learning_rate", "encoder_rate", "dropout", "noise", "validation")
SHARED_WITH_THE_AUTOENCODER = ("random_state", "device", "n_jobs", "verbose")


class Finetuned(Estimator):
    """An estimator that pretrains its parameter `autoencoder`, and then fine-tunes it."""

    autoencoder: CompositeDenoisingAutoencoder | FrozenEstimator | None

    def _autoencoder_to_fit(self) -> CompositeDenoisingAutoencoder:
        """Return a clone of the parameter, or what a FrozenEstimator holds."""
        if self.autoencoder is None:
            return CompositeDenoisingAutoencoder()
        is_frozen = isinstance(self.autoencoder, FrozenEstimator)
        autoencoder = self.autoencoder.estimator if is_frozen else self.autoencoder
        if not isinstance(autoencoder, CompositeDenoisingAutoencoder):
            raise _core.InputError(f"autoencoder is {autoencoder!r}. Give a CompositeDenoisingAutoencoder.")
        return autoencoder if is_frozen else clone(autoencoder)

    def _with_own_settings(self, autoencoder: CompositeDenoisingAutoencoder) -> CompositeDenoisingAutoencoder:
        """Return a shallow copy, which shares any fitted model."""
        result = copy.copy(autoencoder)
        for name in SHARED_WITH_THE_AUTOENCODER:
            if getattr(self, name) is not None:
                setattr(result, name, getattr(self, name))
        return result

    def _context(self) -> _core.Context:
        return context_of(self._with_own_settings(self.autoencoder_))

    def _numbers(self) -> dict[str, Any]:
        """Return the fine-tuning's numeric options that are given."""
        given = {name: getattr(self, name) for name in COUNTS + NUMBERS if getattr(self, name) is not None}
        for name, value in given.items():
            if name in COUNTS and not (isinstance(value, Integral) and 0 <= int(value) < 2**63):
                raise _core.InputError(f"{name} is {value!r}. Give a whole number, 1 or more.")
            if not isinstance(value, Real):
                raise _core.InputError(f"{name} is {value!r}. Give a number.")
        return given

    def _describe(self, autoencoder: CompositeDenoisingAutoencoder, run_json: str) -> None:
        self.autoencoder_ = autoencoder
        self.run_: dict[str, Any] = json.loads(run_json)
        self.n_features_in_ = autoencoder.n_features_in_
        if hasattr(autoencoder, "feature_names_in_"):
            self.feature_names_in_ = autoencoder.feature_names_in_
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.autoencoder, Estimator):
            tags.input_tags.allow_nan = get_tags(self.autoencoder).input_tags.allow_nan
        else:
            tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.three_d_array = True
        return tags
