"""SymPy expressions in Arb's balls."""

import math
from collections.abc import Mapping
from functools import reduce

import sympy
from flint import arb, fmpq

from rnnproofs.support import InputError

CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "atan")
HYPERBOLIC = ("sinh", "cosh", "tanh", "coth", "sech", "asinh", "acosh", "atanh")
CONSTANTS = {sympy.pi: arb.pi, sympy.E: arb.const_e}


def enclose(expression: sympy.Expr, values: Mapping[sympy.Expr, arb] | None = None) -> arb:
    """A ball around a real expression, at Arb's current precision; NaN where it is undefined."""
    if values and expression in values:
        return values[expression]
    if expression.is_Rational:
        return arb(fmpq(expression.p, expression.q))
    if expression in CONSTANTS:
        return CONSTANTS[expression]()
    name = type(expression).__name__
    if name not in ("Add", "Mul", "Pow", "Abs", "Max", "Min", "exp", "log", *CIRCULAR, *HYPERBOLIC):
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
        case "Max" | "Min":
            return reduce(getattr(arb, name.lower()), parts)
    return getattr(parts[0], name)()
