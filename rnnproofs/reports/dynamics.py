"""The pictures of an analysis: the forecast, the state space and the multipliers.

They run the loop in floats, and only when they are drawn.
"""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.findings import Examiner
from rnnproofs.networks import Floats
from rnnproofs.reports.document import Figure
from rnnproofs.results.analyze import Analysis

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MAX_COLUMNS, MAX_STEPS, MAX_SPECTRA, OTHER_ORBITS = 4, 3000, 32, 12
# The colour is a place in the palette.
MARKS = {
    "attracting": ("o", "C2"),
    "saddle": ("X", "C3"),
    "repelling": ("^", "C1"),
    "undecided": ("s", "C4"),
}


def figures(analysis: Analysis) -> list[Figure]:
    """The figures that this analysis has something to put in."""
    examiner = Examiner(analysis.setting, FloatBalls)
    forecast = partial(_draw_forecast, analysis, examiner)
    columns = min(MAX_COLUMNS, analysis.setting.network.outputs)
    panels = [partial(_draw_states, analysis, examiner)]
    caption = "The state space, with simulated orbits and the proved fixed points."
    if analysis.fixed_points or analysis.limit_states is not None:
        panels.append(partial(_draw_multipliers, analysis, examiner))
        caption += " The multipliers, in floats: each one outside the circle is unstable."
    return [
        Figure(
            "The simulated forecast, and its limit if proved.", forecast, (7.2, 1.4 + 1.6 * columns)
        ),
        Figure(caption, panels, (3.9, 4.1)),
    ]


def _steps(analysis: Analysis, examiner: Examiner) -> int:
    fate, movement = analysis.fate, analysis.estimates.movement
    if movement and movement.diverges:  # Stop while the start can still be seen.
        sizes = np.abs(examiner.forecast(300)).max(axis=1)
        return 1 + int(np.argmin(np.append(sizes <= 10 * sizes[:5].max(), False)))
    if fate is None or fate.settles_after is None:
        return 300
    return min(MAX_STEPS, max(40, int(1.5 * fate.settles_after) + 4 * len(fate.limit)))


def _drawable(values: Floats) -> Floats:
    return np.where(np.abs(values) < 1e100, values, np.nan)


def _draw_forecast(analysis: Analysis, examiner: Examiner, canvas: "Canvas") -> None:
    fate, names, steps = analysis.fate, analysis.model.columns, _steps(analysis, examiner)
    values = _drawable(examiner.forecast(steps))
    grid = canvas.subplots(min(MAX_COLUMNS, values.shape[1]), sharex=True, squeeze=False)[:, 0]
    for k, axes in enumerate(grid):
        if analysis.history is not None and analysis.setting.loop != "hold":
            past = analysis.history[-max(steps, 100) :, k]
            axes.plot(np.arange(1 - len(past), 1), past, color="grey", lw=1, label="data")
        axes.plot(np.arange(1, steps + 1), values[:, k], color="C0", label="forecast")
        if fate and fate.settles_after is not None:
            levels = np.mean(fate.limit, axis=-1)[:, k]
            axes.hlines(levels, 0, steps, color="C2", ls="--", lw=1, label="limit (proved)")
            if fate.settles_after <= steps:
                label = f"settled from step {fate.settles_after}"
                axes.axvline(fate.settles_after, color="C3", ls=":", label=label)
        axes.set_ylabel(names[k][:28] if names else f"output {k + 1}")
    grid[-1].set_xlabel("forecast step")
    canvas.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)


@np.errstate(all="ignore")
def _draw_states(analysis: Analysis, examiner: Examiner, canvas: "Canvas") -> None:
    loop, axes = examiner.loop, canvas.subplots()
    own = loop.run(analysis.setting.start, _steps(analysis, examiner))[0]
    points = np.array([examiner.state_at(point) for point in analysis.fixed_points])
    points = points.reshape(-1, loop.size)
    own, *others = map(_drawable, [own, *_other_orbits(examiner, own, points, analysis.seed)])
    if loop.size == 1:
        axes.set(xlabel="step", ylabel="state")
        points = np.insert(points, 0, len(own), axis=1)
        orbits = (orbit[: len(own)] for orbit in (own, *others))
        own, *others = (np.insert(orbit, 0, range(len(orbit)), axis=1) for orbit in orbits)
    elif loop.size == 2:
        axes.set(xlabel="state 1", ylabel="state 2")
    else:
        axes.set(xlabel="principal component 1", ylabel="principal component 2")
        centre, plane = _principal_plane([own, points, np.vstack([orbit[5:] for orbit in others])])
        own, points, *others = ((states - centre) @ plane for states in (own, points, *others))
    for k, orbit in enumerate(others):
        axes.plot(*orbit.T, color="silver", lw=0.6, label=None if k else "other starts")
    axes.plot(*own.T, ".-", color="C0", lw=0.8, markersize=3, label="forecast")
    kinds = np.array([point.stability for point in analysis.fixed_points])
    for kind, (marker, colour) in MARKS.items():
        if kind in kinds:
            axes.plot(*points[kinds == kind].T, marker, color=colour, mec="white", ms=8, label=kind)
    canvas.legend(loc="outside upper center", ncols=3)


def _other_orbits(examiner: Examiner, own: Floats, points: Floats, seed: int) -> Floats:
    """Short orbits from random starts around the forecast and the fixed points."""
    known = np.vstack([own[:20], points]).clip(-1e6, 1e6)
    low, high = np.nanmin(known, axis=0), np.nanmax(known, axis=0)
    margin = 0.2 * max(np.max(high - low), 0.5)
    # A window starts level: random values in it would be nothing like data.
    width = examiner.loop.size // (examiner.setting.window or 1)
    shares = np.random.default_rng(seed).random((OTHER_ORBITS, width))
    starts = (
        low - margin + np.tile(shares, examiner.setting.window or 1) * (high - low + 2 * margin)
    )
    return np.array([examiner.loop.run(start, 60)[0] for start in starts])


def _principal_plane(parts: list[Floats]) -> tuple[Floats, Floats]:
    """The centre and the two leading directions, with each part given the same weight."""
    finite = [rows for part in parts if len(rows := part[np.isfinite(part).all(axis=1)])]
    centre = np.mean([rows.mean(axis=0) for rows in finite], axis=0)
    weighted = np.vstack([(rows - centre) / np.sqrt(len(rows)) for rows in finite] * 2)
    return centre, np.linalg.svd(weighted, full_matrices=False)[2][:2].T


def _draw_multipliers(analysis: Analysis, examiner: Examiner, canvas: "Canvas") -> None:
    from rnnproofs.dynamics.estimates import multipliers

    axes, circle = canvas.subplots(), np.exp(1j * np.linspace(0, 2 * np.pi, 200))
    axes.plot(circle.real, circle.imag, color="grey", lw=0.8)
    for kind, (marker, colour) in MARKS.items():
        chosen = [point for point in analysis.fixed_points if point.stability == kind]
        if states := [examiner.state_at(point) for point in chosen[:MAX_SPECTRA]]:
            values = np.concatenate([multipliers(examiner.loop, state) for state in states])
            axes.plot(values.real, values.imag, marker, color=colour, ms=4, alpha=0.7, label=kind)
    if (limit := analysis.limit_states) is not None:
        values = multipliers(examiner.loop, limit[0], len(limit))
        axes.plot(values.real, values.imag, "o", color="C0", mfc="none", ms=8, label="the limit")
    axes.set(xlabel="real part", ylabel="imaginary part")
    axes.locator_params(nbins=5)
    axes.set_aspect("equal", adjustable="datalim")
    canvas.legend(loc="outside upper center", ncols=3)
