"""Identities that SymPy reduces to zero, for one formula or for every step by induction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from rnnproofs.claims.claim import Effort
from rnnproofs.claims.outcome import Evidence
from rnnproofs.claims.replay import exact
from rnnproofs.claims.zero import is_finite_sum, vanishes
from rnnproofs.support import InputError

# Functions with a value at every real number.
TOTAL = (
    AppliedUndef,
    sympy.Abs,
    sympy.exp,
    sympy.sin,
    sympy.cos,
    sympy.sinh,
    sympy.cosh,
    sympy.tanh,
)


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
        checks = [(f"{a} = {b}", vanishes(a - b)) for a, b in zip(left, right)]
        return _conclude(self.summary, checks, [*left, *right])


@dataclass(frozen=True)
class Induction:
    """`closed`, a formula in the integer `index`, solves a recurrence from `start` on.

    The sequence is `first` at `start`, and `step(previous, t)` at each later t. `step` is a
    sympy.Lambda, because a Python function could branch on t where no symbol would follow it.
    """

    summary: str
    closed: sympy.Expr
    index: sympy.Symbol
    first: Any
    step: sympy.Lambda
    start: int = 0

    def examine(self, effort: Effort) -> Evidence:
        """Check the base case, and the step for a symbolic index."""
        if not isinstance(self.step, sympy.Lambda):
            raise InputError("Write the step of an induction as sympy.Lambda((previous, t), ...).")
        closed, first = exact(self.closed), exact(self.first)
        # The step is checked on an index of our own, whatever the author's symbol assumes.
        n = sympy.Dummy("n", integer=True, nonnegative=True)
        t = self.start + n
        base = closed.subs(self.index, self.start).doit()
        current, following = closed.subs(self.index, t), closed.subs(self.index, t + 1)
        stepped = exact(self.step(current, t + 1))
        holds = any(vanishes(form - stepped) for form in _peelings(following))
        total = _is_total(current, n) and _is_total(stepped, n)
        checks = [
            ("The formula and the step have no pole at any index", total),
            (f"Base, {self.index} = {self.start}: {base} = {first}", vanishes(base - first)),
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
    summary = f"SymPy could not show every step; try a Counterexample: {summary}"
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

    sums = [total for total in formula.atoms(sympy.Sum) if is_finite_sum(total)]
    if not sums:
        yield formula
        return
    for peel in (without_last, without_first):
        yield formula.xreplace({total: peel(*total.args) for total in sums})


def _is_total(formula: sympy.Expr, index: sympy.Symbol) -> bool:
    """Whether no value of the index, nor of a sum's index, can meet a pole."""
    moving = {index}.union(*(total.variables for total in formula.atoms(sympy.Sum)))
    powers = (power for power in formula.atoms(sympy.Pow) if power.base.has(*moving))
    calls = (call for call in formula.atoms(sympy.Function) if call.has(*moving))
    return all(
        base.is_positive or (n.is_integer and (n.is_nonnegative or base.is_nonzero))
        for base, n in (power.args for power in powers)
    ) and all(isinstance(call, TOTAL) for call in calls)
