"""Affine forms hold every exact value on their set, and every slope."""

from dataclasses import replace

import numpy as np
import pytest
from flint import arb, ctx

from rnnproofs.certificates import ArbBalls
from rnnproofs.certificates.forms import Form
from rnnproofs.certificates.tangents import Tangent, window_slopes
from rnnproofs.networks import FUNCTIONS
from tests.certificates.loops import CELLS, exact_run, lagged, layer, windowed, within

RADII = [2.0**-60, 2.0**-20, 2.0**-6, 2.0**-3, 0.5, 4.0]
STEP = 2.0**-20


def members(size, count=40):
    """Points of the unit cube, half of them corners. They have few bits, so sums are exact."""
    points = np.random.default_rng(0).integers(-64, 65, (count, size)) / 64
    return np.vstack([np.sign(points[: count // 2]), points[count // 2 :]])


def symbols(form, t):
    rows, columns = np.triu_indices(len(t))
    squares = np.where(rows == columns, 2 * t[rows] ** 2 - 1, t[rows] * t[columns])
    return np.append(t, squares) if form.variables else t


def assert_holds_values(loop, center, radius, curved, threshold=0.0):
    box = Form.box(center[None], np.full((1, loop.size), radius))
    box = box.curved() if curved else box
    form = loop.enclose(box, threshold)[1]
    for t in members(loop.size, 12) * (radius > STEP**2):
        (exact,) = exact_run(loop, center + radius * t)[1]
        with ctx.workprec(200):
            linear = symbols(box, t) @ ArbBalls.exact(form.generators[:, 0]).entries
            assert within(exact - linear, form.center[0], form.error[0])


def sampled_slopes(loop, center, radius):
    """Pairs of a direction and the loop's change along it, somewhere in the box."""
    points, directions = center + (radius - STEP) * members(loop.size), members(loop.size)[::-1]
    ahead, behind = (loop.step(points + sign * STEP * directions)[0] for sign in (1, -1))
    return directions, (ahead - behind) / (2 * STEP)


def assert_holds_slopes(loop, center, radius):
    form = loop.enclose(Form.box(center[None], np.full((1, loop.size), radius)))[0]
    directions, changes = sampled_slopes(loop, center, radius)
    assert (abs(radius * changes - directions @ form.generators[:, 0]) <= form.error + 1e-8).all()


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("radius", RADII)
def test_an_activation(function, radius):
    for center in np.array([[-3.0], [-0.75], [0.0], [0.0625], [1.0], [2.5], [40.0]]):
        loop = layer(1, function=function)
        assert_holds_values(loop, center, radius, curved=False)
        assert_holds_values(loop, center, radius, curved=True)
        if radius > STEP:
            assert_holds_slopes(loop, center, radius)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("radius", RADII[:-1])
def test_a_window(cell, radius):
    loop, center = windowed(cell, 3), np.array([0.25, -0.5, 0.75])
    assert_holds_values(loop, center, radius, curved=False)
    assert_holds_values(loop, center, radius, curved=False, threshold=1e-11)
    assert_holds_values(loop, center, radius, curved=True)
    assert_holds_values(replace(loop, balls=ArbBalls), center, radius, curved=False)
    if radius > STEP:
        assert_holds_slopes(loop, center, radius)


def test_a_long_window_stays_tight():
    loop = windowed("gru", 60)
    form = loop.enclose(Form.box(np.zeros((1, 60)), np.full((1, 60), 1e-7)))[1]
    assert form.error.max() < 1e-11


def test_a_product_leaves_room_for_its_derivative():
    x = Form.box(np.zeros((1, 1)), np.ones((1, 1)))
    assert 2 <= (x * x).error.item() < 2.001


def test_a_products_slope_follows_the_other_factor_across_its_box():
    x = Tangent(*(Form.box(np.zeros((1, 1)), np.ones((1, 1))) for _ in range(2)))
    assert 2 <= (x * x).change.radius.item() < 2.001


def test_a_curved_product_leaves_room_for_the_errors_of_its_factors():
    x = replace(Form.box(np.zeros((1, 1)), np.ones((1, 1))), error=np.ones((1, 1))).curved()
    assert 3 <= (x * x).error.item() < 3.001


def test_rounding_goes_into_the_error():
    third, tiny = Form.constant(np.array([1 / 3])), Form.constant(np.array([2.0**-70]))
    with ctx.workprec(200):
        for form, exact in [
            (third + tiny, arb(1 / 3) + 2.0**-70),
            (third * third, arb(1 / 3) ** 2),
        ]:
            assert within(np.array([exact]), form.center[0], form.error[0])


def test_cancellation_in_a_matrix_product_is_covered():
    loop = layer([[1e9 / 3, -1e9 / 7], [0, 1]], function="identity")
    assert_holds_values(loop, np.array([3.0, 7.0]), 2.0**-60, curved=False)


def test_dropped_symbols_become_errors():
    generators = np.random.default_rng(0).normal(size=(6, 1, 2))
    form = Form(np.zeros((1, 2)), generators, np.ones((1, 2)), abs(generators).sum(axis=0))
    for smaller in (form.condensed(1, 2, 0.0), form.condensed(1, 0, 1e9), form.collapsed(1)):
        assert (smaller.generators[0] == generators[0]).all()
        for u in members(2):
            reach = (abs(f.generators @ u).sum() + f.error @ abs(u) for f in (form, smaller))
            assert next(reach) <= next(reach) + 1e-12


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@np.errstate(all="ignore")
def test_an_overflow_never_looks_narrow(function, bad):
    loop = layer(1, function=function)
    form = loop.enclose(Form.box(np.zeros((1, 1)), np.full((1, 1), bad)))[1]
    assert not form.radius.item() < 0.5


@pytest.mark.parametrize("loop", [*map(windowed, CELLS), lagged(1.0, 1.0, function="relu")])
@pytest.mark.parametrize("radius", [2.0**-10, 0.25])
def test_a_windows_slopes(loop, radius):
    center = np.linspace(-0.5, 0.5, loop.size)
    slopes = window_slopes(loop, center[None], np.full((1, loop.size), radius))[0]
    directions, changes = sampled_slopes(loop, center, radius)
    lower, upper = (directions @ slopes.mT).bounds()
    assert (lower - 1e-8 <= changes).all() and (changes <= upper + 1e-8).all()
