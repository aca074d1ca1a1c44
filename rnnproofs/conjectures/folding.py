"""Building terms with their constant parts worked out, within the limits on size."""

import math
from fractions import Fraction

from flint import fmpz

from rnnproofs import scalar
from rnnproofs.conjectures.terms import MAX_POWER, Term, length, number
from rnnproofs.support import InputError

_RANGE = f"keep numbers at 0 or from 1e-{scalar.MAX_EXPONENT} to 1e{scalar.MAX_EXPONENT} in size."


def constant(value: str | Fraction) -> Term:
    """Make a number, or raise InputError if it is out of range."""
    try:
        return number(scalar.exact(value, "A number"))
    except InputError:
        raise InputError(f"this is out of range: {_RANGE}") from None


def applied(kind: str, *parts: Term) -> Term:
    """Apply an operation to numbers, or raise InputError if it can never have a value."""
    if kind == "power":
        return _raised(*parts)
    if kind in ("sum", "product"):
        return _combined(kind, parts)
    (part,) = parts
    if part.kind != "number":
        return part.parts[0] if kind == part.kind == "negative" else Term(kind, parts)
    if kind != "inverse":
        return number(abs(part.value) if kind == "abs" else -part.value)
    if not part.value:
        raise InputError("this divides by zero. Change the divisor.")
    return number(1 / part.value)


def _combined(kind: str, parts: tuple[Term, ...]) -> Term:
    # 0 * x keeps its x, which may have no value.
    total = neutral = Fraction(kind == "product")
    for part in parts:
        if part.kind == "number":
            total = constant(total + part.value if kind == "sum" else total * part.value).value
    rest = [part for part in parts if part.kind != "number"]
    if total != neutral or not rest:
        rest.insert(len(rest) if kind == "sum" else 0, number(total))
    return Term(kind, tuple(rest)) if rest[1:] else rest[0]


def _raised(base: Term, exponent: Term) -> Term:
    if base.kind == "number" and base.value < 0 and not exponent.is_whole:
        raise InputError("a negative number has no such power. Use a whole-number exponent.")
    if exponent.kind == "number" and exponent.value < 0:
        return applied("inverse", _raised(base, number(-exponent.value)))
    if base.kind == exponent.kind == "number":
        if length(base.value) * exponent.value > scalar.MAX_DIGITS:
            raise InputError(f"this exponent is too large: {_RANGE}")
        if (root := _exact_root(base.value, exponent.value.denominator)) is not None:
            return constant(root**exponent.value.numerator)
    power = Term("power", (base, exponent))
    if _degree(power) > MAX_POWER:
        raise InputError(
            f"this exponent is too large: keep it, and the product of nested ones, "
            f"within {MAX_POWER}."
        )
    return power


def _exact_root(value: Fraction, order: int) -> Fraction | None:
    if order > MAX_POWER:
        return None
    root = Fraction(*(int(fmpz(abs(n)).root(order)) for n in value.as_integer_ratio()))
    return value if order == 1 else root if root**order == value else None


def _degree(term: Term) -> int:
    """Multiply up the constant exponents that are nested in one another."""
    inner = max(map(_degree, term.parts), default=1)
    return inner * max(1, math.ceil(term.parts[1].value)) if term.kind == "power" else inner
