"""The one-unit map by the textbook formulas and plain bisection, at mpmath's current precision."""

import mpmath
from mpmath import mp, mpf


def curve(theta):
    """b_l for theta >= 1, and b_flip for theta <= -1."""
    size = abs(theta)
    return size * mpmath.sqrt(1 - 1 / size) - mpmath.sign(theta) * mpmath.acosh(mpmath.sqrt(size))


def bisect(function, low, high):
    rising = function(high) > function(low)
    for _ in range(mp.prec):
        middle = (low + high) / 2
        low, high = (low, middle) if (function(middle) > 0) == rising else (middle, high)
    return (low + high) / 2


def roots(theta, b):
    """The simple roots, found between the critical points with no use of the curves."""

    def excess(z):
        return mpmath.tanh(theta * z + b) - z

    turn = mpmath.acosh(mpmath.sqrt(theta)) if theta > 1 else None
    inner = [(u - b) / theta for u in (-turn, turn)] if turn else []
    ends = [mpf(-2), *(z for z in inner if abs(z) < 2), mpf(2)]
    pieces = zip(ends, ends[1:])
    return [bisect(excess, low, high) for low, high in pieces if excess(low) * excess(high) < 0]


def agree(found, expected, digits):
    """Whether two lists of numbers share so many significant digits."""
    pairs = zip(found, expected, strict=True)
    return all(abs(one - other) <= abs(other) * mpf(10) ** -digits for one, other in pairs)
