"""Checking a condition at one exactly given point: in fractions if they suffice, else in balls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from flint import arb, ctx

from rnnproofs import scalar
from rnnproofs.conjectures.balls import Value, enclose, outline
from rnnproofs.conjectures.budget import Budget
from rnnproofs.conjectures.cells import Cell, Interval
from rnnproofs.conjectures.formulas import written
from rnnproofs.conjectures.relaxation import Relaxation
from rnnproofs.conjectures.terms import ON_ROOT, VARIABLES, Term, both, domains, length
from rnnproofs.support import InputError

T = TypeVar("T")

_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1)}


@dataclass(frozen=True)
class Point:
    """Exact values of variables, each a term in the curve and the variables before it.

    The value of z0 may also be "fixed-point", where theta < 0 makes that unique.
    """

    values: dict[str, Term]
    digits: int
    budget: Budget

    def extended(self, name: str, value: Term) -> "Point":
        """Give one more variable a value."""
        digits = self.digits + sum(length(term.value) for term in value.walk())
        return Point({**self.values, name: value}, digits, self.budget)

    def written(self) -> dict[str, str]:
        """Each value as text."""
        return {name: written(self.values[name]) for name in VARIABLES}

    def satisfies(self, condition: Term) -> bool:
        """Say whether the guarded condition is shown to hold here. False includes "cannot tell"."""
        return bool(self._attempt(lambda: self._holds(condition)))

    def interval(self, term: Term) -> Interval:
        """Enclose a term tightly. The interval has no ends if the term may have no value."""
        if not self.satisfies(both(*domains(term))):
            return Interval()
        return self._attempt(lambda: outline(enclose(term, self._variable))) or Interval()

    def _attempt(self, compute: Callable[[], T]) -> T | None:
        for bits in (4 * self.digits + 80, 40 * self.digits):
            try:
                with ctx.workprec(bits):
                    return compute()
            except (scalar.ImpreciseError, InputError):
                continue
        return None

    def _variable(self, name: str) -> Value:
        if self.values[name].kind != scalar.FIXED_POINT:
            return enclose(self.values[name], self._variable)
        thetas, biases = (set(outline(self._variable(name)).ends) for name in ("theta", "b"))
        if not thetas or not biases or max(thetas) >= 0:
            raise scalar.ImpreciseError
        # The root is monotone in b and in theta, so its values at the corners enclose it.
        root, *others = (
            scalar.root_inputs(scalar.Unit.read(theta, b))[0].tanh()
            for theta in thetas
            for b in biases
        )
        for other in others:
            root = root.union(other)
        return root

    def _holds(self, condition: Term) -> bool:
        if condition.kind not in _SIGNS:
            return (all if condition.kind == "and" else any)(map(self._holds, condition.parts))
        left, right = (enclose(part, self._variable) for part in condition.parts)
        try:
            sign = scalar.sign(arb(left - right))
        except scalar.ImpreciseError:
            if not self._equal(*condition.parts):
                raise
            sign = 0
        return sign in _SIGNS[condition.kind]

    def _equal(self, left: Term, right: Term) -> bool:
        """Prove by algebra what no ball can show: that two irrational numbers are equal."""
        definitions = (
            ON_ROOT if value.kind == scalar.FIXED_POINT else Term("==", (Term(name), value))
            for name, value in self.values.items()
        )
        unequal = Relaxation(both(*definitions, Term("!=", (left, right))), self.budget)
        cell = Cell(**{name: outline(self._variable(name)) for name in self.values})
        return unequal.ask(cell) == "empty"
