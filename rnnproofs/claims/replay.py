"""SymPy formulas at concrete values, decided exactly or in Arb's balls."""

import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy
from flint import ctx
from sympy.core.assumptions import check_assumptions
from sympy.core.function import AppliedUndef

from rnnproofs.claims.kernel.terms import Term
from rnnproofs.claims.truth import PRECISIONS, Truth, conjunction, disjunction, negation
from rnnproofs.claims.zero import vanishes
from rnnproofs.support import InputError
from rnnproofs.symbolic.enclosure import enclose

RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def exact(value: Any) -> sympy.Expr:
    """A number, decimal string or SymPy expression as an exact, finite SymPy expression."""
    if isinstance(value, Term):
        raise InputError(f"{value} is a term of the proof kernel. Use SymPy's symbols here.")
    expression = sympy.sympify(Fraction(value) if isinstance(value, str) else value, strict=True)
    if expression.has(sympy.Float):
        raise InputError(f"{value} holds a float, which is not exact. Write Rational('0.1').")
    if expression.has(sympy.nan, sympy.zoo) or not isinstance(expression, sympy.Expr):
        raise InputError(f"{value} is not a number or a defined expression. Correct the formula.")
    return expression


def decide(formula: Any, values: Mapping[sympy.Expr, sympy.Expr], steps: list[str]) -> Truth:
    """Whether a SymPy formula holds at exact values. Each comparison is logged in `steps`."""
    _check_witness(values)
    return _truth(formula, values, steps)


def _truth(formula: Any, values: Mapping[sympy.Expr, sympy.Expr], steps: list[str]) -> Truth:
    if isinstance(formula, bool | sympy.logic.boolalg.BooleanAtom):
        steps.append(
            f"SymPy has already turned the formula into {formula}, perhaps by rounding. "
            "Keep symbols in the formula, and give the numbers as the witness."
        )
        return None
    if isinstance(formula, sympy.Rel):
        return _compare(formula, values, steps)
    if not isinstance(formula, sympy.And | sympy.Or | sympy.Not | sympy.Implies):
        raise InputError(f"{formula} is not a formula. Write Eq(a, b) for a == b.")
    parts = [_truth(part, values, steps) for part in formula.args]
    if isinstance(formula, sympy.And):
        return conjunction(parts)
    if isinstance(formula, sympy.Or):
        return disjunction(parts)
    return disjunction([negation(parts[0]), *parts[1:]])


def _check_witness(values: Mapping[sympy.Expr, sympy.Expr]) -> None:
    """Only unknowns take values, and one function has one value at one point."""
    calls: dict[sympy.Expr, sympy.Expr] = {}
    for name, value in values.items():
        if not isinstance(name, sympy.Symbol | AppliedUndef):
            raise InputError(f"A witness gives values to SymPy symbols, and {name} is not one.")
        if not check_assumptions(value, against=name):
            raise InputError(f"{value} does not meet the assumptions on {name}. Choose another.")
        if name.args:
            call = name.func(*(sympy.expand(arg.xreplace(values)) for arg in name.args))
            if calls.setdefault(call, value) != value:
                raise InputError(f"The witness gives {call} two values. Choose one.")


def _compare(relation: sympy.Rel, values: Mapping[Any, Any], steps: list[str]) -> Truth:
    sides, holds = [exact(side) for side in relation.args], RELATIONS[relation.rel_op]
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            balls = {symbol: enclose(value) for symbol, value in values.items()}
            left, right = (enclose(side, balls) for side in sides)
            defined = left.is_finite() and right.is_finite()
            if defined and not left.overlaps(right):
                steps.append(f"{relation}: the sides are {left.str(15)} and {right.str(15)}")
                return holds(left, right)
    if defined and vanishes((sides[0] - sides[1]).xreplace(values)):
        steps.append(f"{relation}: the sides are exactly equal")
        return holds(0, 0)
    steps.append(f"{relation}: the sides are undefined, or too close to tell apart")
    return None
