"""The kernel's terms at one point, exactly or in Arb's balls.

A value is a Fraction, a ball, or None where it is unknown. Balls are shared: the same operation on
the same values gives the same object, which is how two irrational numbers are known to be equal.
"""

import operator
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any

from flint import arb

from rnnproofs.claims.kernel.terms import ARGUMENT, Term
from rnnproofs.claims.truth import Truth, conjunction, disjunction, negation
from rnnproofs.scalar import ball

Real = Any
Scope = Mapping[Term, Real]

RATIONAL: dict[str, Callable[..., Real]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "neg": operator.neg,
    "abs": abs,
}
# Balls that overlap pass for equal in a tolerant evaluation, if they agree to this many bits.
AGREEMENT = 100


class Evaluation:
    """Evaluates at Arb's current precision. Orbits are left to a subclass.

    While `tolerant` is set, numbers that agree closely count as equal, which is not rigorous.
    """

    def __init__(self) -> None:
        self.tolerant = False
        self._results: dict[Hashable, tuple[Real, list[Real]]] = {}

    def value(self, root: Term, scope: Scope) -> Real:
        """The value of a term."""
        if not root.args:
            return root.value if root.op == "number" else scope.get(root)
        if root.op == "limit":
            return self.orbit(root, scope)
        if root.op == "call":
            function, point = root.args
            return self.value(function.args[0], {**scope, ARGUMENT: self.value(point, scope)})
        parts = [self.value(arg, scope) for arg in root.args]
        key = (root.op, *map(_identity, parts))
        if key not in self._results:
            self._results[key] = _apply(root.op, parts), parts
        return self._results[key][0]

    def declare(self, root: Term, scope: Scope, result: Real) -> None:
        """Record the value of a term that is known by other means."""
        parts = [self.value(arg, scope) for arg in root.args]
        self._results[root.op, *map(_identity, parts)] = result, parts

    def truth(self, root: Term, scope: Scope) -> Truth:
        """The truth of a formula."""
        truths = (self.truth(arg, scope) for arg in root.args)
        match root.op:
            case "and":
                return conjunction(truths)
            case "or":
                return disjunction(truths)
            case "not":
                return negation(next(truths))
            case "implies":
                premise = next(truths)
                return True if premise is False else disjunction([negation(premise), *truths])
            case "iff":
                left, right = truths
                return None if None in (left, right) else left == right
            case "<" | "<=" | "=":
                order = self.order(*(self.value(arg, scope) for arg in root.args), op=root.op)
                wanted = {"<": [-1], "<=": [-1, 0], "=": [0]}[root.op]
                return None if order is None else order in wanted
        return self.orbit(root, scope)

    def order(self, left: Real, right: Real, *, op: str = "<") -> int | None:
        """The sign of left - right, where it is known."""
        if left is None or right is None:
            return None
        if _identity(left) == _identity(right):
            return 0
        if not (isinstance(left, Fraction) and isinstance(right, Fraction)):
            left, right = _ball(left), _ball(right)
        if left < right or left > right:
            return 1 if left > right else -1
        close = abs(left - right) * 2**AGREEMENT < 1 + abs(left)
        return 0 if self.tolerant and op != "<" and close else None

    def orbit(self, root: Term, scope: Scope) -> Any:
        """The value or the truth of a term about an orbit."""
        return None


def _identity(value: Real) -> Hashable:
    return value.as_integer_ratio() if isinstance(value, Fraction) else id(value)


def _ball(value: Real) -> arb:
    return ball(value) if isinstance(value, Fraction) else value


def _apply(op: str, parts: list[Real]) -> Real:
    if any(part is None for part in parts):
        return None
    if op in RATIONAL and all(isinstance(part, Fraction) for part in parts):
        return None if op == "/" and not parts[1] else RATIONAL[op](*parts)
    if op == "+" and isinstance(parts[0], Fraction) and not parts[0]:
        # The same ball, so that 0 + b is known to be b.
        return parts[1]
    if op == "abs" and parts[0] > 0:
        return parts[0]
    if op == "**":
        result = parts[0] ** int(parts[1])
    elif op in RATIONAL:
        result = RATIONAL[op](*map(_ball, parts))
    else:
        result = getattr(_ball(parts[0]), "acosh" if op == "arcosh" else op)()
    if not result.is_finite():
        return None
    whole = result.unique_fmpz() if result.is_exact() and abs(result) < 2**64 else None
    return result if whole is None else Fraction(int(whole))
