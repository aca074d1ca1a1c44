"""Bands, boxes and multipliers never cut off a solution, whoever chooses them."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnproofs import networks
from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.bands import activation_band, in_floats, product_band
from rnnproofs.certificates.boxes import inside_any, is_empty, is_inside
from rnnproofs.certificates.equations import equations_of
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.networks import FUNCTIONS, Arrays, tick
from rnnproofs.networks.evaluate import groups
from rnnproofs.networks.sketch import Sketch
from tests.certificates.exact import BOTH, precisely
from tests.dynamics.multistart import CELLS, cell, multistart
from tests.dynamics.rooted import plain

INTERVALS = st.lists(st.floats(-8, 8), min_size=2, max_size=2).map(sorted)


@pytest.mark.parametrize("function", [*FUNCTIONS, "gain"])
@settings(max_examples=60)
@given(INTERVALS, st.just(0.0) | st.floats(0, 0.3) | st.floats(-2, 2), st.sampled_from(BOTH))
def test_a_band_of_any_slope_holds_the_activation(function, ends, slope, balls):
    with np.errstate(all="ignore"):
        low, high = activation_band(balls, function, *np.array([[slope], *np.c_[ends]]))
    with mpmath.workprec(200):
        for point in map(mpmath.mpf, np.clip([*np.linspace(*ends, 21), -3, -2.5, 0, 1, 3], *ends)):
            assert low.item() <= precisely(function, point) - slope * point <= high.item()


@given(INTERVALS, INTERVALS, st.floats(-3, 3), st.floats(-3, 3), st.sampled_from(BOTH))
def test_a_band_of_any_slopes_holds_the_product(left, right, a, b, balls):
    low, high = product_band(balls, (np.array(a), np.array(b)), np.array(left), np.array(right))
    x, y = np.meshgrid(np.linspace(*left, 5), np.linspace(*right, 5))
    rest = x * y - a * x - b * y
    assert np.allclose([low, high], [[rest.min()], [rest.max()]], rtol=0, atol=1e-12)


@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("balls", BOTH)
def test_no_multipliers_cut_off_a_solution(kind, balls):
    closed, random = networks.hold(cell(kind, 2, 1), [0.1]), np.random.default_rng(0)
    equations = equations_of(closed)
    relaxation = Relaxation(equations, balls)
    unknowns = np.repeat(multistart(closed)[:1, equations.positions], 20, axis=0)
    values = groups(equations, Arrays(equations.weights, in_floats), unknowns)
    solution = np.hstack([values[name] for name in relaxation.places])
    below, above = 10 ** random.uniform(-4, 0, (2, 20, 1)) * random.uniform(0.1, 1, (2, 20, 1))
    boxes = relaxation.enclosing(unknowns - below, unknowns + above)
    unbounded = random.random(boxes.shape[1:]) < np.linspace(-0.3, 0.5, 20)[:, None]
    unbounded[:, : relaxation.unknowns] = False
    boxes[:, unbounded] = [[-np.inf], [np.inf]]
    aims = random.integers(-1, len(relaxation.targets), (20, 50))
    shape = (*aims.shape, relaxation.rows)
    multipliers = random.standard_normal(shape) * (random.random(shape) < 0.2)
    multipliers[:, :2, 0] = np.nan, np.inf
    tightened = relaxation.tightened(relaxation.relax(boxes), aims, multipliers)
    widened = relaxation.narrowed(tightened) + [[[-1e-9]], [[1e-9]]]
    assert is_inside(np.stack([solution, solution]), widened).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_multipliers_can_empty_a_box_without_a_solution(sign):
    relaxation = Relaxation(equations_of(plain(2, 0)), FloatBalls)
    boxes = np.array([[[0.2, 0.4]], [[0.3, 0.6]]])
    multipliers = sign * np.eye(relaxation.rows)[None, 1:2]
    assert is_empty(relaxation.tightened(relaxation.relax(boxes), np.array([[-1]]), multipliers))


@pytest.mark.parametrize("kind", CELLS)
def test_the_equations_have_the_networks_fixed_points(kind):
    closed = networks.carry(cell(kind, 2, 1))
    equations, states = equations_of(closed), multistart(closed)
    unknowns = states[:, equations.positions]
    image, whole = tick(equations, Arrays(equations.weights, in_floats), unknowns)
    assert len(states) and np.allclose(image, unknowns) and np.allclose(whole, states)


def test_an_unbounded_input_leaves_no_trace_in_a_later_form():
    sketch = Sketch(0)
    rate = sketch.activation("rate", sketch.sum("net", sketch.previous("x", 1)), "relu")
    total = sketch.sum("total", rate, sketch.constant("b", [-1.0]), rate)
    closed = sketch.build(sketch.activation("x", total, "relu"))  # x = 1 solves it
    relaxation = Relaxation(equations_of(closed), FloatBalls)
    boxes = np.array([[[0.9, -np.inf, 0.8]], [[1.1, np.inf, 1.2]]])
    multipliers = np.eye(relaxation.rows)[None]
    aims = np.full((1, relaxation.rows), -1)
    assert not is_empty(relaxation.tightened(relaxation.relax(boxes), aims, multipliers))


def test_a_single_point_is_not_empty():
    assert not is_empty(np.zeros((2, 3)))


def test_a_box_must_lie_in_one_outer_box_on_every_axis():
    outer = np.array([[[0.0] * 5, [1.0] * 5], [[1.0] * 5, [2.0] * 5]])
    boxes = np.array([[[0.4] * 5] * 5, [[0.6] * 5] * 5])
    boxes[:, 1] += 0.5
    boxes[:, 2, 4] += 0.5
    boxes[:, 3, 4] -= 0.5
    boxes[0, 4, 4] = np.nan
    assert inside_any(boxes, outer).tolist() == [True, False, False, False, False]
