"""Fitting a network to a series with nothing to tune, and testing it against baselines."""

from rnnproofs.training.forecasting.baselines import seasonal_period
from rnnproofs.training.forecasting.choices import NETWORKS
from rnnproofs.training.forecasting.forecaster import Forecaster, Settings, fit_series
from rnnproofs.training.forecasting.holdout import Errors, Holdout

__all__ = [
    "NETWORKS",
    "Errors",
    "Forecaster",
    "Holdout",
    "Settings",
    "fit_series",
    "seasonal_period",
]
