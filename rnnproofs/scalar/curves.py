"""The fold curves b_l and b_r, and the period-doubling curve b_flip."""

from fractions import Fraction

from flint import arb
from mpmath import mpf

from rnnproofs.scalar.inputs import Number, exact, written
from rnnproofs.scalar.precision import ball, certified, refine
from rnnproofs.support import InputError

CURVES = {"b_l": (1, 1), "b_r": (1, -1), "b_flip": (-1, 1), "-b_flip": (-1, -1)}
"""For each curve, the sign of theta where it exists, and its own sign."""


def turning_input(theta: Fraction) -> arb:
    """Enclose arcosh(sqrt(|theta|)), the input of tanh at which the map's slope has size 1."""
    return ball(abs(theta) - 1).sqrt().asinh()


def boundary(theta: Fraction) -> arb:
    """Enclose b_l if theta >= 1 and b_flip if theta <= -1: the |b| at which behaviour changes."""
    size = abs(theta)
    reach = ball(size * (size - 1)).sqrt()
    return reach - turning_input(theta) if theta > 0 else reach + turning_input(theta)


def exists(curve: str, theta: Fraction) -> bool:
    """Say whether the named curve is defined at `theta`."""
    return CURVES[curve][0] * theta >= 1


def require_curve(curve: str, theta: Fraction, subject: str = "") -> None:
    """Raise InputError, about `subject` or else the curve, unless it is defined at `theta`."""
    if not exists(curve, theta):
        domain = "theta >= 1" if CURVES[curve][0] > 0 else "theta <= -1"
        raise InputError(
            f"{subject or curve} exists only for {domain}, and theta is {written(theta)[:60]}."
        )


def b_l(theta: Number, digits: int = 50) -> mpf:
    """Return the upper fold curve, theta s - arcosh(sqrt(theta)) with s = sqrt(1 - 1/theta)."""
    return height("b_l", theta, digits)


def b_r(theta: Number, digits: int = 50) -> mpf:
    """Return the lower fold curve, -b_l. Both exist for theta >= 1."""
    return height("b_r", theta, digits)


def b_flip(theta: Number, digits: int = 50) -> mpf:
    """Return the period-doubling curve, a s + arcosh(sqrt(a)) with a = -theta >= 1."""
    return height("b_flip", theta, digits)


def height(curve: str, theta: Number, digits: int = 50) -> mpf:
    """Return the value of the curve with this name."""
    value = exact(theta, "theta")
    require_curve(curve, value)
    return refine(lambda: certified(CURVES[curve][1] * boundary(value), digits), digits)
