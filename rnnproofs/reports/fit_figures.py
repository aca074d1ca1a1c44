"""The pictures of a fit: the data with its forecast, and one unit's place in the theory."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rnnproofs.reports.document import Figure
from rnnproofs.results.fit import Fit, OneUnit

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_COLUMNS = 12
MOST_POINTS = 3000


def figures(fit: Fit) -> list[Figure]:
    """A figure for each of the first columns, then the phase diagram and the cobweb."""
    rows, found = fit.series.rows, []
    near = max(100, 3 * min(len(fit.forecast), MOST_POINTS // 3))
    for column, name in enumerate(fit.series.columns[:MOST_COLUMNS]):
        for shown in [rows] if rows <= 2 * near else [rows, near]:
            part = "the data" if shown == rows else f"the last {shown:,} rows"
            caption = f"{name}: {part}, the one-step predictions and the forecast."
            found.append(Figure(caption, partial(_draw_series, fit, column, shown), (7.6, 3.2)))
    if fit.one_unit:
        panels = [partial(_draw_plane, fit.one_unit), partial(_draw_cobweb, fit.one_unit)]
        caption = "The fitted unit in the theta-b plane, and its state's path from the data's end."
        found.append(Figure(caption, panels, (3.8, 3.4)))
    return found


def _draw_series(fit: Fit, column: int, shown: int, canvas: "Canvas") -> None:
    from rnnproofs.reports.pictures import BLUE, GREEN, ORANGE, RED

    axes, rows, split = canvas.subplots(), fit.series.rows, fit.forecaster.split
    data = fit.series.values[:, column]
    middle, reach = np.nanmean(data), 100 * np.ptp(fit.series.filled[:, column])

    def line(first: int, values: np.ndarray, label: str, color: str, width: float = 1) -> None:
        steps = first + np.arange(len(values))
        # A forecast that runs away would squash the data into a line.
        values = np.where(abs(values - middle) < reach, values, np.nan)
        kept = np.flatnonzero(steps > rows - shown)
        kept = kept[:: len(kept) // MOST_POINTS + 1]
        if len(kept):
            marker = "." if shown <= 30 else ""
            axes.plot(steps[kept], values[kept], label=label, color=color, lw=width, marker=marker)

    line(1, data, "data", "grey")
    line(2, fit.forecaster.fitted[:, column], "fit", BLUE)
    if fit.holdout:
        line(split + 1, fit.holdout.predicted[:, column], "held out", ORANGE)
    line(rows + 1, fit.forecast[:, column], "forecast", RED, 1.8)
    for phase, box in enumerate(fit.fate.limit[:MOST_COLUMNS]):
        label = "_" if phase else "proved limit"
        axes.axhline(float(np.mean(box[column])), color=GREEN, ls="--", lw=1, label=label)
    axes.set(xlabel="step", ylabel=fit.series.columns[column][:40])
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, frameon=False)


def _draw_plane(unit: OneUnit, canvas: "Canvas") -> None:
    from rnnproofs.reports.plane import draw_phase_diagram

    draw_phase_diagram(canvas.subplots(), (unit.theta, unit.b))


def _draw_cobweb(unit: OneUnit, canvas: "Canvas") -> None:
    from rnnproofs.reports.plane import draw_cobweb

    draw_cobweb(canvas.subplots(), unit.theta, unit.b, unit.z0)
