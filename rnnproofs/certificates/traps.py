"""Traps: boxes near which the loop contracts, so that an orbit inside converges.

In units of the box's radius, `period` steps are t -> A t + w(t), where `push` bounds both w and
how fast it changes. The sum of |A**k| push over all k is the gain. If it is below 1, then the box
holds exactly one fixed point, within the gain of its centre, and every orbit that stays in the box
converges to it. An orbit from t stays if no |A**k t| exceeds 1 - gain.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rnnproofs.certificates.balls import Bounds
from rnnproofs.certificates.forms import ROUNDING, ends, inflated
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.tubes import Tube, keep_to, linear_steps
from rnnproofs.networks import Floats

MAX_POWERS = 2_000_000
HOPELESS = 1e3  # A gain past this is not worth summing.


@dataclass(frozen=True, eq=False)
class Trap:
    """A box of states, and what `period` steps do to it. `entry` is an orbit's enclosure."""

    loop: Loop
    center: Floats
    radius: Floats
    period: int
    held: Floats
    deadline: float
    entry: Tube | None = None

    @cached_property
    def _lap(self) -> tuple[Tube, Floats, Floats]:
        tube, states, outputs = Tube.around(self.center, np.diag(self.radius)), [], []
        for _ in range(self.period):
            keep_to(self.deadline)
            radius = tube.radius
            step, output = next(linear_steps(self.loop, tube.center[None], radius, self.held))
            states.append(ends(tube.center, radius))
            outputs.append(ends(output.center, output.reach(radius)))
            tube = tube.advanced(step, step.center)
        return tube, np.array(states), np.array(outputs)

    @property
    def states(self) -> Bounds:
        """Bounds (phase, unit) on the states of one lap from anywhere in the box."""
        return self._lap[1][:, 0], self._lap[1][:, 1]

    @property
    def outputs(self) -> Bounds:
        """Bounds (phase, output) on the outputs of that lap."""
        return self._lap[2][:, 0], self._lap[2][:, 1]

    @cached_property
    def _response(self) -> tuple[Floats, float]:
        tube, entry = self._lap[0], self.entry
        push = tube.blur + np.abs(tube.center - self.center) + ROUNDING * tube.radius
        offset, blur = np.zeros_like(push), 0.0
        if entry:
            offset = (entry.center - self.center) / self.radius
            blur = inflated(entry.radius / self.radius).max()
        matrix = tube.lead / self.radius[:, None]
        return respond(matrix, inflated(push / self.radius), offset, blur, self.deadline)

    @property
    def gains(self) -> Floats:
        """How far a fixed point in the box can be from its centre, in units of the radius."""
        return self._response[0]

    @property
    def holds(self) -> bool:
        """Whether the box has exactly one fixed point, and the entry converges to it."""
        return bool(inflated(self.gains.max() + self._response[1]) < 1)

    def scaled(self, factor: float) -> "Trap":
        """A box of the same centre and proportions."""
        return replace(self, radius=inflated(factor * self.radius), entry=None)


def respond(
    matrix: Floats, push: Floats, offset: Floats, blur: float, deadline: float
) -> tuple[Floats, float]:
    """Bound the sum of |A**k| push, and the largest entry of any A**k t near the offset."""
    size, distance = len(push), np.abs(offset).max()
    rounding = (size + 4) * ROUNDING
    slip, blur = rounding * np.abs(matrix).sum(axis=1).max(), blur + rounding * distance
    power, gains, peak, norms, top = np.eye(size), np.zeros(size), 0.0, 0.0, 0.0
    strongest = push.max()
    for count in range(MAX_POWERS):
        keep_to(deadline)
        magnitudes = np.abs(power)
        norm = magnitudes.sum(axis=1).max()
        # Treat each product's rounding, and dropping this power, as defects of total norm `leak`.
        # A true power then errs by top * leak / (1 - leak), and all by norms * leak / (1 - leak).
        leak = slip * norms + norm
        if count and top * leak < 2.0**-5 and norms * leak * strongest < gains.max() / 32:
            gains = inflated(gains + 2 * norms * leak * strongest, count + size)
            return gains, float(inflated(peak + 2 * top * leak * (distance + blur), size + 16))
        gains, norms, top = gains + magnitudes @ push, norms + norm, max(top, norm)
        peak = np.maximum(peak, np.abs(power @ offset).max() + norm * blur)
        if not (gains.max() < HOPELESS and slip * norms * top < 2.0**-6):
            break
        power = matrix @ power
    return np.full(size, np.inf), np.inf
