"""Boxes that bound the unknowns and the input of every activation and product."""

from typing import Any

import numpy as np

from rnnproofs.certificates.activations import image
from rnnproofs.certificates.balls import Balls, Bounds
from rnnproofs.certificates.bands import product_band
from rnnproofs.certificates.enclosures import BallArithmetic
from rnnproofs.certificates.equations import Equations
from rnnproofs.networks import Activation, Affine, Arrays, Copy, Floats, Product
from rnnproofs.networks.evaluate import linear


class Boxes:
    """Interval arithmetic on arrays (2, boxes, width): the lower ends, then the upper ends.

    `places` gives each bounded group's part of the last axis. The unknowns come first.
    """

    def __init__(self, equations: Equations, balls: type[Balls]) -> None:
        self.equations, self.balls = equations, balls
        self.arithmetic = BallArithmetic(equations.weights, balls)
        self.unknowns = equations.state_size
        self.steps = {step.target: step for step in equations.operations}
        names = [delay.target for delay in equations.delays]
        for step in equations.operations:
            names += step.reads if isinstance(step, Activation | Product) else ()
        self.places: dict[str, slice] = {}
        self.width = 0
        for name in dict.fromkeys(names):
            self.places[name] = slice(self.width, self.width + equations.sizes[name])
            self.width += equations.sizes[name]

    def enclosing(self, lower: Floats, upper: Floats) -> Floats:
        """Boxes that hold every solution whose unknowns (boxes, unknowns) are in these bounds."""
        boxes = np.empty((2, len(lower), self.width))
        boxes[0], boxes[1] = -np.inf, np.inf
        boxes[..., : self.unknowns] = lower, upper
        finite = -1
        while finite < (finite := int(np.isfinite(boxes).sum())):
            boxes = self.narrowed(boxes)
        return boxes

    def narrowed(self, boxes: Floats) -> Floats:
        """Smaller boxes that hold the same solutions, by one sweep over the operations."""
        return self.sweep(boxes)[0]

    @np.errstate(all="ignore")
    def sweep(self, boxes: Floats) -> tuple[Floats, dict[str, Floats]]:
        """The narrowed boxes, and bounds on each group that the unknowns depend on."""
        boxes = boxes.copy()
        found = {name: boxes[..., place] for name, place in self.places.items()}
        for step in self.equations.operations:
            match step:
                case Activation():
                    ends = np.stack(image(self.balls, step.function, *found[step.source]))
                case Product():
                    ends = np.stack(
                        product_band(self.balls, None, found[step.left], found[step.right])
                    )
                case Copy():
                    ends = linear(step, Arrays({}), found)
                case Affine():
                    inputs = {name: self.balls.between(*found[name]) for name in step.reads}
                    total = linear(step, self.arithmetic, inputs)
                    ends = np.stack(total.broadcast_to((boxes.shape[1], total.shape[-1])).bounds())
                case _:
                    continue
            _intersect(found.setdefault(step.target, ends), ends)
        for delay in self.equations.delays:
            _intersect(found[delay.target], found[delay.source])
        return boxes, found


def is_empty(boxes: Floats) -> Any:
    """Which boxes hold nothing."""
    return (boxes[0] > boxes[1]).any(axis=-1)


def is_inside(boxes: Floats, outer: Floats | Bounds) -> Any:
    """Which boxes lie in the outer ones. Never true of NaN."""
    return ((outer[0] <= boxes[0]) & (boxes[1] <= outer[1])).all(axis=-1)


@np.errstate(all="ignore")
def inside_any(boxes: Floats, outer: Floats) -> Any:
    """Which boxes lie in at least one of the outer ones, which may be many."""
    inside = np.zeros(boxes.shape[1], dtype=bool)
    if not outer.size:
        return inside
    small = np.flatnonzero((boxes[1] - boxes[0] <= (outer[1] - outer[0]).max(axis=0)).all(axis=-1))
    for part in np.array_split(small, 1 + len(small) * outer.size // 2**24):
        near = np.ones((len(part), outer.shape[1]), dtype=bool)
        for axis in range(min(4, outer.shape[-1])):  # a quick sieve
            near &= boxes[0, part, axis, None] >= outer[0, :, axis].copy()
            near &= boxes[1, part, axis, None] <= outer[1, :, axis].copy()
        box, other = np.divmod(np.flatnonzero(near), outer.shape[1])
        inside[part[box[is_inside(boxes[:, part[box]], outer[:, other])]]] = True
    return inside


def _intersect(ends: Floats, other: Floats) -> None:
    np.maximum(ends[0], other[0], out=ends[0])
    np.minimum(ends[1], other[1], out=ends[1])
