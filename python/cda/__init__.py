"""Composite denoising autoencoders, as scikit-learn estimators."""

from cda import _openmp  # noqa: F401 - before all that imports _core

# isort: split
from cda import _core
from cda._autoencoder import CompositeDenoisingAutoencoder
from cda._classifier import CDAClassifier
from cda._core import DivergedError, Error, InputError, IoError
from cda._datasets import fetch, load_data
from cda._imputer import CDAImputer
from cda._loading import load
from cda._outliers import CDAOutlierDetector
from cda._patches import Inspection, PatchAutoencoder, denoise, inpaint
from cda._plots import plot_filters, plot_history
from cda._probe import ProbeResult, probe
from cda._regressor import CDARegressor
from cda._report import block_statistics, report
from cda._search import SearchResult, search
from cda._warnings import DataWarning

__version__ = _core.version
__all__ = [
    "CDAClassifier",
    "CDAImputer",
    "CDAOutlierDetector",
    "CDARegressor",
    "CompositeDenoisingAutoencoder",
    "DataWarning",
    "DivergedError",
    "Error",
    "InputError",
    "Inspection",
    "IoError",
    "PatchAutoencoder",
    "ProbeResult",
    "SearchResult",
    "block_statistics",
    "denoise",
    "fetch",
    "inpaint",
    "load",
    "load_data",
    "plot_filters",
    "plot_history",
    "probe",
    "report",
    "search",
]
