"""Numbers as users give them, read without rounding, and written back the same way."""

import numbers
from decimal import Context, Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpz

from rnnproofs.support import InputError

Number: TypeAlias = Any
"""A decimal string, a fraction ("4/3" too), an integer, a float, a Decimal or an mpf."""

MAX_DIGITS = 10_000
MAX_EXPONENT = 1_000

_LARGEST = 10**MAX_EXPONENT
_MAX_BITS = 4 * (MAX_DIGITS + 2 * MAX_EXPONENT)


def exact(number: Number, name: str) -> Fraction:
    """Return the exact value of `number`; messages call it `name`. A float is its binary value."""
    try:
        value = _fraction(number)
    except (InvalidOperation, ValueError, TypeError, AttributeError, ZeroDivisionError):
        raise InputError(
            f"{name} must be a finite real number, such as -1.3, 2e-5 or 4/3, "
            f"and {repr(number)[:60]} is not."
        ) from None
    if value is None or not _within_limits(value):
        raise InputError(
            f"{name} is out of range: use 0 or a size from 1e-{MAX_EXPONENT} to 1e{MAX_EXPONENT}, "
            f"with at most {MAX_DIGITS:,} digits."
        )
    return value


def written(value: Fraction) -> str:
    """Write `value` exactly: as a decimal if it has one, otherwise as a fraction."""
    places = value.denominator.bit_length()
    if pow(10, places, value.denominator):
        return f"{fmpz(value.numerator)}/{fmpz(value.denominator)}"
    context = Context(prec=places + value.numerator.bit_length() + 1)
    decimal = context.divide(value.numerator, value.denominator).normalize(context)
    return format(decimal, "f" if -7 < decimal.adjusted() < 16 else "e").replace("e+", "e")


def _fraction(number: Number) -> Fraction | None:
    """Convert, or return None where the exponent alone would exhaust the memory."""
    if isinstance(number, str):
        top, slash, bottom = number.replace("\N{MINUS SIGN}", "-").partition("/")
        numerator = _fraction(Decimal(top))
        if not slash or numerator is None:
            return numerator
        denominator = _fraction(Decimal(bottom))
        return None if denominator is None else numerator / denominator
    if isinstance(number, numbers.Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if isinstance(number, Decimal):
        _, digits, exponent = number.as_tuple()
        return Fraction(number) if len(digits) + abs(int(exponent)) <= _MAX_BITS else None
    if hasattr(number, "_mpf_"):
        sign, mantissa, exponent, _ = number._mpf_
        if exponent and not mantissa:
            raise ValueError("not finite")
        if abs(exponent) > _MAX_BITS:
            return None
        return Fraction(-int(mantissa) if sign else int(mantissa)) * Fraction(2) ** int(exponent)
    if abs(number) == float("inf"):
        raise ValueError("not finite")
    return Fraction(*number.as_integer_ratio())


def _within_limits(value: Fraction) -> bool:
    top, bottom = abs(value.numerator), value.denominator
    bits = max(top, bottom).bit_length()
    if bits < 3 * MAX_EXPONENT:
        return True
    return bits <= _MAX_BITS and top <= _LARGEST * bottom and bottom <= _LARGEST * top
