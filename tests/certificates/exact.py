"""Reference values, and the comparison of balls with them."""

import mpmath

from rnnproofs.certificates import ArbBalls, FloatBalls
from rnnproofs.networks import RAMPS

BOTH = [FloatBalls, ArbBalls]


def holds(balls, value):
    """Whether one ball holds a number, compared exactly."""
    return balls.lower.item() <= value <= balls.upper.item()


def precisely(function, point):
    """An activation or the gain, in mpmath."""
    if function in RAMPS:
        slope, offset, ceiling = RAMPS[function]
        line = (point * (30 * slope).numerator + (30 * offset).numerator) / 30
        return min(max(line, 0), ceiling or mpmath.inf)
    if function == "gain":
        return 1 + mpmath.exp(point)
    return mpmath.tanh(point) if function == "tanh" else 1 / (1 + mpmath.exp(-point))
