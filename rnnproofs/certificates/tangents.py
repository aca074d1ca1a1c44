"""The slopes of a whole window on a box, where plain balls would blow up.

Values and derivatives are separate affine forms. So a slope's error follows the width of the
values, which is tiny on a fixed point's box.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rnnproofs.certificates.activations import slope
from rnnproofs.certificates.balls import Balls
from rnnproofs.certificates.form_arithmetic import Forms
from rnnproofs.certificates.forms import Form, centred, gather
from rnnproofs.certificates.loop import Loop
from rnnproofs.networks import Floats


@dataclass(frozen=True)
class Tangent:
    """Values on a box, and their derivatives in the direction of the first symbols."""

    value: Form
    change: Form

    def __neg__(self) -> "Tangent":
        return Tangent(-self.value, -self.change)

    def __add__(self, other: "Tangent") -> "Tangent":
        return Tangent(self.value + other.value, self.change + other.change)

    def __mul__(self, other: "Tangent") -> "Tangent":
        left = self.times(other.value.center, other.value.radius)
        right = other.times(self.value.center, self.value.radius)
        return Tangent(self.value * other.value, left + right)

    def times(self, center: Floats, radius: Floats) -> Form:
        """The derivatives times any factor within the radius of the centre."""
        reach = (self.change.radius + np.abs(self.change.center)) * radius
        shifted = self.change.center * center
        return self.change.mapped(center, np.zeros_like(shifted), reach + np.abs(shifted))


@dataclass(frozen=True)
class Tangents:
    """The arithmetic of tangents."""

    forms: Forms

    def constant(self, values: Floats) -> Tangent:
        return Tangent(Form.constant(values), Form.constant(np.zeros_like(values)))

    def bias(self, name: str) -> Tangent:
        return self.constant(self.forms.weights[name])

    def transform(self, name: str, vector: Tangent) -> Tangent:
        return Tangent(*(self.forms.transform(name, form) for form in vars(vector).values()))

    def activate(self, function: str, vector: Tangent) -> Tangent:
        inputs = self.forms.balls.around(vector.value.center, vector.value.radius)
        change = vector.times(*centred(*slope(function, inputs).bounds()))
        return Tangent(self.forms.activate(function, vector.value), change)

    def gather(self, vectors: Sequence[Tangent], units: Sequence[int]) -> Tangent:
        values, changes = zip(*((vector.value, vector.change) for vector in vectors))
        return Tangent(gather(values, units), gather(changes, units))


def window_slopes(loop: Loop, center: Floats, radius: Floats) -> Balls:
    """The matrices (box, unit, unit) that hold every slope of one step on each box."""

    def tidy(hidden: Tangent) -> Tangent:
        value = hidden.value.condensed(loop.size, loop.symbols, 0.0)
        return Tangent(value, hidden.change.condensed(loop.size, loop.symbols, 0.0))

    directions = Form.box(np.zeros_like(center), np.ones_like(center))
    start = Tangent(Form.box(center, radius), directions)
    change = loop.advance(Tangents(loop.forms), start, tidy)[0].change.collapsed(loop.size)
    error = loop.balls.around(change.center, change.error)[:, :, None]
    return error + change.generators.transpose(1, 2, 0)
