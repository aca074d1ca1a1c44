"""Enclosures of the activation functions and of their slopes.

Besides a network's functions there is gain(u) = 1 + exp(u) = 1 / (1 - logistic(u)), which appears
when a gate's equation is solved.
"""

from typing import TypeVar

import numpy as np

from rnnproofs.certificates.balls import Balls, Bounds
from rnnproofs.networks import RAMPS, Floats

B = TypeVar("B", bound=Balls)
RANGES = {"tanh": (-1.0, 1.0), "logistic": (0.0, 1.0), "gain": (1.0, np.inf)}


def value_at(balls: type[B], function: str, points: Floats) -> B:
    """The function at exact floats."""
    if function in RAMPS:
        return balls.between(*image(balls, function, points, points))
    return balls.at("exp", points) + 1 if function == "gain" else balls.at(function, points)


def image(balls: type[Balls], function: str, lower: Floats, upper: Floats) -> Bounds:
    """Bounds on the function over each interval. Every function rises, so the ends decide."""
    if function in RAMPS:
        least, most = 0.0, RAMPS[function].ceiling or np.inf
        low, high = (_line(function, balls.exact(end)) for end in (lower, upper))
    else:
        least, most = RANGES[function]
        low, high = (value_at(balls, function, end) for end in (lower, upper))
    return np.clip(low.lower, least, most), np.clip(high.upper, least, most)


def activate(function: str, inputs: B) -> B:
    """The function of everything in each ball."""
    return inputs.between(*image(type(inputs), function, *inputs.bounds()))


def slope(function: str, inputs: B) -> B:
    """Every (f(x) - f(y)) / (x - y) and every derivative, for x and y in each ball."""
    if function == "gain":
        return activate(function, inputs) - 1
    if function in RAMPS:
        lower, upper = _line(function, inputs).bounds()
        ceiling = RAMPS[function].ceiling or np.inf
        always, ever = (lower >= 0) & (upper <= ceiling), (upper > 0) & (lower < ceiling)
        return inputs.between(always, ever) * inputs.rational(RAMPS[function].slope)
    # tanh'(x) = 4 logistic'(2 x), and logistic' falls with |x|. The form in logistic(-|x|) keeps
    # its relative accuracy in the tails, where 1 - tanh(x)**2 cancels.
    scale = 2 if function == "tanh" else 1
    lower, upper = inputs.bounds()
    distances = np.stack([np.maximum(-lower, upper), np.maximum(0, np.maximum(lower, -upper))])
    with np.errstate(over="ignore"):
        tails = inputs.at("logistic", -scale * distances)
    slopes = tails * (1 - tails) * scale**2
    return inputs.between(np.maximum(slopes[0].lower, 0), slopes[1].upper)


def _line(function: str, inputs: B) -> B:
    steepness, offset, _ = RAMPS[function]
    return inputs * inputs.rational(steepness) + inputs.rational(offset)
