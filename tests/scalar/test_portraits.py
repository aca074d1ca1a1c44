import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp, mpf

from rnnproofs import InputError, scalar
from tests.scalar.oracle import agree, bisect, curve, roots

NEAR_ONE = "1.000000000000000000001"
decimals = st.decimals(-6, 6, places=3).map(str)


@pytest.fixture(autouse=True)
def high_precision():
    with mp.workdps(130):
        yield


def test_the_curves_have_their_known_values():
    assert scalar.decimal(scalar.b_l("1.3"), 23) == "0.10101584233824561505149"
    assert scalar.decimal(scalar.b_flip(-2), 19) == "2.295587149392638074"
    assert scalar.b_r("1.3") == -scalar.b_l("1.3")
    assert scalar.b_l(1) == scalar.b_r(1) == scalar.b_flip(-1) == 0


@pytest.mark.parametrize("size", [NEAR_ONE, "1.3", "2", "1e12"])
def test_the_curves_are_those_that_sympy_derives(size):
    import sympy

    from rnnproofs import symbolic
    from rnnproofs.symbolic.notation import theta

    derived = [*symbolic.fold_curves(), symbolic.flip_curve()]
    for function, formula, side in zip(
        (scalar.b_l, scalar.b_r, scalar.b_flip), derived, (1, 1, -1), strict=True
    ):
        value = formula.b.subs(theta, side * sympy.Rational(size)).evalf(70, maxn=300)
        assert agree([function(side * Fraction(size), 60)], [mpf(value)], 60)


def test_global_precisions_are_neither_used_nor_changed():
    before = flint.ctx.prec
    with mp.workdps(5):
        found = [scalar.b_l("1.3"), *scalar.fixed_points("1.3", "0.101")]
        assert (mp.dps, flint.ctx.prec) == (5, before)
    assert agree(found, [curve(mpf("1.3")), *roots(mpf("1.3"), mpf("0.101"))], 50)


def test_inputs_are_exact_whatever_their_type():
    same = ["1.5", " 3/2 ", Fraction(3, 2), 1.5, np.float32(1.5), Decimal("1.5"), mpf("1.5")]
    assert len({scalar.b_l(theta) for theta in same}) == 1
    assert scalar.b_l(1.3) == scalar.b_l(Fraction(1.3)) != scalar.b_l("1.3")
    assert scalar.fixed_points(mpf(-2), mpf(-1)) == scalar.fixed_points(-2, np.int64(-1))


@given(
    st.fractions() | st.decimals(-(10**30), 10**30).map(Fraction) | st.floats(-9, 9).map(Fraction)
)
def test_a_written_number_reads_back_exactly(value):
    assert scalar.exact(scalar.written(value), "x") == value


@pytest.mark.parametrize(
    "theta",
    ["", "abc", "1,3", "nan", "inf", "1/0", None, 2j, float("nan"), float("inf"), mpf("inf")],
)
def test_what_is_no_number_is_refused(theta):
    with pytest.raises(InputError, match="theta must be a finite real number"):
        scalar.fixed_points(theta, 0)


@pytest.mark.parametrize("b", ["1e1001", "1e-1001", "1e999999999", mpf(2) ** 10**9, "7" * 10**5])
def test_numbers_past_the_limits_are_refused(b):
    with pytest.raises(InputError, match="b is out of range"):
        scalar.fixed_points(2, b)


@pytest.mark.parametrize("digits", [0, -1, 10_001, 2.5, "50"])
def test_digits_past_the_limits_are_refused(digits):
    with pytest.raises(InputError, match="digits must be"):
        scalar.b_l(2, digits)


def test_a_curve_is_refused_where_it_does_not_exist():
    for call in (scalar.b_l, scalar.b_flip, lambda theta: scalar.portrait(theta, "b_r")):
        with pytest.raises(InputError, match="exists only for"):
            call("0.5")


@given(decimals, decimals.filter(lambda b: float(b) != 0))
def test_roots_multipliers_and_stability_agree_with_bisection(theta, b):
    found = scalar.portrait(theta, b).fixed_points
    expected = roots(mpf(theta), mpf(b))
    multipliers = [mpf(theta) * (1 - z * z) for z in expected]
    assert agree([point.z for point in found], expected, 50)
    assert agree([point.multiplier for point in found], multipliers, 50)
    assert [p.stability == "attracting" for p in found] == [abs(m) < 1 for m in multipliers]


@pytest.mark.parametrize("theta", [NEAR_ONE, "1.3", "1e12"])
@pytest.mark.parametrize("lean", [1, -1])
def test_either_side_of_a_fold_and_on_it(theta, lean):
    height = curve(mpf(theta))
    gap = min(height, 1) * mpf("1e-30")
    for b, count in ((height - gap, 3), (height + gap, 1)):
        found = scalar.fixed_points(theta, lean * b)
        assert len(found) == count
        assert agree(found, roots(mpf(theta), lean * b), 50)
    simple, double = scalar.portrait(theta, "b_r" if lean > 0 else "b_l").fixed_points[::lean]
    assert agree([double.z], [lean * mpmath.sqrt(1 - 1 / mpf(theta))], 50)
    assert (double.multiplier, double.stability, simple.stability) == (
        1,
        "semistable",
        "attracting",
    )


@pytest.mark.parametrize("theta", ["-" + NEAR_ONE, "-2", "-1e12"])
@pytest.mark.parametrize("lean", [1, -1])
def test_either_side_of_the_flip_and_on_it(theta, lean):
    gain, height = mpf(theta), curve(mpf(theta))
    assert scalar.two_cycle(theta, lean * (height + mpf("1e-30"))) is None
    (point,) = scalar.portrait(theta, "b_flip" if lean > 0 else "-b_flip").fixed_points
    assert (point.multiplier, point.stability, point.rate.kind) == (-1, "attracting", "square-root")
    b = lean * (height - mpf("1e-30"))

    def f(z):
        return mpmath.tanh(gain * z + b)

    upper = bisect(lambda z: f(f(z)) - z, roots(gain, b)[0] + mpf("1e-40"), mpf(1))
    assert agree(scalar.two_cycle(theta, b), [f(upper), upper], 50)


@pytest.mark.parametrize(
    ("theta", "b", "theorem", "solutions"),
    [
        (2, 1, "theorem-5", 1),
        (2, "b_l", "theorem-6", 2),
        (2, 0, "theorem-7", 3),
        (2, "b_r", "theorem-8", 2),
        (2, -1, "theorem-9", 1),
        (1, "b_l", "theorem-10", 1),
        (0, 0, "theorem-10", 1),
        ("-0.5", 3, "theorem-11", 1),
        (-1, 0, "theorem-12/sharp", 1),
    ],
)
def test_the_theorem_that_applies(theta, b, theorem, solutions):
    found = scalar.portrait(theta, b)
    assert (found.theorem, len(found.fixed_points), found.cycle) == (theorem, solutions, None)


def test_saturated_values_keep_their_relative_accuracy():
    tail = 2 * mpf(10) ** 12 * mpmath.exp(-2 * mpf(10) ** 12)
    assert agree([scalar.portrait("1e12", 0).fixed_points[2].multiplier], [2 * tail], 50)
    assert agree(scalar.two_cycle("-1e12", "-1e12"), [-1, -tail], 50)
    assert agree(scalar.fixed_points("0.5", "1e-1000"), [mpf("2e-1000")], 50)
    assert 0 < scalar.two_cycle("-1e1000", "1e1000")[0] < mpf("1e-1000")


def test_thousands_of_digits():
    with mp.workdps(5100):
        for z in scalar.fixed_points("1.3", "0.101", 5000):
            assert agree([mpmath.tanh(mpf("1.3") * z + mpf("0.101"))], [z], 5000)


def test_starts_on_and_beside_a_repelling_root():
    lower, middle, upper = scalar.fixed_points(2, "0.1")
    precise, nudge = scalar.fixed_points(2, "0.1", 100)[1], mpf("1e-40")
    limits = [
        scalar.limit(2, "0.1", z0) for z0 in (precise - nudge, "fixed-point", precise + nudge)
    ]
    assert limits == [(lower,), (middle,), (upper,)]
    assert scalar.limit(2, 0, 0) == scalar.limit(-2, 0, 0) == (0,)
    assert scalar.limit(-2, 0, "1e-40") == scalar.two_cycle(-2, 0)


def test_a_rational_start_can_be_on_a_double_root():
    found = scalar.portrait("1.5625", "b_r")
    simple, double = found.fixed_points
    assert found.orbit("0.6").limit == found.orbit(9).limit == (double.z,)
    assert found.orbit("0.5" + "9" * 80).limit == (simple.z,)
    assert double.basin == scalar.Basin(double.z, mp.inf, includes_lower=True)
    assert simple.basin == scalar.Basin(mp.ninf, double.z)


def test_critical_points_have_slope_one():
    for z in scalar.critical_points("1.3", "0.2"):
        assert agree([mpf("1.3") * mpmath.sech(mpf("1.3") * z + mpf("0.2")) ** 2], [1], 50)


@pytest.mark.parametrize(
    ("theta", "b", "z0"), [(2, "b_l", -1), (1, 0, 1), (-2, "b_flip", 0), ("0.9999", 0, "0.0001")]
)
def test_the_rate_predicts_a_long_orbit(theta, b, z0):
    found = scalar.portrait(theta, b)
    orbit, bias, z, steps = found.orbit(z0), float(found.unit.bias), float(z0), 20_000
    for _ in range(steps):
        z = np.tanh(float(theta) * z + bias)
    constant = float(orbit.rate.constant)
    expected = {"harmonic": constant / steps, "square-root": constant / steps**0.5}.get(
        orbit.rate.kind
    ) or float(z0) * constant**steps
    assert abs(z - float(orbit.limit[0])) == pytest.approx(expected, rel=0.02)


def last_excursion(theta, b, z0, tolerance, steps):
    phases = [float(z) for z in scalar.portrait(theta, b).orbit(z0).phases]
    theta, b, z, last = float(theta), float(b), float(z0), -1
    for step in range(steps):
        last = step if abs(z - phases[step % len(phases)]) > tolerance else last
        z = np.tanh(theta * z + b)
    return last


@given(decimals, decimals, decimals)
def test_the_settling_step_is_the_least_one(theta, b, z0):
    step = scalar.settling_step(theta, b, z0, "0.00123456")
    if step < 10_000:
        assert step == last_excursion(theta, b, z0, 0.00123456, step + 100) + 1


@pytest.mark.parametrize(("theta", "b"), [(1, 0), (-1, 0), ("0.9999", 0), ("1.3", "0.10101585")])
def test_a_slow_orbit_gets_a_safe_and_close_settling_step(theta, b):
    step = scalar.settling_step(theta, b, -1, "0.005")
    least = last_excursion(theta, b, -1, 0.005, step + 1000) + 1
    assert 10_000 < least <= step <= 1.01 * least


def test_sympy_and_numpy_stay_unloaded():
    code = "import sys, rnnproofs.scalar; sys.exit(len({'sympy', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
