"""Terms in ball arithmetic, which stays exact for as long as the values are rational."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from rnnproofs import scalar
from rnnproofs.conjectures.cells import Cell, Interval
from rnnproofs.conjectures.terms import ARTANH, CURVES, Term

Value = Any
"""An exact fmpq, or an arb. An arb that is not finite says nothing."""

_MAX_BITS = 8_000
_LARGEST = arb((1, _MAX_BITS))


def enclose(term: Term, variable: Callable[[str], Value]) -> Value:
    """Evaluate `term` where it is defined, given the values of theta, b and z0."""
    parts = [enclose(part, variable) for part in term.parts]
    match term.kind:
        case "number":
            return fmpq(*term.value.as_integer_ratio())
        case "sum":
            return sum(parts)
        case "product":
            return math.prod(parts)
        case "negative":
            return -parts[0]
        case "abs":
            return abs(parts[0])
        case "inverse":
            return arb.nan() if parts[0] == 0 else 1 / parts[0]
        case "power" if term.parts[1].is_whole:
            return parts[0] ** int(term.parts[1].value)
        case "power" if parts[0] > 0:
            return arb(parts[0]) ** arb(parts[1])
        case "power":
            return fmpq(0) if parts[0] == 0 and parts[1] > 0 else arb.nan()
        case name if name in CURVES:
            return scalar.CURVES[name][1] * _height(name, variable("theta"))
        case name if name == ARTANH:
            return arb(variable("z0")).atanh()
    return variable(term.kind)


def span_over(term: Term, cell: Cell) -> Interval:
    """Bound `term` on a cell. There are bounds only if it has a value throughout."""

    def hull(name: str) -> arb:
        ends = [scalar.ball(end) for end in cell[name].ends]
        return ends[0].union(ends[1]) if len(ends) == 2 else arb.nan()

    return outline(enclose(term, hull))


def outline(value: Value) -> Interval:
    """Give rational bounds on `value`, leaving out any that is too large to write down."""
    if isinstance(value, fmpq):
        return Interval(fraction(value), fraction(value))
    if not abs(value) < _LARGEST:
        return Interval(Fraction(2**_MAX_BITS) if value > _LARGEST else None, None)
    if not value.is_zero() and abs(value) < 1 / _LARGEST:
        value = arb(0, 1 / _LARGEST)
    return Interval(fraction(value.lower().fmpq()), fraction(value.upper().fmpq()))


def fraction(value: fmpq) -> Fraction:
    """Convert an exact value."""
    return Fraction(int(value.p), int(value.q))


def _height(curve: str, theta: Value) -> Value:
    # Both curves are monotone, so their values at the ends enclose the rest.
    side, ends = scalar.CURVES[curve][0], outline(theta).ends
    if len(ends) < 2:
        return arb.nan()
    first, second = (scalar.boundary(side * max(side * end, Fraction(1))) for end in ends)
    return fmpq(0) if first.is_zero() and second.is_zero() else first.union(second)
