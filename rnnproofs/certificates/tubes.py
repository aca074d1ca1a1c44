"""Carrying a set of states along an orbit, without the blow-up that boxes suffer.

Each step is enclosed as an affine map on a small box. Errors gather in an ellipsoid, which a
linear map turns into an ellipsoid again, so a spiral of any length loses nothing to wrapping.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnnproofs.certificates.evidence import Rejected
from rnnproofs.certificates.forms import ROUNDING, Form, inflated
from rnnproofs.certificates.loop import Loop
from rnnproofs.networks import Floats
from rnnproofs.support import progress

# The least radius of a box around the orbit. Its square is near the rounding.
NEARBY = 2.0**-25


class TooSensitive(Rejected):
    """The orbit's enclosure grew too wide after so many steps."""

    def __init__(self, steps: int) -> None:
        super().__init__("the orbit is too sensitive to follow")
        self.steps = steps


class Linear(NamedTuple):
    """A map on a box: at the box's centre plus d, it is `center + matrix @ d`, up to the error."""

    center: Floats
    matrix: Floats
    error: Floats

    def reach(self, radius: Floats) -> Floats:
        """How far the map is from its centre, within this radius of the box's centre."""
        return inflated(np.abs(self.matrix) @ radius + self.error, len(radius) + 2)


def linear_steps(
    loop: Loop, centers: Floats, radius: Floats, held: Floats, threshold: float = 0.0
) -> Iterator[tuple[Linear, Linear]]:
    """The next state and the output around each centre.

    Where `held` is not NaN, the loop is changed so that the state's unit takes that value.
    """
    following, output = loop.enclose(
        Form.box(centers, np.tile(radius, (len(centers), 1))), threshold
    )
    free = np.isnan(held)
    following = following.mapped(1.0 * free, np.where(free, following.center, held), 0.0)
    return zip(*(_members(form, radius, len(centers)) for form in (following, output)))


def _members(form: Form, radius: Floats, count: int) -> Iterator[Linear]:
    matrices = form.generators.transpose(1, 2, 0) / radius
    errors = inflated(form.error + ROUNDING * form.size)
    for member in np.arange(count) % len(form.center):  # A constant is shared by the batch.
        yield Linear(form.center[member], matrices[member], errors[member])


@dataclass(frozen=True)
class Tube:
    """The states `center + lead @ t + s + e`, with |t_k| <= 1, |e| <= error and s in an ellipsoid.

    The ellipsoid holds the s with (u @ s)**2 <= u @ shape @ u for every u.
    """

    center: Floats
    lead: Floats
    shape: Floats
    error: Floats

    @staticmethod
    def around(center: Floats, lead: Floats) -> "Tube":
        """The states `center + lead @ t`."""
        return Tube(center, lead, np.zeros((center.size, center.size)), np.zeros(center.size))

    @property
    def blur(self) -> Floats:
        """A bound on s + e."""
        return inflated(np.sqrt(self.shape.diagonal()) + self.error)

    @property
    def radius(self) -> Floats:
        """How far each unit can be from its centre."""
        return inflated(np.abs(self.lead).sum(axis=1) + self.blur, self.lead.shape[1] + 2)

    def moved(self, units: NDArray[np.bool_], values: Floats) -> "Tube":
        """The tube with these units' centres at the given values."""
        return replace(self, center=np.where(units, values, self.center))

    def advanced(self, step: Linear, center: Floats) -> "Tube":
        """The tube's image about a new centre. The step must hold on the whole tube."""
        size, magnitudes = len(center), np.abs(step.matrix)
        # By Cauchy and Schwarz this holds s + e, whatever the positive weight.
        weight = inflated(np.sqrt(self.shape.trace()))
        joined = self.shape / weight + np.diag(self.error)
        joined *= inflated(weight + self.error.sum(), size + 2)
        rounding = (2 * size + 16) * ROUNDING
        loss = rounding * magnitudes @ (np.abs(joined) @ magnitudes.sum(axis=0))
        shape = step.matrix @ joined @ step.matrix.T
        shape = (shape + shape.T) / 2 + np.diag(inflated(loss))
        lead_loss = rounding * (magnitudes @ np.abs(self.lead).sum(axis=1))
        error = inflated(step.error + np.abs(step.center - center) + lead_loss)
        return Tube(center, step.matrix @ self.lead, shape, error)


def follow(
    loop: Loop, start: Floats, steps: int, held: Floats, threshold: float, deadline: float
) -> tuple[Tube, Floats, Floats]:
    """Enclose the exact orbit: its last state, and the centre and radius of each step's output."""
    # The float orbit only places the boxes, which lets many steps be enclosed at once.
    guide = loop.run(start, steps)[0]
    tube, done = Tube.around(start, np.zeros((start.size, 0))), 0
    centers, radii = np.empty((2, steps, loop.network.outputs))
    with progress("Following the forecast", steps) as show:
        while done < steps:
            keep_to(deadline)
            scale = np.maximum(1, np.abs(tube.center))
            if not (tube.radius < scale).all():
                raise TooSensitive(done)
            box = np.maximum(16 * tube.radius, NEARBY * scale)
            # Below the box's own curvature, a threshold would be passed at every tick.
            level = threshold and max(threshold, 256 * box.max() ** 2)
            ahead = guide[done : min(done + loop.batch(loop.size), steps)]
            for step, output in linear_steps(loop, ahead, box, held, level):
                radius = tube.radius
                if not (radius <= box).all():
                    break
                centers[done], radii[done] = output.center, output.reach(radius)
                done += 1
                tube = tube.advanced(step, guide[done])
            show(done)
    return tube, centers, radii


def keep_to(deadline: float) -> None:
    """Raise TimeoutError once this time on the monotonic clock has passed."""
    if monotonic() > deadline:
        raise TimeoutError
