"""A network's operations on affine forms.

A result encloses more than the values on the set: the derivative anywhere in the set, in the
direction of the symbols t, lies in `sum_k t_k generators[k] + e`. So one pass shows both where a
set goes and how much it contracts. Curved forms give that up for tighter values.
"""

from collections.abc import Sequence

import numpy as np

from rnnproofs.certificates.activations import image
from rnnproofs.certificates.balls import Balls
from rnnproofs.certificates.enclosures import BallArithmetic
from rnnproofs.certificates.forms import ROUNDING, TINY, Form, centred, ends, gather, inflated
from rnnproofs.networks import RAMPS, Floats, Network

# Room for the few roundings that form an activation's value, slope and curvature.
SLACK = 8 * ROUNDING


class Forms:
    """The arithmetic of forms. Matrix products and tanh at the centres are left to the balls."""

    def __init__(self, network: Network, balls: type[Balls]) -> None:
        self.weights, self.balls = network.weights, balls
        self.centers = BallArithmetic(network.weights, balls)
        self.matrices = {name: tensor.T.copy() for name, tensor in self.weights.items()}
        self.magnitudes = {name: np.abs(matrix) for name, matrix in self.matrices.items()}

    def bias(self, name: str) -> Form:
        return Form.constant(self.weights[name])

    def constant(self, values: Floats) -> Form:
        return Form.constant(values)

    def gather(self, vectors: Sequence[Form], units: Sequence[int]) -> Form:
        return gather(vectors, units)

    def transform(self, name: str, vector: Form) -> Form:
        matrix, magnitudes = self.matrices[name], self.magnitudes[name]
        terms, units = matrix.shape
        product = self.centers.transform(name, self.balls.exact(vector.center))
        center, rounding = centred(*product.bounds())
        generators = vector.generators.reshape(-1, terms) @ matrix
        size = inflated(vector.size @ magnitudes, 2 * terms)
        error = inflated(vector.error @ magnitudes + rounding + terms * ROUNDING * size, terms + 4)
        shape = (*vector.generators.shape[:2], units)
        return Form(center, generators.reshape(shape), error, size, False, vector.variables)

    def activate(self, function: str, vector: Form) -> Form:
        if function in RAMPS:
            return _ramp(function, vector)
        # logistic(x) = (1 + tanh(x / 2)) / 2
        scale = 1.0 if function == "tanh" else 0.5
        center, radius = scale * vector.center, scale * vector.radius
        value, error = centred(*self.balls.at("tanh", center).bounds())
        slope, error = 1 - value * value, error + SLACK
        # Within the radius, tanh' grows by exp(2 radius) <= (1 + radius) / (1 - radius) at most.
        growth = (1 + radius) / np.maximum(1 - radius, TINY)
        steepest = np.minimum(1, (slope + 2 * error) * growth)
        highest = np.minimum(1, np.abs(value) + error + radius)
        if not vector.variables:
            # The second derivative is -2 tanh tanh'.
            error = error + (2 * error + 2 * highest * steepest * radius) * radius
            return vector.mapped(scale**2 * slope, scale * value + (1 - scale), scale * error)
        # Taylor's remainder, from the third derivative 2 tanh' (3 tanh**2 - 1).
        remainder = steepest * np.maximum(1, 3 * highest**2 - 1) * radius**3 / 3
        error = error * (1 + 2 * radius) ** 2 + remainder
        wide = ~(error < 0.01)
        if wide.any():
            bounds = image(self.balls, "tanh", *ends(center[wide], radius[wide]))
            middle, half = centred(*bounds)
            flat = ~(error[wide] < half)
            wide[wide] = flat
            slope[wide], value[wide], error[wide] = 0, middle[flat], half[flat] + SLACK
        line = vector.mapped(scale**2 * slope, scale * value + (1 - scale), scale * error)
        return line.plus(vector.bend(vector, -(scale**3) * value * slope))


def unclipped(function: str, vector: Form) -> tuple[Floats, Floats]:
    """The centre and radius of a ramp's line, before it is clipped."""
    gain, offset = float(RAMPS[function].slope), float(RAMPS[function].offset)
    middle = gain * vector.center + offset
    return middle, inflated(gain * vector.radius + 2 * ROUNDING * (np.abs(middle) + offset))


def _ramp(function: str, vector: Form) -> Form:
    gain, offset, ceiling = RAMPS[function]
    middle, half = unclipped(function, vector)
    (low, high), top = ends(middle, half), ceiling or np.inf
    off, on = (high <= 0) | (low >= top), (low >= 0) & (high <= top)
    rounding = np.where(off, 0, 4 * SLACK * (np.abs(middle) + float(offset) + half))
    if vector.variables:
        # The offset from the chord peaks at an end or at a kink.
        slope = (np.clip(high, 0, top) - np.clip(low, 0, top)) / (high - low)
        points = np.stack([low, high, np.clip(0, low, high), np.clip(top, low, high)])
        offsets = np.clip(points, 0, top) - slope * points
        shift, error = centred(offsets.min(axis=0), offsets.max(axis=0))
        value = slope * middle + shift
    else:
        slope, value = np.where(off, 0, np.where(on, 1, 0.5)), np.clip(middle, 0, top)
        error = np.where(off | on, 0, half / 2)
    return vector.mapped(slope * float(gain), value, error + rounding)
