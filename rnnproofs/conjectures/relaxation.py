"""A condition on one cell, as a question about polynomials that z3 can decide.

The curve, artanh(z0) and transcendental powers are unknowns between proved bounds. Every real point
of the cell meets those bounds, so "no solution" is a proof, while a solution is only a suggestion.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import Any, Literal

import z3
from flint import arb, fmpq

from rnnproofs import scalar
from rnnproofs.conjectures import facts
from rnnproofs.conjectures.balls import fraction, outline, span_over
from rnnproofs.conjectures.budget import Budget
from rnnproofs.conjectures.cells import Cell, Interval
from rnnproofs.conjectures.encoding import Encoding
from rnnproofs.conjectures.terms import ARTANH, CURVES, ON_ROOT, VARIABLES, Term, length, variables

_MAX_DIGITS = 2_500
# Each solver manages some questions that stall the other. The numbers are shares of the budget.
_ATTEMPTS = (("qfnra-nlsat", 0.01), ("smt", 0.03), ("qfnra-nlsat", 0.08))


@dataclass(frozen=True)
class Suggestion:
    """A variable's value in a solution. If irrational, it is a root of `polynomial` (ascending)."""

    interval: Interval
    polynomial: tuple[Fraction, ...] = ()


Solution = dict[str, Suggestion]
Answer = Solution | Literal["empty", "unknown"]


class Relaxation:
    """One guarded condition, ready to be asked about any cell.

    `digits` is enough to tell apart the points that its numbers can. `approximated` names the
    variables on whose intervals the bounds depend. If `is_exact`, a solution is a real point.
    """

    def __init__(self, condition: Term, budget: Budget) -> None:
        self.condition, self.budget = condition, budget
        sizes = (length(term.value) for term in set(condition.walk()) if term.kind == "number")
        self.digits = min(20 + sum(sizes), _MAX_DIGITS)
        self.has_curve = not condition.kinds().isdisjoint(CURVES)
        self.is_on_root = ON_ROOT in condition.walk()
        self._has_artanh = ARTANH in condition.kinds()
        self._encoding = Encoding(condition)
        self._curve, self._artanh = cache(self._curve_bounds), cache(self._artanh_bounds)
        opaque = [t for t in condition.walk() if t.is_transcendental or t.kind in (*CURVES, ARTANH)]
        self.is_exact = not opaque
        self.approximated = set().union(*map(variables, opaque))

    def ask(self, cell: Cell, sharp: bool = False) -> Answer:
        """Look for a solution in `cell`. `sharp` adds bounds on the curve that are not linear."""
        constraints = z3.And(self._encoding.formula, *self._bounds(cell, sharp))
        for tactic, share in _ATTEMPTS[2:] if sharp else _ATTEMPTS:
            solver = z3.Tactic(tactic, self._encoding.context).solver()
            solver.set(timeout=self.budget.milliseconds(share), ctrl_c=False)
            solver.add(constraints)
            if (verdict := solver.check()) == z3.unsat:
                return "empty"
            if verdict == z3.sat:
                model = solver.model()
                return {name: self._suggestion(model, name, cell[name]) for name in VARIABLES}
        return "unknown"

    def _suggestion(self, model: z3.ModelRef, name: str, interval: Interval) -> Suggestion:
        value = model.eval(self._encoding.unknowns[name], model_completion=True)
        if z3.is_rational_value(value):
            return Suggestion(Interval(*[_read(value)] * 2))
        places = self.digits + interval.length + 20
        near, error = _read(value.approx(places)), Fraction(1, 10**places)
        return Suggestion(Interval(near - error, near + error), tuple(map(_read, value.poly())))

    def _bounds(self, cell: Cell, sharp: bool) -> Iterator[z3.BoolRef]:
        unknowns = self._encoding.unknowns
        for name in VARIABLES:
            yield from self._within(unknowns[name], cell[name])
        if self.has_curve:
            yield self._curve(cell.theta, sharp)
        if self._has_artanh:
            yield self._artanh(cell.z0)
        for term, power in self._encoding.transcendental.items():
            digits = max(self._precision(cell[name]) for name in VARIABLES)
            yield from self._within(power, scalar.refine(partial(span_over, term, cell), digits))

    def _curve_bounds(self, interval: Interval, sharp: bool) -> z3.BoolRef:
        theta, height, s = (self._encoding.unknowns[name] for name in ("theta", "height", "s"))
        cusps = z3.Implies(z3.Or(theta == 1, theta == -1), height == 0)
        if not (side := interval.side(1)):
            return cusps
        a, span = side * theta, interval if side > 0 else interval.mirrored()
        bounds = facts.linear_bounds(side, a, height)
        if sharp:
            bounds += [s > 0, a * s * s == a - 1, *facts.sharp_bounds(side, a, s, height)]
        lines = self._lines(a, height, span, partial(_curve, side))
        return z3.And(cusps, z3.Implies(a > 1, z3.And(bounds)), *lines)

    def _artanh_bounds(self, interval: Interval) -> z3.BoolRef:
        bounds = []
        # artanh is odd, and its slope is monotone on either side of 0.
        for side, whole in ((1, interval), (-1, interval.mirrored())):
            lower = max(whole.lower or Fraction(0), Fraction(0))
            upper = Fraction(1) if whole.upper is None else min(whole.upper, Fraction(1))
            z, w = (side * self._encoding.unknowns[name] for name in ("z0", ARTANH))
            if lower <= upper:
                lines = self._lines(z, w, Interval(lower, upper), _artanh)
                bounds += [z3.Implies(z3.And(z >= 0, z < 1), line) for line in lines]
        return z3.And(*bounds, self._encoding.context)

    def _lines(
        self,
        x: z3.ArithRef,
        y: z3.ArithRef,
        span: Interval,
        function: Callable[[Any], tuple[arb, arb]],
    ) -> Iterator[z3.BoolRef]:
        """Bound y = f(x) by lines through both ends, given f and its slope, monotone and >= 0."""
        ends, number = (span.lower, span.upper), self._encoding.number
        (first, one), (last, other) = scalar.refine(
            lambda: [tuple(map(outline, function(end))) for end in ends], self._precision(span)
        )
        # A slope that has no enclosure is the infinite one.
        least = min(one.ends + other.ends, default=Fraction(0))
        most = max(one.ends + other.ends) if one.ends and other.ends else None
        for end, value, below, above in zip(ends, (first, last), (least, most), (most, least)):
            if end is None or len(value.ends) < 2:
                continue
            offset = x - number(end)
            if below is not None:
                yield y >= number(value.ends[0]) + number(below) * offset
            if above is not None:
                yield y <= number(value.ends[1]) + number(above) * offset

    def _precision(self, span: Interval) -> int:
        digits = span.length + (self.digits + 20 if span.is_point else span.length)
        return min(digits, scalar.MAX_DIGITS)

    def _within(self, unknown: z3.ArithRef, interval: Interval) -> Iterator[z3.BoolRef]:
        if interval.is_point:
            yield unknown == self._encoding.number(interval.ends[0])
            return
        if interval.lower is not None:
            yield unknown >= self._encoding.number(interval.lower)
        if interval.upper is not None:
            yield unknown <= self._encoding.number(interval.upper)


def _curve(side: int, a: Fraction | None) -> tuple[arb, arb]:
    if a is None:
        return arb.nan(), facts.slope(side, arb(1))
    return scalar.boundary(side * a), facts.slope(side, scalar.ball(1 - 1 / a).sqrt())


def _artanh(z: Fraction) -> tuple[arb, arb]:
    return scalar.ball(z).atanh(), facts.artanh_slope(scalar.ball(z))


def _read(value: z3.RatNumRef) -> Fraction:
    return fraction(fmpq(value.as_string()))
