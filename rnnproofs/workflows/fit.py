"""From a user's series to a forecast, and to where that forecast ends."""

from dataclasses import replace
from math import inf
from numbers import Real
from pathlib import Path
from typing import Any

from rnnproofs.files.forecast import save_forecast
from rnnproofs.files.saved import save_model
from rnnproofs.files.series import Columns, read_series
from rnnproofs.reports.saving import check_report
from rnnproofs.results.fit import Fit
from rnnproofs.support import InputError, check_writable
from rnnproofs.workflows.problem import check_budget, pose
from rnnproofs.workflows.solving import solve

BUDGET = 5.0
# The theorems decide one unit's fate anyway, so the general search need not try for long.
_ONE_UNIT_BUDGET = 1.0


def fit(
    series: Any,
    *,
    column: Columns = None,
    decimal: str | None = None,
    network: str = "scalar",
    hidden: int | None = None,
    rule: str | None = None,
    restarts: int | None = None,
    seed: int = 0,
    horizon: int = 40,
    holdout: float | None = None,
    tolerance: float | None = None,
    budget: float = BUDGET,
    out: str | Path | None = None,
    forecast: str | Path | None = None,
    report: str | Path | None = None,
) -> Fit:
    """Fit a network to a series, test it on a held-out tail, forecast, and prove the fate.

    `series` is a path, "-", "example", an array or a pandas object. `holdout` is the share of rows
    kept for the test: 0.2 where the series is long enough. `tolerance` is what counts as settled,
    and `budget` the seconds that the proof may take. `out` saves the model as JSON and `forecast`
    the forecast as CSV. After Ctrl-C the result has the best weights so far, and is `interrupted`.
    """
    for option, path, suffix in (("out", out, ".json"), ("forecast", forecast, ".csv")):
        if path is not None and not str(path).lower().endswith(suffix):
            raise InputError(f"--{option} takes a file name that ends in {suffix}, not {path}.")
    files = [path for path in (out, forecast) if path is not None]
    for number, path in enumerate(files):
        check_writable(path, series, *files[:number])
    check_report(report, series, *files)
    check_budget(budget)
    if not (tolerance is None or isinstance(tolerance, Real) and 0 < tolerance < inf):
        raise InputError(
            f"--tolerance is a number above 0, in the data's units, not {tolerance!r}."
        )
    data = read_series(series, column, decimal=decimal)

    from rnnproofs.training.forecasting import Settings, fit_series, seasonal_period

    settings = Settings(network, hidden, rule, restarts, seed, horizon, holdout)
    trained = fit_series(data.values, data.columns, settings)
    if out is not None:
        save_model(trained.model, out)
    if forecast is not None:
        save_forecast(trained.forecast, data.columns, forecast)
    if network == "scalar" or trained.interrupted:
        budget = min(budget, _ONE_UNIT_BUDGET)
    analysis = solve(
        pose(trained.model, only="fate", budget=budget, tolerance=tolerance, seed=seed)
    )
    one_unit = None
    if network == "scalar":
        from rnnproofs.workflows.one_unit import explain

        one_unit, fate = explain(trained.model, data.filled, analysis.setting.tolerance[0])
        if not (analysis.fate and analysis.fate.settles_after):
            estimates = replace(analysis.estimates, movement=None)
            analysis = replace(analysis, fate=fate, course=None, estimates=estimates)
    period = seasonal_period(data.filled[:, 0])
    written = tuple(str(path) for path in (*files, report) if path is not None)
    return Fit(data, network, trained, analysis, one_unit, period, written).save_report(report)
