"""Conditions as trees, and where their terms have a value."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

VARIABLES = ("theta", "b", "z0")
CURVES = ("b_l", "b_r", "b_flip")
ARTANH = "artanh(z0)"

COMPARISONS = ("<", "<=", "==", "!=")
MAX_POWER = 100
_MAX_ROOT = 10


@dataclass(frozen=True)
class Term:
    """A number or a truth value.

    `kind` is "number", a name, an operation (sum, product, negative, inverse, abs, power), one of
    COMPARISONS, "and" or "or".
    """

    kind: str
    parts: tuple["Term", ...] = ()
    value: Fraction = Fraction(0)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.kind, self.parts, self.value))

    @property
    def is_condition(self) -> bool:
        """Whether this is true or false, rather than a number."""
        return self.kind in (*COMPARISONS, "and", "or")

    @property
    def is_whole(self) -> bool:
        """Whether this is an integer constant."""
        return self.kind == "number" and self.value.denominator == 1

    @property
    def is_transcendental(self) -> bool:
        """Whether this is a power that no short polynomial equation defines."""
        if self.kind != "power":
            return False
        top, bottom = self.parts[1].value.as_integer_ratio()
        return self.parts[1].kind != "number" or top > MAX_POWER or bottom > _MAX_ROOT

    def walk(self) -> Iterator["Term"]:
        """Yield every subterm, each after its parts."""
        for part in self.parts:
            yield from part.walk()
        yield self

    def kinds(self) -> set[str]:
        """The names and operations that occur."""
        return {term.kind for term in self.walk()}


ON_ROOT = Term(
    "==", (Term("sum", (Term("product", (Term("theta"), Term("z0"))), Term("b"))), Term(ARTANH))
)
"""The start is a fixed point."""


def number(value: Fraction | int) -> Term:
    """Make a constant."""
    return Term("number", value=Fraction(value))


def both(*conditions: Term) -> Term:
    """Make a conjunction, which is read from left to right."""
    return Term("and", conditions)


def variables(term: Term) -> set[str]:
    """Name the variables that `term` depends on, be it through a curve."""
    owners = {**dict.fromkeys(CURVES, "theta"), ARTANH: "z0"}
    return {owners.get(kind, kind) for kind in term.kinds()} & {*VARIABLES}


def negation(condition: Term) -> Term:
    """Negate a condition by turning its comparisons round."""
    opposites = {"and": "or", "or": "and", "<": "<=", "<=": "<", "==": "!=", "!=": "=="}
    if condition.kind in COMPARISONS:
        return Term(opposites[condition.kind], condition.parts[::-1])
    return Term(opposites[condition.kind], tuple(map(negation, condition.parts)))


def guarded(condition: Term) -> Term:
    """Make each comparison false where one of its terms has no value. Negate before, not after."""
    if condition.kind not in COMPARISONS:
        return Term(condition.kind, tuple(map(guarded, condition.parts)))
    return both(*domains(condition), condition)


def domains(term: Term) -> list[Term]:
    """List the conditions under which `term` has a value. Each relies on those before it."""
    return list(dict.fromkeys(filter(None, map(_domain, term.walk()))))


def _domain(term: Term) -> Term | None:
    zero = number(0)
    if term.kind in CURVES:
        theta = Term("theta")
        return Term("<=", (theta, number(-1)) if term.kind == "b_flip" else (number(1), theta))
    if term.kind == ARTANH:
        return Term("<", (Term("abs", (Term("z0"),)), number(1)))
    if term.kind == "inverse":
        return Term("!=", (term.parts[0], zero))
    if term.kind == "power" and not term.parts[1].is_whole:
        base, exponent = term.parts
        at_zero = both(Term("<", (zero, exponent)), Term("==", (base, zero)))
        return Term("or", (Term("<", (zero, base)), at_zero))
    return None


def length(value: Fraction) -> int:
    """Count roughly the decimal digits that it takes to write `value` out."""
    return max(abs(value.numerator), value.denominator).bit_length() * 3 // 10 + 1
