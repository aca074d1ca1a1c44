"""Finding solutions by Newton's method, and the radii with which they pass Krawczyk's test."""

from time import monotonic
from typing import Any

import numpy as np

from rnnproofs.certificates import FloatBalls, enclose
from rnnproofs.certificates.bands import in_floats, slope_in_floats
from rnnproofs.certificates.boxes import inside_any
from rnnproofs.certificates.enclosures import Jet, Jets
from rnnproofs.certificates.equations import Equations
from rnnproofs.certificates.roots import Roots, batches, krawczyk, near_inverse, repeated
from rnnproofs.networks import Arrays, Floats, tick

TIGHT = 1e-10


@np.errstate(all="ignore")
def newton(
    equations: Equations,
    starts: Floats,
    iterations: int,
    box: Any = (-np.inf, np.inf),
    deadline: float = np.inf,
) -> Floats:
    """The points to which Newton's method converges from the starts, kept within a box."""
    size = equations.state_size
    identity = np.eye(size)
    jets = Jets(Arrays(equations.weights, in_floats), slope_in_floats, lambda n: np.zeros((1, n)))
    points, found = starts, [starts[:0]]
    for _ in range(iterations):
        image = tick(equations, jets, Jet(points[:, None], identity))[0]
        slopes = np.broadcast_to(identity - image.derivative.mT, (len(points), size, size))
        residual = (points[:, None] - image.value).mT
        try:
            step = np.linalg.solve(slopes, residual)[..., 0]
        except np.linalg.LinAlgError:
            step = (near_inverse(slopes) @ residual)[..., 0]
        length = np.abs(step).max(axis=1) / (1 + np.abs(points).max(axis=1))
        moved = points - step / np.maximum(1, 2 * length)[:, None]
        found.append(moved[length < 1e-11])
        points = np.clip(moved[length >= 1e-11], *box)
        if not len(points) or monotonic() > deadline:
            break
    return np.concatenate(found)


class RootList:
    """The solutions certified so far."""

    def __init__(self, equations: Equations, roots: Roots | None = None) -> None:
        self.equations = equations
        self.roots = roots or Roots(*np.empty((3, 0, equations.state_size)))

    def __len__(self) -> int:
        return len(self.roots.centres)

    def holds(self, boxes: Floats) -> np.ndarray:
        """Which boxes can hold no solution but a listed one."""
        return inside_any(boxes[..., : self.equations.state_size], self.roots.exclusive)

    def add(self, points: Floats) -> None:
        """Certify and list those of these approximate solutions that are new."""
        points = points[~self.holds(np.stack([points, points]))]
        points = points[np.unique(np.round(points, 9) + 0.0, axis=0, return_index=True)[1]]
        if len(points) == 1 and not len(self):  # perhaps it is alone in all of space
            self.merge(_certified(self.equations, points, np.inf, attempts=1))
            points = points[len(self) :]
        for part in batches(*points.shape):
            self.merge(_certified(self.equations, points[part], 0.1, attempts=12))

    def merge(self, more: Roots) -> None:
        """List those of some certified solutions that are new."""
        if not len(more.centres):
            return
        joined = Roots(*np.concatenate([self.roots, more], axis=1))
        self.roots = joined.select(~repeated(joined.tight, FloatBalls))

    def in_order(self) -> Roots:
        """The list, sorted by state."""
        states = enclose(self.equations, FloatBalls.exact(self.roots.centres))[1].mid
        return self.roots.select(np.lexsort(np.round(states, 9).T[::-1]))


@np.errstate(all="ignore")
def _certified(equations: Equations, centres: Floats, reach: float, attempts: int) -> Roots:
    """The points that pass Krawczyk's test with room to spare, each with a wide reach."""
    identity, found = np.eye(equations.state_size), []
    reaches = reach * np.maximum(1, np.abs(centres))
    for attempt in range(attempts):
        step, matrices = krawczyk(equations, FloatBalls, centres, reaches)
        step += 0.01 * step.max(axis=1, keepdims=True) + 1e-16 * np.maximum(1, np.abs(centres))
        radii = (near_inverse(identity - 1.02 * matrices) @ (1.5 * step)[..., None])[..., 0]
        moved = step + 1.01 * (matrices @ radii[..., None])[..., 0]
        passed = (
            (radii > 0) & (moved < radii) & (radii + 1e-15 * np.abs(centres) < reaches / 4)
        ).all(axis=1)
        passed &= radii.max(axis=1) < np.maximum(TIGHT, 3 * step.max(axis=1))
        found.append(np.stack([centres, radii, reaches])[:, passed])
        if passed.all():
            break
        # The matrices grow about in proportion to the reach.
        once = matrices.sum(axis=2, keepdims=True)
        growth = (matrices @ once).sum(axis=1) / once.sum(axis=1)
        shrinking = np.fmin(np.fmax(0.7 / growth, 1 / 30), 0.5 / (1 + attempt))
        centres, reaches = centres[~passed], (reaches * shrinking)[~passed]
    return Roots(*np.concatenate(found, axis=1))
