"""SymPy formulas at concrete values, decided exactly or in Arb's balls."""

import math
import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, ctx, fmpq
from sympy.core.assumptions import check_assumptions

from rnnproofs.claims.truth import PRECISIONS, Truth, conjunction, disjunction, negation
from rnnproofs.support import InputError

CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "atan")
HYPERBOLIC = ("sinh", "cosh", "tanh", "coth", "sech", "asinh", "acosh", "atanh")
CONSTANTS = {sympy.pi: arb.pi, sympy.E: arb.const_e}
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
    expression = sympy.sympify(Fraction(value) if isinstance(value, str) else value, strict=True)
    if expression.has(sympy.Float):
        raise InputError(f"{value} holds a float, which is not exact. Write Rational('0.1').")
    if expression.has(sympy.nan, sympy.zoo) or not isinstance(expression, sympy.Expr):
        raise InputError(f"{value} is not a number or a defined expression. Correct the formula.")
    return expression


def enclose(expression: sympy.Expr, values: Mapping[sympy.Expr, arb] | None = None) -> arb:
    """A ball around a real expression, at Arb's current precision; NaN where it is undefined."""
    if values and expression in values:
        return values[expression]
    if expression.is_Rational:
        return arb(fmpq(expression.p, expression.q))
    if expression in CONSTANTS:
        return CONSTANTS[expression]()
    name = type(expression).__name__
    if name not in ("Add", "Mul", "Pow", "Abs", "exp", "log", *CIRCULAR, *HYPERBOLIC):
        raise InputError(f"Cannot evaluate {expression} in balls. Give it an exact value.")
    parts = [enclose(part, values) for part in expression.args]
    if not all(part.is_finite() for part in parts):
        return arb.nan()
    match name:
        case "Add":
            return sum(parts)
        case "Mul":
            return math.prod(parts)
        case "Pow":
            return parts[0] ** parts[1]
        case "Abs":
            return abs(parts[0])
    return getattr(parts[0], name)()


def decide(formula: Any, values: Mapping[sympy.Expr, sympy.Expr], steps: list[str]) -> Truth:
    """Whether a SymPy formula holds at exact values. Each comparison is logged in `steps`."""
    for symbol, value in values.items():
        if symbol.is_Symbol and not check_assumptions(value, against=symbol):
            raise InputError(f"{value} does not meet the assumptions on {symbol}. Choose another.")
    if isinstance(formula, sympy.logic.boolalg.BooleanAtom):
        steps.append(f"SymPy evaluates the formula to {formula}")
        return bool(formula)
    if isinstance(formula, sympy.Rel):
        return _compare(formula, values, steps)
    if not isinstance(formula, sympy.And | sympy.Or | sympy.Not | sympy.Implies):
        raise InputError(f"{formula} is not a formula. Write Eq(a, b) for a == b.")
    parts = [decide(part, values, steps) for part in formula.args]
    if isinstance(formula, sympy.And):
        return conjunction(parts)
    if isinstance(formula, sympy.Or):
        return disjunction(parts)
    return disjunction([negation(parts[0]), *parts[1:]])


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
    if defined and sympy.simplify((sides[0] - sides[1]).xreplace(values)) == 0:
        steps.append(f"{relation}: the sides are exactly equal")
        return holds(0, 0)
    steps.append(f"{relation}: the sides are undefined, or too close to tell apart")
    return None
