"""What all of the package's estimators share."""

import inspect
from typing import Any

from sklearn.base import BaseEstimator


class Estimator(BaseEstimator):
    """A scikit-learn estimator whose pickles open in later releases."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A parameter that is newer than the pickle takes its default.
        parameters = inspect.signature(type(self)).parameters.values()
        super().__setstate__({p.name: p.default for p in parameters if p.default is not p.empty} | state)
