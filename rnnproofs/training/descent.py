"""Changing weights along a gradient: plain descent, or Adam."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from rnnproofs.networks import Floats
from rnnproofs.training.compiler import kernel


class Descent(NamedTuple):
    """A gradient being summed, and what the optimiser remembers of earlier ones."""

    gradient: Floats
    mean: Floats
    square: Floats
    faded: Floats  # how much of each running average is still its start at zero
    adam: bool
    decay: float


def start_descent(count: int, adam: bool = False, decay: float = 0.0) -> Descent:
    """An optimiser for `count` weights, whose every step also descends decay * |w|^2."""
    gradient, mean, square = np.zeros((3, count))
    return Descent(gradient, mean, square, np.ones(2), adam, float(decay))


@kernel
def descend(descent: Descent, weights: Floats, rate: float) -> None:
    """Take one step, and zero the gradient."""
    gradient, mean, square, faded, adam, decay = descent
    faded[0] *= 0.9
    faded[1] *= 0.999
    # Left to fade, these would pass through the slow subnormal range.
    faded[0], faded[1] = max(faded[0], 1e-20), max(faded[1], 1e-20)
    mean_scale, square_scale = 1 / (1 - faded[0]), 1 / (1 - faded[1])
    for k in range(len(weights)):
        slope = gradient[k] + 2 * decay * weights[k]
        gradient[k] = 0.0
        if adam:
            mean[k] = 0.9 * mean[k] + 0.1 * slope
            square[k] = 0.999 * square[k] + 0.001 * slope * slope
            slope = mean[k] * mean_scale / (sqrt(square[k] * square_scale) + 1e-8)
        weights[k] -= rate * slope
