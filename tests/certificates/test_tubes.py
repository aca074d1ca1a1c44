"""Both ways of following an orbit hold the exact one, or give up."""

from math import inf

import numpy as np
import pytest

from rnnproofs.certificates.precise import follow_precisely
from rnnproofs.certificates.tubes import Linear, TooSensitive, Tube, follow
from tests.certificates.loops import CELLS, exact_run, layer, rotation, tent, windowed, within


def in_forms(loop, start, steps, threshold=0.0, deadline=inf):
    return follow(loop, start, steps, np.full(loop.size, np.nan), threshold, deadline)


def in_bits(loop, start, steps, bits=256, deadline=inf):
    return follow_precisely(loop, start, steps, bits, deadline)


def checked_radius(method, loop, start, steps, *options):
    tube, centers, radii = method(loop, np.array(start), steps, *options)
    state, outputs = exact_run(loop, start, steps)
    assert within(state, tube.center, tube.radius) and within(outputs, centers, radii)
    return tube.radius.max()


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(("method", "option"), [(in_forms, 0.0), (in_forms, 1e-11), (in_bits, 256)])
def test_a_window_of_two_series(cell, method, option):
    loop = windowed(cell, 3, series=2, scale=1.0)
    assert checked_radius(method, loop, np.linspace(-1, 1, 6), 12, option) < 1e-8


def test_a_long_spiral_loses_nothing_to_wrapping():
    assert checked_radius(in_forms, layer(rotation(0.999, 0.8)), [0.3, 0.1], 1000) < 1e-9


def test_chaos_is_followed_only_as_far_as_the_precision_goes():
    assert 1e-9 < checked_radius(in_forms, tent(1.9), [0.3], 30) < 1e-3
    assert checked_radius(in_bits, tent(1.9), [0.3], 200, 1024) < 1e-15
    for method in (in_forms, in_bits):
        with pytest.raises(TooSensitive):
            method(tent(1.9), np.array([0.3]), 300)


def test_a_wrong_float_orbit_only_widens_the_tube(monkeypatch):
    loop, guide = layer(0.5, 0.4), np.array([[0.3], [0.51], [0.58]])
    monkeypatch.setattr(loop, "run", lambda start, steps: (guide, guide[1:]))
    assert checked_radius(in_forms, loop, [0.3], 2) > 1e-3


def test_a_tube_holds_the_worst_errors():
    generator = np.random.default_rng(0)
    tube, points = Tube.around(np.zeros(2), np.eye(2) / 8), generator.choice([-1, 1], (4000, 2)) / 8
    for _ in range(5):
        step = Linear(np.zeros(2), generator.normal(size=(2, 2)), generator.random(2))
        points = points @ step.matrix.T + step.error * generator.choice([-1, 1], points.shape)
        tube = tube.advanced(step, step.center)
        assert (abs(points) <= tube.radius).all()
        assert (tube.radius < 2 * abs(points).max(axis=0)).all()


@pytest.mark.parametrize("method", [in_forms, in_bits])
def test_the_deadline(method):
    with pytest.raises(TimeoutError):
        method(layer(0.5), np.ones(1), 10, deadline=-inf)
