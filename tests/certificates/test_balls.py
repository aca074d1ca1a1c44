"""Both arithmetics enclose the exact results, and the float balls enclose Arb's."""

import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rnnproofs.certificates import ArbBalls, FloatBalls, above, activate, below, slope
from rnnproofs.networks import FUNCTIONS
from tests.certificates.exact import BOTH, holds, precisely

EXTREMES = [0.0, 5e-324, 1e-308, 1e-162, 1e-17, 0.1, 1.0, 19.1, 37.0, 709.8, 745.2, 1e154, 1.7e308]
NUMBERS = (
    st.sampled_from(EXTREMES + [-value for value in EXTREMES])
    | st.floats(-40, 40)
    | st.floats(allow_nan=False, allow_infinity=False)
)
BALLS = st.tuples(NUMBERS, st.just(0.0) | NUMBERS.map(abs))
OPERATORS = [operator.add, operator.sub, operator.mul]
pytestmark = pytest.mark.filterwarnings("error")


def ball(balls, mid, radius):
    return balls.around(mid, radius) if np.any(radius) else balls.exact(mid)


def ends(mid, radius):
    return [Fraction(mid) + side * Fraction(radius) for side in (-1, 1)]


def floats_enclose_arb(result):
    fast, careful = result(FloatBalls), result(ArbBalls)
    return np.all(fast.lower <= careful.lower) and np.all(careful.upper <= fast.upper)


@given(NUMBERS)
def test_above_and_below_pass_the_next_floats(value):
    assert below(value) <= np.nextafter(value, -np.inf)
    assert above(value) >= np.nextafter(value, np.inf)


@settings(max_examples=120)
@given(BALLS, BALLS, st.sampled_from(OPERATORS))
def test_arithmetic_holds_every_corner(left, right, operation):
    def result(balls):
        return operation(ball(balls, *left), ball(balls, *right))

    corners = [operation(a, b) for a in ends(*left) for b in ends(*right)]
    assert all(holds(result(balls), corner) for balls in BOTH for corner in corners)
    assert floats_enclose_arb(result)


@settings(max_examples=150)
@given(st.lists(st.tuples(BALLS, BALLS), min_size=1, max_size=5))
@example([((1.0, 0.0), (1.0, 0.0)), ((1e-17, 0.0), (1.0, 0.0)), ((-1.0, 0.0), (1.0, 0.0))])
@example([((1.0, 0.0), (1.0, 1e-99)), ((1e-17, 0.0), (1.0, 0.0)), ((-1.0, 0.0), (1.0, 0.0))])
def test_a_matrix_product_holds_its_extremes(pairs):
    lefts, rights = np.transpose(pairs, (1, 2, 0))
    terms = [[a * b for a in ends(*left) for b in ends(*right)] for left, right in pairs]
    for balls in BOTH:
        product = ball(balls, *lefts) @ ball(balls, *rights)
        assert holds(product, sum(map(min, terms))) and holds(product, sum(map(max, terms)))


@pytest.mark.parametrize("shapes", [[(3,), (3, 2)], [(4, 2, 3), (3,)], [(4, 2, 3), (4, 3, 5)]])
def test_products_of_arrays_enclose_arbs(shapes):
    left, right = map(np.random.default_rng(0).standard_normal, shapes)
    assert np.allclose((ArbBalls.exact(left) @ right).mid, left @ right)
    assert floats_enclose_arb(lambda balls: balls.around(left, 1e-9) @ balls.around(right, 1e-3))


@settings(max_examples=200)
@given(NUMBERS, st.sampled_from(["tanh", "logistic", "exp"]))
def test_functions_at_points_enclose_arbs(point, function):
    assert floats_enclose_arb(lambda balls: balls.at(function, np.array([point])))


@settings(max_examples=120)
@given(
    st.floats(-8, 8) | st.floats(-800, 800),
    st.sampled_from([1e-12, 0.1, 4, 1e3]),
    st.sampled_from([*FUNCTIONS, "gain"]),
)
@example(0.0, 0.1, "relu")
@example(1.0, 0.1, "clip")
def test_activations_hold_their_values_and_slopes(mid, radius, function):
    with mpmath.workprec(2600):
        points = [mpmath.mpf(mid) + mpmath.mpf(radius) * k / 2 for k in range(-2, 3)]
        values = [precisely(function, point) for point in points]
        for balls in BOTH:
            inputs = balls.around(mid, radius)
            assert all(holds(activate(function, inputs), value) for value in values)
            assert all(holds(slope(function, inputs), s) for s in np.diff(values) / np.diff(points))


@pytest.mark.parametrize("balls", BOTH)
@pytest.mark.parametrize("lost", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_stands_for_any_real(balls, lost):
    for anything in (balls.exact([lost]), balls.around([0], lost), balls.between([lost], [1])):
        for result in (anything, anything + 1, anything * 2, anything @ np.ones((1, 1))):
            assert (result.lower, result.upper) == (-np.inf, np.inf)
        assert holds(activate("tanh", anything), -1) and holds(activate("tanh", anything), 1)
        assert holds(slope("relu", anything), 0) and holds(slope("tanh", anything), 1)


@pytest.mark.parametrize("balls", BOTH)
@given(st.lists(NUMBERS, min_size=2, max_size=2).map(sorted))
def test_between_holds_both_ends(balls, pair):
    assert all(holds(balls.between(*pair), end) for end in pair)


@pytest.mark.parametrize("balls", BOTH)
def test_a_fraction_is_enclosed_not_rounded(balls):
    error = Fraction(1, 5) - Fraction(0.2)
    assert holds(balls.rational(Fraction(1, 5)) - 0.2, error)


@pytest.mark.parametrize("balls", BOTH)
def test_rounding_is_still_covered_after_cancellation_or_underflow(balls):
    assert holds(balls.exact(1.0) + 1e-17 - 1, Fraction(1e-17))
    assert holds(balls.exact(1e-200) * 1e-200 * 1e300, Fraction(1e-200) ** 2 * Fraction(1e300))
    assert holds(balls.between(1, 1 + 2**-52) - 1, 2**-52)
    radii = sum([balls.around(0, 2.0**-53)] * 1000, balls.around(0, 1) * 1)
    assert holds(radii, 1 + Fraction(1000, 2**53))


@given(st.floats(-5, 5), st.sampled_from(["tanh", "logistic", "exp"]))
def test_this_platforms_functions_are_as_accurate_as_assumed(point, function):
    nearest = FloatBalls.at(function, np.array([point])).mid
    assert floats_enclose_arb(lambda balls: balls.at(function, np.array([point])) - nearest)


def test_float_radii_grow_faster_than_arbs():
    assert floats_enclose_arb(lambda balls: balls.around(0, 0.1))
    assert floats_enclose_arb(lambda balls: sum([balls.around(0, 0.1)] * 500, balls.exact(0)))


def test_the_bounds_of_narrow_float_balls_are_never_tighter_than_arbs():
    centres = np.random.default_rng(0).uniform(-1, 1, 20_000)
    assert floats_enclose_arb(lambda balls: balls.between(centres - 7e-15, centres + 7e-15))
