"""How fast an orbit of z -> tanh(theta z + b) settles. The paper does not say."""

import math
from collections.abc import Iterator

from hypothesis import assume
from hypothesis import strategies as st

from rnnproofs import scalar
from rnnproofs.claims import Claim, Method, Property

from . import SOURCE

STEPS = 20_000
TOLERANCE = 0.03  # the slow rates are only leading terms


def iterate(theta: float, b: float, z: float, steps: int = STEPS) -> float:
    """The orbit's value after this many steps."""
    for _ in range(steps):
        z = math.tanh(theta * z + b)
    return z


def geometric(theta: float, b: float, z: float) -> bool:
    end, *cycle = map(float, scalar.limit(theta, b, z, 20))
    ratio = theta * (1 - end**2)
    assume(not cycle and 0.05 < abs(ratio) < 0.95)
    for _ in range(STEPS):
        if abs(z - end) < 1e-6:
            break
        z = iterate(theta, b, z, 1)
    assume(abs(z - end) > 1e-9)  # nearer than that, rounding hides the ratio
    return math.isclose((iterate(theta, b, z, 1) - end) / (z - end), ratio, rel_tol=1e-3)


def on_a_fold(theta: float, side: int, distance: float) -> bool:
    double_root = -side * math.sqrt(1 - 1 / theta)
    z = iterate(theta, side * float(scalar.b_l(theta)), double_root - side * distance)
    expected = 1 / (STEPS * math.sqrt(theta * (theta - 1)))
    return math.isclose(abs(z - double_root), expected, rel_tol=TOLERANCE)


def square_root_law(theta: float, b: float, fixed_point: float, distance: float) -> bool:
    z = iterate(theta, b, fixed_point + distance)
    expected = math.sqrt(3 / (2 * STEPS)) / abs(theta)
    return math.isclose(abs(z - fixed_point), expected, rel_tol=TOLERANCE)


def at_the_cusp(side: int, distance: float) -> bool:
    return square_root_law(1, 0, 0, side * distance)


def on_the_flip_curve(theta: float, side: int, distance: float) -> bool:
    b = side * float(scalar.b_flip(theta))
    return square_root_law(theta, b, side * math.sqrt(1 + 1 / theta), distance)


START = {"side": st.sampled_from([-1, 1]), "distance": st.floats(0.2, 2)}


def four_laws() -> Iterator[Method]:
    anywhere = {"theta": st.floats(-3, 3), "b": st.floats(-2, 2), "z": st.floats(-1, 1)}
    yield Property("Off the curves, the distance shrinks by that ratio.", geometric, anywhere)
    yield Property("On a fold.", on_a_fold, {"theta": st.floats(1.1, 8), **START})
    yield Property("At the cusp.", at_the_cusp, START)
    yield Property("On the flip curve.", on_the_flip_curve, {"theta": st.floats(-8, -1), **START})


rates = Claim(
    "rates",
    "The distance of z(n) from its limit z* shrinks by the ratio theta (1 - z*^2) per step. Where "
    "that is 1 or -1 it is slower: about 1 / (n sqrt(theta (theta - 1))) at the double root of a "
    "fold, and sqrt(3 / (2n)) / abs(theta) at the cusp theta = 1, b = 0 and on the flip curve.",
    four_laws,
    title="The rates of convergence",
    latex=r"\frac{z_{n+1} - z_*}{z_n - z_*} \to \theta (1 - z_*^2)",
    source=SOURCE,
    place="our addition to section 3.2",
    expected="tested",
    notes=[f"The slow laws are tested in floats at n = {STEPS:,}, to within {TOLERANCE:.0%}."],
)
