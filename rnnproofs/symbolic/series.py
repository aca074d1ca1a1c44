"""The Maclaurin series of tanh: coefficients, radius of convergence and remainder."""

import sympy

from rnnproofs.support import InputError
from rnnproofs.symbolic.evaluate import exact


def tanh_coefficients(order: int) -> list[sympy.Rational]:
    """Return the coefficients of x**0 to x**order, by matching powers in t' = 1 - t**2."""
    if order < 0:
        raise InputError(f"The order of a series cannot be negative, but it is {order}.")
    found = [sympy.S.Zero]
    for power in range(order):
        square = sum(found[i] * found[power - i] for i in range(power + 1))
        found.append((int(power == 0) - square) / (power + 1))
    return found


def tanh_coefficient(power: int | sympy.Expr) -> sympy.Expr:
    """Return the coefficient of x**power in Bernoulli numbers. The power may be a symbol.

    It is read off x tanh x = x + B(4x) - B(2x), where B(x) = x / (exp(x) - 1).
    """
    n = sympy.S.One + power
    if n == 1:  # The lone x cancels this term, whose sign depends on a convention.
        return sympy.S.Zero
    return (4**n - 2**n) * sympy.bernoulli(n) / sympy.factorial(n)


def tanh_series(x: sympy.Expr, order: int) -> sympy.Expr:
    """Return the Taylor polynomial of tanh at 0, through x**order."""
    x = exact(x).item()
    return sympy.Add(*(c * x**power for power, c in enumerate(tanh_coefficients(order))))


def tanh_radius() -> sympy.Expr:
    """Return the radius of convergence: the distance from 0 to the nearest zero of cosh."""
    growth = sympy.Dummy()
    # cosh x = 0 is solved for exp(x), whose principal logarithms are the zeros nearest to 0.
    cosh = sympy.cosh(sympy.log(growth)).rewrite(sympy.exp)
    return sympy.Min(*(abs(sympy.log(root)) for root in sympy.solve(cosh, growth)))


def tanh_remainder(x: sympy.Expr, order: int) -> sympy.Expr:
    """Bound abs(tanh(x) - tanh_series(x, order)) by the size of the first omitted term.

    This holds for every real x, also outside the radius. tanh x is the sum of 2x / (x**2 + p**2)
    over p = pi/2, 3 pi/2, ..., and each fraction's geometric series has that property.
    """
    power = order + 1 + order % 2
    return abs(tanh_coefficients(power)[-1]) * sympy.Abs(x) ** power
