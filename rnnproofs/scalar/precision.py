"""Ball arithmetic at a precision that rises until the answer is certain."""

import math
import numbers
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from flint import arb, ctx, fmpq
from mpmath import libmp, mp, mpf

from rnnproofs.scalar.inputs import MAX_DIGITS
from rnnproofs.support import InputError

T = TypeVar("T")

_MAX_BITS = 1 << 19
_GUARD_BITS = 24


class ImpreciseError(ArithmeticError):
    """The balls are too wide to give the answer."""


def refine(compute: Callable[[], T], digits: int = 1) -> T:
    """Run `compute` at doubling precision until it stops raising ImpreciseError."""
    if not isinstance(digits, numbers.Integral) or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}.")
    bits = _bits(digits) + 48
    while bits <= _MAX_BITS:
        try:
            with ctx.workprec(bits):
                return compute()
        except ImpreciseError:
            bits *= 2
    raise InputError(
        f"This needs more than {_MAX_BITS:,} bits of working precision: use fewer digits."
    )


def ball(value: Fraction) -> arb:
    """Enclose `value` at the working precision."""
    return arb(fmpq(value.numerator, value.denominator))


def sign(value: arb) -> int:
    """Return -1, 0 or 1, or raise ImpreciseError if the ball leaves that open."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value.is_zero():
        return 0
    raise ImpreciseError


def certified(value: arb, digits: int) -> mpf:
    """Return an mpf whose relative error is below 10**-(digits + 6), or raise ImpreciseError."""
    bits = _bits(digits)
    if not value.is_finite() or value.rel_accuracy_bits() < bits:
        raise ImpreciseError
    mantissa, exponent = value.mid().man_exp()
    return mp.make_mpf(libmp.from_man_exp(int(mantissa), int(exponent), bits, "n"))


def decimal(value: mpf, digits: int) -> str:
    """Round `value` to `digits` significant digits, as a decimal string."""
    return str(libmp.to_str(value._mpf_, digits, min_fixed=-7)).replace("e+", "e")


def _bits(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + _GUARD_BITS
