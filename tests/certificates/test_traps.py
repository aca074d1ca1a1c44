"""A trap holds only where the loop contracts, and only for an orbit that stays inside."""

from math import inf

import numpy as np
import pytest

from rnnproofs.certificates import traps
from rnnproofs.certificates.traps import Trap, respond
from rnnproofs.certificates.tubes import Tube
from tests.certificates.loops import layer, rotation


def trap(loop, center, radius, entry=None, spread=0.0, period=1):
    center, size = np.array(center, dtype=float), loop.size
    tube = entry and Tube.around(np.array(entry), spread * np.eye(size))
    return Trap(loop, center, np.full(size, radius), period, np.full(size, np.nan), inf, tube)


@pytest.mark.parametrize(
    ("theta", "holds"), [(0.99, True), (-0.99, True), (1.0, False), (-1.0, False), (1.01, False)]
)
def test_only_an_attracting_point_has_a_trap(theta, holds, monkeypatch):
    monkeypatch.setattr(traps, "MAX_POWERS", 5000)
    assert trap(layer(theta), [0], 0.01).holds == holds


def test_the_box_must_hold_the_point():
    near = trap(layer(0.5), [0.004], 0.01)
    assert near.holds and 0.4 <= near.gains[0] < 0.5
    assert not trap(layer(0.5), [0.0101], 0.01).holds


def test_a_box_with_three_points_is_no_trap():
    assert trap(layer(2), [0.9575], 0.01).holds
    assert not trap(layer(2), [0.9575], 2.0).holds


@pytest.mark.parametrize(("theta", "holds"), [(0.5, True), (1.2, False)])
def test_a_kink_needs_both_its_slopes_to_contract(theta, holds):
    assert trap(layer(theta, function="relu"), [0], 0.01).holds == holds


def test_the_entry_must_be_inside():
    assert trap(layer(0.5), [0], 0.01, [0.005], 0.004).holds
    assert not trap(layer(0.5), [0], 0.01, [0.011]).holds
    assert not trap(layer(0.5), [0], 0.01, [0.005], 0.006).holds
    assert not trap(layer(0.5), [0], 0.01, [np.nan]).holds


def test_an_entry_that_swings_out_before_it_returns():
    shear = layer([[0.5, 10], [0, 0.5]], function="identity")
    assert trap(shear, [0, 0], 1.0, [0, 0.05]).holds
    assert not trap(shear, [0, 0], 1.0, [0, 0.2]).holds


def test_a_lap_bounds_every_phase():
    loop = layer(-2)
    lap = trap(loop, [0.9575], 0.01, period=2)
    assert lap.holds and not trap(loop, [0.9575], 0.01).holds
    for start in (0.9475, 0.9675):
        states, outputs = loop.run(np.array([start]), 2)
        for (lower, upper), values in ((lap.states, states[:2]), (lap.outputs, outputs)):
            assert (lower <= values).all() and (values <= upper).all()


@pytest.mark.parametrize("matrix", [rotation(0.99, 0.3), np.array([[0.9, 3], [0, -0.9]])])
def test_the_response_covers_the_powers_that_it_does_not_sum(matrix):
    push, offset = np.array([1e-3, 2e-3]), np.array([0.1, -0.2])
    powers = np.array([np.linalg.matrix_power(matrix, k) for k in range(3000)])
    gains, peak = respond(matrix, push, offset, 0.0, inf)
    total = abs(powers).sum(axis=0) @ push
    assert (total <= gains).all() and gains.max() < 1.1 * total.max()
    assert abs(powers @ offset).max() <= peak
    assert respond(matrix, push, np.array([1.0, 0]), 0.0, inf)[1] < 1.07


def test_a_slow_growth_is_not_hidden_by_a_small_push():
    gains, peak = respond(np.array([[1.01]]), np.array([1e-90]), np.zeros(1), 0.0, inf)
    assert gains[0] == peak == inf
