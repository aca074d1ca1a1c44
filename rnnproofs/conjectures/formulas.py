"""Formulas for values that no decimal can name, such as b = b_l + 0.001 or theta = 2**0.5.

They are only candidates: a replay decides whether they fit.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from rnnproofs import scalar
from rnnproofs.conjectures.folding import applied
from rnnproofs.conjectures.relaxation import Suggestion
from rnnproofs.conjectures.terms import CURVES, Term, number, variables
from rnnproofs.support import InputError

_MAX_CASES = 8
_SUM, _PRODUCT, _FACTOR, _ATOM = range(4)


def formulas(
    condition: Term, name: str, known: dict[str, Term], suggestion: Suggestion
) -> Iterator[Term]:
    """Suggest values for the variable `name`, in terms of the curves and the `known` variables."""
    if name == "b" and "theta" in known:
        yield from map(Term, CURVES)
        yield applied("negative", Term("b_flip"))
    equations = [term for term in condition.walk() if term.kind in ("==", "<=")]
    for equation in dict.fromkeys(equations):
        if variables(equation) - known.keys() == {name}:
            for side, other in (equation.parts, equation.parts[::-1]):
                with suppress(InputError):
                    yield from _isolated(_folded(side, known), name, _folded(other, known))
    with suppress(InputError):
        yield from _radicals(suggestion)


def written(term: Term) -> str:
    """Write a term as a condition would."""
    return _written(term)[0]


def _folded(term: Term, known: dict[str, Term]) -> Term:
    if term.parts:
        return applied(term.kind, *(_folded(part, known) for part in term.parts))
    value = known.get(term.kind, term)
    return value if value.kind == "number" else term


def _isolated(side: Term, name: str, value: Term, cases: int = _MAX_CASES) -> Iterator[Term]:
    """Solve side = value by undoing one operation after another, if `name` occurs just once."""
    holders = [index for index, part in enumerate(side.parts) if name in variables(part)]
    if side.kind == name and name not in variables(value):
        yield value
    if len(holders) != 1 or (side.kind == "power" and holders == [1]):
        return
    others = [part for index, part in enumerate(side.parts) if index not in holders]
    if side.kind in ("sum", "product"):
        undo = "negative" if side.kind == "sum" else "inverse"
        value = applied(side.kind, value, *(applied(undo, other) for other in others))
    elif side.kind in ("negative", "inverse"):
        value = applied(side.kind, value)
    elif side.kind == "power":
        size = applied("abs", value) if value.kind == "number" else value
        value = applied("power", size, applied("inverse", others[0]))
    options = [value]
    if side.kind in ("abs", "power") and cases > 1:
        options.append(applied("negative", value))
    for option in options:
        yield from _isolated(side.parts[holders[0]], name, option, cases // len(options))


def _radicals(suggestion: Suggestion) -> Iterator[Term]:
    """Write the solver's own value, if it is rational or the root of a quadratic."""
    if not suggestion.polynomial:
        yield number(suggestion.interval.ends[0])
    elif len(suggestion.polynomial) == 3:
        last, middle, first = suggestion.polynomial
        centre = -middle / (2 * first)
        root = applied("power", number(centre**2 - last / first), number(Fraction(1, 2)))
        for offset in (root, applied("negative", root)):
            yield applied("sum", offset, number(centre))


def _written(term: Term) -> tuple[str, int]:
    """Give the text, and how tightly it binds."""

    def operands(binding: int) -> list[str]:
        texts = map(_written, term.parts)
        return [text if own >= binding else f"({text})" for text, own in texts]

    match term.kind:
        case "number":
            text = scalar.written(term.value)
            return text, _PRODUCT if "/" in text or term.value < 0 else _ATOM
        case "sum":
            return " + ".join(operands(_SUM)).replace("+ -", "- "), _SUM
        case "product":
            return "*".join(operands(_PRODUCT)).replace("*1/", "/"), _PRODUCT
        case "negative" if term.parts[0].kind in ("b_l", "b_r"):
            return "b_r" if term.parts[0].kind == "b_l" else "b_l", _ATOM
        case "negative" | "inverse":
            return ("-" if term.kind == "negative" else "1/") + operands(_FACTOR)[0], _PRODUCT
        case "abs":
            return f"abs({operands(_SUM)[0]})", _ATOM
        case "power":
            return "**".join(operands(_ATOM)), _FACTOR
    return term.kind, _ATOM
