import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from rnnproofs import InputError
from rnnproofs.symbolic import (
    tanh_coefficient,
    tanh_coefficients,
    tanh_radius,
    tanh_remainder,
    tanh_series,
)

x = sympy.Symbol("x")


@pytest.mark.parametrize("order", [0, 1, 2, 7, 10])
def test_series_runs_through_the_order(order):
    assert tanh_series(x, order) == sympy.tanh(x).series(x, 0, order + 1).removeO()


def test_the_two_derivations_agree():
    assert tanh_coefficients(60) == [tanh_coefficient(power) for power in range(61)]


def test_radius_matches_the_ratio_of_coefficients():
    assert tanh_radius() == sympy.pi / 2
    ratio = abs(tanh_coefficient(41) / tanh_coefficient(43))
    assert float(sympy.sqrt(ratio)) == pytest.approx(float(tanh_radius()))


@given(st.fractions(-6, 6, max_denominator=50), st.integers(0, 15))
def test_remainder_bounds_the_error_also_outside_the_radius(value, order):
    point = sympy.Rational(value)
    with mpmath.workdps(80):
        error = abs(mpmath.tanh(mpmath.mpf(point)) - mpmath.mpf(tanh_series(point, order)))
        assert error <= mpmath.mpf(tanh_remainder(point, order))


@pytest.mark.parametrize("order", range(6))
def test_remainder_is_sharp_near_zero(order):
    point = sympy.Rational(1, 100)
    error = abs(sympy.tanh(point) - tanh_series(point, order)).evalf(30)
    assert error > 0.999 * tanh_remainder(point, order)


def test_negative_order_is_refused():
    with pytest.raises(InputError, match="negative"):
        tanh_series(x, -1)
