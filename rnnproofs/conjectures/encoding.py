"""Terms as z3 expressions. The curve, artanh(z0) and each power that is not whole are unknowns."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import z3
from flint import fmpq

from rnnproofs import scalar
from rnnproofs.conjectures.terms import ARTANH, CURVES, VARIABLES, Term

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "sum": z3.Sum,
    "product": z3.Product,
    "negative": operator.neg,
    "inverse": lambda x: 1 / x,
    "abs": lambda x: z3.If(x < 0, -x, x),
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "and": z3.And,
    "or": z3.Or,
}


class Encoding:
    """A guarded condition in a z3 context of its own, so that no earlier question affects it.

    `formula` also says what is known of the powers. Where a power has no value, that leaves it
    free enough to exclude no point.
    """

    def __init__(self, condition: Term) -> None:
        self.context = z3.Context()
        self.unknowns = {
            name: z3.Real(name, self.context) for name in (*VARIABLES, ARTANH, "height", "s")
        }
        self.transcendental: dict[Term, z3.ArithRef] = {}
        self._encoded: dict[Term, Any] = {}
        self._premises: list[z3.BoolRef] = []
        self.formula = z3.And(self._encode(condition), *self._premises)

    def number(self, value: Fraction) -> z3.RatNumRef:
        """Encode a constant."""
        return z3.RealVal(str(fmpq(*value.as_integer_ratio())), self.context)

    def _encode(self, term: Term) -> Any:
        if term not in self._encoded:
            self._encoded[term] = self._translate(term, [self._encode(p) for p in term.parts])
        return self._encoded[term]

    def _translate(self, term: Term, parts: list[Any]) -> Any:
        if term.kind == "number":
            return self.number(term.value)
        if term.kind in CURVES:
            return scalar.CURVES[term.kind][1] * self.unknowns["height"]
        if term.kind == "power":
            return self._power(term, *parts)
        return _OPERATIONS[term.kind](*parts) if parts else self.unknowns[term.kind]

    def _power(self, term: Term, base: z3.ArithRef, exponent: z3.ArithRef) -> z3.ArithRef:
        top, bottom = term.parts[1].value.as_integer_ratio()
        if term.parts[1].is_whole:
            return z3.Product(self.number(Fraction(1)), *[base] * top)
        power = z3.FreshReal("power", self.context)
        if term.is_transcendental:
            self.transcendental[term] = power
            # Bernoulli's inequality, in both directions, and the side of 1 that the power is on.
            tangent = 1 + exponent * (base - 1)
            known = z3.And(
                z3.Implies(z3.Or(exponent <= 0, exponent >= 1), power >= tangent),
                z3.Implies(z3.And(exponent >= 0, exponent <= 1), power <= tangent),
                (power > 1) == (tangent > 1),
                (power < 1) == (tangent < 1),
            )
        else:
            known = z3.Product([power] * bottom) == z3.Product([base] * top)
        self._premises.append(z3.If(base > 0, z3.And(power > 0, known), power == 0))
        return power
