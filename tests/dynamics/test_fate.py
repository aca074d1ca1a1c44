"""The searches for a fate and for a window's fixed points, against long simulations."""

from dataclasses import replace
from math import inf

import numpy as np
import pytest

from rnnproofs.certificates import ArbBalls
from rnnproofs.certificates.fate import check_fate
from rnnproofs.certificates.window import check_window_points
from rnnproofs.dynamics import estimates
from rnnproofs.dynamics.fate import prove_fate
from rnnproofs.dynamics.window import prove_window_points
from tests.certificates.loops import CELLS, lagged, layer, rotation, tent, windowed
from tests.certificates.test_fate import counter


def proved(loop, start, deadline=inf):
    """The fate. If it is decided, Arb confirms it and a simulation agrees with it."""
    start, tolerance = np.array(start), np.full(loop.network.outputs, 1e-3)
    evidence, fate = prove_fate(loop, start, tolerance, deadline)
    if fate.kind != "undecided":
        again = check_fate(replace(loop, balls=ArbBalls), start, tolerance, evidence)
        assert (again.period, again.settles_after) == (fate.period, fate.settles_after)
        outputs = loop.run(start, 2 * fate.settles_after + 100)[1]
        limit = np.resize(np.mean(fate.limit, axis=-1), outputs.shape)
        outside = np.flatnonzero((abs(outputs - limit) > tolerance).any(axis=1))
        assert fate.settles_after == outside.max(initial=-1) + 2
    return fate


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("series", [1, 2])
def test_windows_of_every_cell(cell, series):
    loop = windowed(cell, series=series, scale=0.8)
    fate = proved(loop, np.linspace(0, 1, loop.size))
    evidence, points = prove_window_points(loop, inf)
    assert not points.undecided and points.complete != ("relu" in cell)
    assert abs(points.lower - np.mean(fate.limit, axis=-1)).max(axis=1).min() < 1e-8
    assert len(check_window_points(replace(loop, balls=ArbBalls), evidence).lower) == len(
        points.lower
    )


def test_a_spiral_of_thousands_of_steps():
    assert proved(lagged(1.6, -0.997), [0.0, 0.1]).settles_after > 2000


@pytest.mark.parametrize(
    ("loop", "period"),
    [
        (layer(-0.99), 1),
        (layer(-1.01), 2),
        (layer(rotation(3, np.pi / 2)), 4),
        (lagged(0, -3.0), 4),
    ],
)
def test_the_period_is_minimal(loop, period):
    assert proved(loop, [0.3, 0.1][: loop.size]).period == period


def test_a_start_next_to_an_unstable_point_leaves_it():
    assert np.mean(proved(layer(2), [-1e-30]).limit) == pytest.approx(-0.9575, abs=1e-4)
    assert np.mean(proved(layer(2), [0.0]).limit) == pytest.approx(0)


def test_a_cell_that_grows_for_ever():
    assert proved(counter(drive=0.3), [0.0, 0.0]).runaway == (0,)


@pytest.mark.parametrize(
    ("loop", "reason"),
    [
        (tent(1.9), "does not settle"),
        (layer(rotation(1.1, 0.3)), "does not settle"),
        (lagged(1.0, 0.5, function="relu"), "without bound"),
        (layer(1, function="identity"), ""),
    ],
)
def test_what_does_not_attract_is_never_said_to(loop, reason):
    fate = proved(loop, [0.3, 0.1][: loop.size])
    assert not fate.attracting and reason in fate.reason


def test_no_time_is_no_answer():
    assert proved(layer(2), [0.3], deadline=-inf).reason == "the budget ran out"
    assert not prove_window_points(lagged(2.0), -inf)[1].complete


@pytest.mark.parametrize("loop", [lagged(0.5, 0.5), lagged(1.0, function="clip")])
def test_a_triple_root_and_a_continuum_stay_undecided(loop):
    points = prove_window_points(loop, inf)[1]
    assert not points.complete and not len(points.lower)
    assert any(lower <= 0 <= upper for lower, upper in points.undecided)


def test_estimates_of_chaos_and_of_a_rhythm():
    chaos = estimates.motion(tent(1.9), np.array([0.3]), inf, 1024)
    assert chaos.lyapunov == pytest.approx(np.log(1.9), abs=0.01)
    rhythm = estimates.motion(layer(rotation(1.01, 0.3)), np.array([0.3, 0.1]), inf, 1024)
    assert rhythm.period == pytest.approx(2 * np.pi / 0.3, rel=0.01) and abs(rhythm.lyapunov) < 0.01
