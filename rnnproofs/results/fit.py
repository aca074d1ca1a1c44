"""The result of `fit`."""

from dataclasses import dataclass
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from rnnproofs.certificates.findings import Destiny, as_json
from rnnproofs.files.series import Series
from rnnproofs.networks import Floats, Model
from rnnproofs.results.analyze import Analysis
from rnnproofs.results.base import Result

if TYPE_CHECKING:
    from rnnproofs.training.forecasting import Errors, Forecaster, Holdout

# Restarts disagree if their forecasts end this share of the data's range apart.
DISAGREEMENT = 0.05


@dataclass(frozen=True)
class Arma:
    """x(t + 1) = constant + ar x(t) + e(t + 1) + ma e(t): the network without its tanh.

    On the data, its predictions differ from the network's by at most `gap`, and
    theory bounds that by `bound`. Both are None where abs(w3) >= 1 makes the form meaningless.
    """

    ar: float
    ma: float
    constant: float
    gap: float | None
    bound: float | None


@dataclass(frozen=True)
class OneUnit:
    """The paper's account of a fitted one-unit network. Levels are in the data's units.

    The state follows z -> tanh(theta z + b) from `z0`. If there is a second basin, a forecast that
    starts across `boundary` tends to `other_limit` instead.
    """

    weights: dict[str, float]
    theta: float
    b: float
    z0: float
    theorem: str
    solutions: int
    other_limit: float | None
    boundary: float | None
    arma: Arma


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A network fitted to a series, its errors, its forecast and where that forecast ends.

    `period` is the cycle that the series itself seems to have. `files` are those written.
    """

    command = "fit"

    series: Series
    network: str
    forecaster: "Forecaster"
    analysis: Analysis
    one_unit: OneUnit | None
    period: int | None
    files: tuple[str, ...]

    @property
    def model(self) -> Model:
        """The network with its scaling and last state, as `analyze` takes it."""
        return self.forecaster.model

    @property
    def loss(self) -> float:
        """The sum of squared one-step errors over the training steps."""
        return self.forecaster.loss

    @property
    def fitted(self) -> Floats:
        """The one-step prediction of each row but the first. Held-out rows are NaN."""
        fitted = self.forecaster.fitted
        held_out = self.series.rows - self.forecaster.split
        return np.vstack([fitted, np.full((held_out, fitted.shape[1]), np.nan)])

    @property
    def holdout(self) -> "Holdout | None":
        """The errors on the held-out rows, if there are any."""
        return self.forecaster.holdout

    @property
    def forecast(self) -> Floats:
        """A row per step after the end of the whole series."""
        return self.forecaster.forecast

    @property
    def fate(self) -> Destiny:
        """Where the forecast ends."""
        assert self.analysis.fate
        return self.analysis.fate

    @property
    def dissent(self) -> Floats:
        """The simulated endings (low and high rows) of equally good restarts that end elsewhere."""
        endings, margin = self.forecaster.endings, DISAGREEMENT * np.ptp(self.series.filled, axis=0)
        with np.errstate(invalid="ignore"):
            near = (abs(endings - endings[0]) <= margin).all(axis=(1, 2))
        finite = np.isfinite(endings).all(axis=(1, 2))
        return endings[~near & (finite | np.isfinite(endings[0]).all())]

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C cut the training or the proof short."""
        return self.forecaster.interrupted or self.analysis.interrupted

    @property
    def exit_code(self) -> int:
        return 130 if self.interrupted else 0

    def fields(self) -> dict[str, Any]:
        series, trained = self.series, self.forecaster
        fitted = [row if all(map(isfinite, row)) else None for row in self.fitted.tolist()]
        return as_json(
            {
                "series": {
                    "columns": series.columns,
                    "rows": series.rows,
                    "mean": np.nanmean(series.values, axis=0),
                    "missing": np.isnan(series.values).sum(axis=0),
                    "time": series.time,
                    "period": self.period,
                    "notes": series.notes,
                },
                "network": self.network,
                "hidden": trained.hidden,
                "rule": trained.rule,
                "seed": self.analysis.seed,
                "training_rows": trained.split,
                "restarts": {
                    "count": trained.restarts,
                    "as_good": len(trained.endings),
                    "disagree": bool(len(self.dissent)),
                },
                "loss": self.loss,
                "holdout": self.holdout and _holdout(self.holdout),
                "forecast": self.forecast,
                "fate": self.fate,
                "tolerance": self.analysis.setting.tolerance,
                "estimates": self.analysis.estimates,
                "scalar": self.one_unit,
                "interrupted": self.interrupted,
            }
        ) | {"fitted": fitted}

    def __repr__(self) -> str:
        return f"Fit({self.network}, rows={self.series.rows}, fate={self.fate.kind})"


def _holdout(holdout: "Holdout") -> dict[str, Any]:
    return _errors(holdout.one_step) | {
        "rows": holdout.rows,
        "ar_order": holdout.order,
        "multi_step": _errors(holdout.multi_step),
        "predicted": holdout.predicted,
    }


def _errors(errors: "Errors") -> dict[str, Any]:
    by_column = {name: getattr(errors, name) for name in ("model", "last_value", "ar")}
    pooled = {name: np.hypot.reduce(v) / np.sqrt(len(v)) for name, v in by_column.items()}
    return pooled | {"steps": errors.steps, "by_column": by_column}
