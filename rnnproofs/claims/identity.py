"""Identities that SymPy reduces to zero, for one formula or for every step by induction."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from rnnproofs.claims.claim import Effort
from rnnproofs.claims.outcome import Evidence
from rnnproofs.claims.replay import exact


@dataclass(frozen=True)
class Identity:
    """`left` equals `right` wherever both are defined: expressions, or lists or matrices of them.

    A difference that SymPy cannot reduce to zero leaves the claim undecided.
    """

    summary: str
    left: Any
    right: Any

    def examine(self, effort: Effort) -> Evidence:
        """Reduce each difference to zero."""
        left, right = _entries(self.left), _entries(self.right)
        shapes = {side.shape for side in (self.left, self.right) if getattr(side, "shape", ())}
        if not left or len(left) != len(right) or len(shapes) > 1:
            raise ValueError("The two sides of an identity must have the same, nonempty shape.")
        checks = [(f"{a} = {b}", _vanishes(a - b)) for a, b in zip(left, right)]
        return _conclude(self.summary, checks, [*left, *right])


@dataclass(frozen=True)
class Induction:
    """`closed`, a formula in the integer `index`, solves a recurrence from `start` on.

    The sequence is `first` at `start`, and `step(previous, t)` at each later t.
    """

    summary: str
    closed: sympy.Expr
    index: sympy.Symbol
    first: Any
    step: Callable[[sympy.Expr, sympy.Expr], sympy.Expr]
    start: int = 0

    def examine(self, effort: Effort) -> Evidence:
        """Check the base case, and the step for a symbolic index."""
        closed, first = exact(self.closed), exact(self.first)
        # The step is checked on an index of our own, whatever the author's symbol assumes.
        t = self.start + sympy.Dummy("n", integer=True, nonnegative=True)
        base = closed.subs(self.index, self.start).doit()
        stepped = exact(self.step(closed.subs(self.index, t), t + 1))
        following = closed.subs(self.index, t + 1)
        holds = any(_vanishes(form - stepped) for form in _peelings(following))
        checks = [
            (f"Base, {self.index} = {self.start}: {base} = {first}", _vanishes(base - first)),
            (f"Step, from {self.index} = {t}: {following} = {stepped}", holds),
        ]
        return _conclude(self.summary, checks, [closed])


def _entries(side: Any) -> list[sympy.Expr]:
    many = isinstance(side, list | tuple | sympy.MatrixBase)
    return [exact(entry) for entry in (side if many else [side])]


def _conclude(summary: str, checks: list[tuple[str, bool]], sides: list[sympy.Expr]) -> Evidence:
    symbols = sorted({symbol for side in sides for symbol in side.free_symbols}, key=str)
    steps = [
        f"Assuming that {symbol} is {', '.join(assumed)}"
        for symbol in symbols
        if (assumed := _assumptions(symbol))
    ]
    steps += [line if holds else f"Left open: {line}" for line, holds in checks]
    if all(holds for _, holds in checks):
        return Evidence("proof", "proved", summary, tuple(steps))
    summary = f"SymPy could not reduce a difference to zero; try a Counterexample: {summary}"
    return Evidence("proof", "undecided", summary, tuple(steps))


def _assumptions(symbol: sympy.Symbol) -> list[str]:
    declared = getattr(symbol, "_assumptions_orig", {}).items()
    return [name if holds else f"not {name}" for name, holds in declared if name != "commutative"]


def _peelings(formula: sympy.Expr) -> Iterator[sympy.Expr]:
    """The formula itself, then with the last and with the first term taken out of each sum."""

    def without_last(term: sympy.Expr, limits: sympy.Tuple) -> sympy.Expr:
        k, low, high = limits
        return sympy.Sum(term, (k, low, high - 1)) + term.subs(k, high)

    def without_first(term: sympy.Expr, limits: sympy.Tuple) -> sympy.Expr:
        k, low, high = limits
        return term.subs(k, low) + sympy.Sum(term.subs(k, k + 1), (k, low, high - 1))

    sums = [total for total in formula.atoms(sympy.Sum) if _is_finite_sum(total)]
    if not sums:
        yield formula
        return
    for peel in (without_last, without_first):
        yield formula.xreplace({total: peel(*total.args) for total in sums})


def _is_finite_sum(total: sympy.Expr) -> bool:
    single = isinstance(total, sympy.Sum) and len(total.limits) == 1
    return single and all(bound.is_integer for bound in total.limits[0][1:])


def _vanishes(difference: sympy.Expr) -> bool:
    """Whether the difference is zero. Sums over the same range are compared term by term."""
    if difference == 0:
        return True
    parts: dict[Any, sympy.Expr] = defaultdict(int)
    for term in sympy.Add.make_args(sympy.expand(difference)):
        factor, total = term.as_independent(sympy.Sum, as_Add=False)
        if _is_finite_sum(total) and not factor.has(*total.variables):
            parts[total.limits] += factor * total.function
        else:
            parts[None] += term
    return all(map(_reduces_to_zero, parts.values()))


def _reduces_to_zero(expression: sympy.Expr) -> bool:
    if sympy.expand(expression) == 0:
        return True
    # Simplifying a false identity can take minutes. A wrong guess here only leaves it undecided.
    unknowns = sympy.ordered(expression.free_symbols | expression.atoms(AppliedUndef))
    point = {
        x: k + sympy.S.Zero if x.is_integer else sympy.Rational(k, k + 4)
        for k, x in enumerate(unknowns, 3)
    }
    if not expression.has(sympy.Derivative, sympy.Sum, sympy.Integral, sympy.Subs, sympy.Limit):
        size = abs(expression.xreplace(point).evalf(15))
        plain = all(set(_assumptions(x)) <= {"real", "integer", "positive"} for x in point)
        if plain and size.is_Float and size > 1e-9:
            return False
    return sympy.cancel(expression.rewrite(sympy.exp)) == 0 or sympy.simplify(expression) == 0
