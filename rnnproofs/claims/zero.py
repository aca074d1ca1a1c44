"""Showing that a SymPy expression is zero, by algebra alone.

`sympy.simplify` is never asked: it rounds, and takes acosh(1 + 10**-21) for 0.
"""

from collections import defaultdict
from typing import Any

import sympy


def is_finite_sum(total: sympy.Expr) -> bool:
    """Whether this is a Sum over one range of integers."""
    single = isinstance(total, sympy.Sum) and len(total.limits) == 1
    return single and all(bound.is_integer for bound in total.limits[0][1:])


def vanishes(difference: sympy.Expr) -> bool:
    """True only if it is zero wherever defined. Sums over one range are compared term by term."""
    parts: dict[Any, sympy.Expr] = defaultdict(int)
    for term in sympy.Add.make_args(sympy.expand(difference)):
        factor, total = term.as_independent(sympy.Sum, as_Add=False)
        if is_finite_sum(total) and not factor.has(*total.variables):
            parts[total.limits] += factor * total.function
        else:
            parts[None] += term
    return all(map(_cancels, parts.values()))


def _cancels(expression: sympy.Expr) -> bool:
    if sympy.expand(expression) == 0:
        return True
    numerator, _ = sympy.together(expression.rewrite(sympy.exp)).as_numer_denom()
    return sympy.expand(numerator) == 0
