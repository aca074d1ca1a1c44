"""Whether a closed network is a contraction, so that every start reaches one fixed point.

Every orbit soon enters a box, found by iterating on all of space. The map must shrink distances
there, in a weighted maximum norm or in the Euclidean norm.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rnnproofs.certificates.activations import activate, slope
from rnnproofs.certificates.balls import Balls, above
from rnnproofs.certificates.enclosures import BallArithmetic, enclose, linearise
from rnnproofs.certificates.roots import near_inverse
from rnnproofs.networks import Network, tick

SQUARINGS = 6


@np.errstate(all="ignore")
def is_contraction(closed: Network, balls: type[Balls]) -> bool:
    """True only if it is proved. The test is sufficient, not necessary."""
    size = closed.state_size
    box, finite = balls.around(np.zeros(size), np.inf), -1
    while finite < (finite := int(np.isfinite(box.magnitude).sum())):
        box = enclose(closed, box)[0]
    sizes = linearise(closed, box).jacobian.magnitude
    scales = np.abs(near_inverse(np.eye(size) - sizes).sum(axis=1))
    if ((balls.exact(sizes) @ scales).upper < scales).all():
        return True
    start = Change(box, balls.exact(np.eye(size)), 0.0)
    return bool(tick(closed, Changes(closed, balls), start)[0].gain < 1)


def spectral_norm(matrix: Balls) -> float:
    """A float above the 2-norm: a root of the largest row sum of a power of the Gram matrix."""
    power = matrix @ matrix.mT if matrix.shape[0] < matrix.shape[1] else matrix.mT @ matrix
    for _ in range(SQUARINGS):
        power = power @ power
    norm = matrix.exact(power.magnitude).sum().upper.max()
    for _ in range(SQUARINGS + 1):
        norm = above(np.sqrt(norm))
    return float(norm)


@dataclass(frozen=True)
class Change:
    """A group over the box. A step d of the state moves it by d `linear`, within `rest` |d|."""

    values: Balls
    linear: Balls | None
    rest: float

    @property
    def gain(self) -> float:
        """How much the group can move for each unit that the state moves."""
        return self.rest if self.linear is None else _up(spectral_norm(self.linear) + self.rest)

    def __neg__(self) -> "Change":
        return Change(-self.values, None if self.linear is None else -self.linear, self.rest)

    def __add__(self, other: "Change") -> "Change":
        parts = [change.linear for change in (self, other) if change.linear is not None]
        linear = sum(parts[1:], parts[0]) if parts else None
        return Change(self.values + other.values, linear, _up(self.rest + other.rest))

    def __mul__(self, other: "Change") -> "Change":
        rest = _scaled(self.gain, other.values) + _scaled(other.gain, self.values)
        return Change(self.values * other.values, None, _up(rest))


class Changes:
    """The arithmetic of `networks.tick` on `Change`."""

    def __init__(self, closed: Network, balls: type[Balls]) -> None:
        self.base = BallArithmetic(closed.weights, balls)

    def bias(self, name: str) -> Change:
        return Change(self.base.bias(name), None, 0.0)

    def transform(self, name: str, vector: Change) -> Change:
        linear = None if vector.linear is None else self.base.transform(name, vector.linear)
        rest = vector.rest and _up(vector.rest * spectral_norm(self.base.transposed[name]))
        return Change(self.base.transform(name, vector.values), linear, rest)

    def activate(self, function: str, vector: Change) -> Change:
        rest = _scaled(vector.gain, slope(function, vector.values))
        return Change(activate(function, vector.values), None, rest)

    def gather(self, vectors: Sequence[Change], units: Sequence[int]) -> Change:
        values = self.base.gather([vector.values for vector in vectors], units)
        linear = None
        if any(vector.linear is not None for vector in vectors):
            parts = [v.linear or values.exact(np.zeros((1, *v.values.shape))) for v in vectors]
            height = max(part.shape[0] for part in parts)
            parts = [part.broadcast_to((height, part.shape[1])) for part in parts]
            linear = self.base.gather(parts, units)
        rests = values.exact([vector.rest for vector in vectors])
        square = (rests @ rests * float(np.bincount(units).max())).upper
        return Change(values, linear, _up(np.sqrt(square)) if rests.mid.any() else 0.0)


def _scaled(gain: float, factors: Balls) -> float:
    return _up(gain * factors.magnitude.max())


def _up(rounded: ArrayLike) -> float:
    return float(above(rounded))
