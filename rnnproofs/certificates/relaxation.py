"""Linear relations that every solution in a box obeys, and the bounds that multipliers draw.

Each group is written as an affine form A x + e in the unknowns x, where e is an interval. A row
is a form that vanishes at every solution. Subtracting any multiples of rows from a group's form
leaves a form of that group, so a bound needs no trust in the solver that chose the multiples.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnnproofs.certificates.balls import Balls
from rnnproofs.certificates.bands import activation_band, product_band, slopes_for
from rnnproofs.certificates.boxes import Boxes
from rnnproofs.certificates.enclosures import Jet, Jets
from rnnproofs.certificates.equations import Equations
from rnnproofs.certificates.roots import near_inverse
from rnnproofs.networks import Activation, Affine, Copy, Floats, Product
from rnnproofs.networks.evaluate import linear
from rnnproofs.networks.sketch import needed

Integers = NDArray[np.int64]
STEEPEST = 1e30
MAX_ENTRIES = 2**24  # in the rows and the multipliers of the boxes that are relaxed together
FORMS: dict[type, int] = {Activation: 3, Product: 5}  # how many bands bound each


class Band(NamedTuple):
    """The slope in each input, and the width, of the band that an operation's form uses."""

    slopes: tuple[Floats, ...]
    width: Floats


class Relaxed(NamedTuple):
    """The rows (boxes, unknowns + 1, rows) of some boxes, with e last on the middle axis.

    The first rows are the targets' forms minus their bounds; `errors` has those forms' own e.
    """

    boxes: Floats
    rows: Balls
    usable: NDArray[np.bool_]
    errors: Balls
    bands: dict[str, Band]


class Relaxation(Boxes):
    """Boxes with their linear relaxation. `targets` are the places that multipliers may bound."""

    def __init__(self, equations: Equations, balls: type[Balls]) -> None:
        super().__init__(equations, balls)
        self.jets = Jets.of_balls(equations.weights, balls)
        sources = {delay.target: delay.source for delay in equations.delays}
        self.used = needed(equations.operations, [*sources.values(), *self.places])
        # An activation's output follows from its input.
        self.targeted = [
            name
            for name in self.places
            if not isinstance(self.steps[sources.get(name, name)], Activation)
        ]
        self.targeted = self.targeted or list(self.places)
        self.targets = np.r_[tuple(self.places[name] for name in self.targeted)]
        self.rows = len(self.targets)
        self._own_rows: list[int] = []  # for each unknown, the first row of its equation
        for delay in equations.delays:
            self._own_rows += range(self.rows, self.rows + delay.size)
            self.rows += delay.size * FORMS.get(type(self.steps[delay.source]), 1)

    @np.errstate(all="ignore")
    def relax(self, boxes: Floats) -> Relaxed:
        """The rows of each box."""
        ends = {name: boxes[..., None, place] for name, place in self.places.items()}
        identity = np.eye(self.unknowns)
        forms: dict[str, Jet] = {}
        bands: dict[str, Band] = {}
        variants: dict[str, list[Jet]] = {}
        outermost = {delay.source for delay in self.equations.delays}
        for name, step in self.steps.items():
            if isinstance(step, Activation | Product):
                variants[name], bands[name] = self._banded(step, forms, ends, name in outermost)
                forms[name] = variants[name][0]
            elif not isinstance(step, Affine | Copy):
                forms[name] = Jet(
                    self.jets.zeros(step.size), self.balls.exact(identity[:, self.places[name]])
                )
            elif name in self.used:
                forms[name] = linear(step, self.jets, forms)
        rows = [
            Jet(forms[name].value - self.balls.between(*ends[name]), forms[name].derivative)
            for name in self.targeted
        ]
        for delay in self.equations.delays:
            rows += [
                form + -forms[delay.target]
                for form in variants.get(delay.source, [forms[delay.source]])
            ]
        count = boxes.shape[1]
        constants, usable = self._finite(self._joined([row.value for row in rows], count, 1))
        matrix = self._joined([row.derivative for row in rows], count, self.unknowns)
        errors = self._joined([forms[name].value for name in self.targeted], count, 1)
        joined = self.balls.concatenate([matrix, constants], axis=1)
        return Relaxed(boxes, joined, usable, errors[:, 0], bands)

    @np.errstate(all="ignore")
    def tightened(self, relaxed: Relaxed, aims: Integers, multipliers: Floats) -> Floats:
        """The boxes after multipliers (boxes, k, rows) have bounded the targets `aims` (boxes, k).

        An aim of -1 stands for the number 0, so that bounds which exclude it empty the box.
        """
        boxes, size = relaxed.boxes.copy(), self.unknowns
        box, aimed = np.arange(len(aims))[:, None], aims >= 0
        rows, weights = relaxed.rows.mT, multipliers * relaxed.usable
        own = self.balls.concatenate(
            [rows[:, : len(self.targets), :size], relaxed.errors[..., None]]
        )
        own = self.balls.concatenate([own, self.balls.exact(np.zeros((len(aims), 1, size + 1)))], 1)
        unknowns = self.balls.between(*boxes[..., :size])
        point = self.balls.concatenate([unknowns, self.balls.exact(np.ones((len(aims), 1)))])
        lower, upper = (own[box, np.where(aimed, aims, -1)] - weights @ rows).apply(point).bounds()
        places = (np.nonzero(aimed)[0], self.targets[aims[aimed]])
        np.maximum.at(boxes[0], places, lower[aimed])
        np.minimum.at(boxes[1], places, upper[aimed])
        refuted = (~aimed & ((lower > 0) | (upper < 0))).any(axis=1)
        boxes[0, refuted], boxes[1, refuted] = 1, -1
        return boxes

    @np.errstate(all="ignore")
    def radius(self) -> float:
        """A bound on the unknowns of every solution, which also sees through a linear loop.

        The rows say A x + e = 0. If |I - C A| < 1/2 for some C, then |x| <= 2 |C e|.
        """
        size, reach = self.unknowns, np.full((1, self.unknowns), np.inf)
        if size * self.rows > MAX_ENTRIES:
            return np.inf
        relaxed = self.relax(self.enclosing(-reach, reach))
        rows = relaxed.rows[0].mT[self._own_rows]
        solved = near_inverse(rows.mid[:, :size]) @ rows
        slack = self.balls.exact((np.eye(size) - solved[:, :size]).magnitude).sum().upper.max()
        bounded = relaxed.usable[..., self._own_rows].all() and slack < 0.5
        return 2 * solved[:, size].magnitude.max() if bounded else np.inf

    def _banded(
        self,
        step: Activation | Product,
        forms: dict[str, Jet],
        ends: dict[str, Floats],
        several: bool,
    ) -> tuple[list[Jet], Band]:
        """Forms of an operation's result: the tightest, and if asked others that cut corners."""
        inputs = [ends[name] for name in step.reads]
        if isinstance(step, Activation):
            choices = [slopes_for(step.function, *inputs[0])]
        else:
            (a, b), (c, d) = inputs
            choices = [np.stack([c / 2 + d / 2, c, d, c, d]), np.stack([a / 2 + b / 2, a, b, b, a])]
        slopes, parts = [], []
        for name, choice in zip(step.reads, choices):
            error, finite = self._finite(forms[name].value)
            chosen = choice if several else choice[:1]
            slopes.append(np.where(finite & (np.abs(chosen) < STEEPEST), chosen, 0))
            parts.append(Jet(error, forms[name].derivative))
        if isinstance(step, Activation):
            low, high = activation_band(self.balls, step.function, slopes[0], *inputs[0])
        else:
            low, high = product_band(self.balls, (slopes[0], slopes[1]), inputs[0], inputs[1])
        band = self.balls.between(low, high)
        results = []
        for k in range(len(low)):
            factors = [self.balls.exact(slope[k]) for slope in slopes]
            first, *others = (Jet(p.value * f, p.derivative * f) for p, f in zip(parts, factors))
            total = sum(others, first)
            results.append(Jet(total.value + band[k], total.derivative))
        return results, Band(tuple(slope[0, :, 0] for slope in slopes), (high - low)[0, :, 0])

    def _finite(self, values: Balls) -> tuple[Balls, NDArray[np.bool_]]:
        """The balls with zero in place of the unbounded ones, and which were bounded."""
        lower, upper = values.bounds()
        finite = np.isfinite(upper - lower)
        if finite.all():
            return values, finite
        return self.balls.between(np.where(finite, lower, 0), np.where(finite, upper, 0)), finite

    def _joined(self, parts: list[Balls], count: int, height: int) -> Balls:
        return self.balls.concatenate([p.broadcast_to((count, height, p.shape[-1])) for p in parts])
