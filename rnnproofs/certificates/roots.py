"""Existence and uniqueness of solutions, by Krawczyk's test.

With C near the inverse of I - G', let M bound |I - C (I - G')| within `reach` of a centre c. If
|C (c - G(c))| + M r < r, then x -> x - C (x - G(x)) maps the box c +- r into itself and contracts
the whole reach. So there is a solution in that box, and no other within the reach.
"""

from typing import Any, NamedTuple

import numpy as np

from rnnproofs.certificates.balls import Balls, above, below
from rnnproofs.certificates.enclosures import enclose, linearise
from rnnproofs.certificates.equations import Equations
from rnnproofs.certificates.evidence import insist
from rnnproofs.networks import Floats

BATCH_ENTRIES = 2**17


class Roots(NamedTuple):
    """Claimed solutions. Each array is (solutions, unknowns)."""

    centres: Floats
    radii: Floats
    reaches: Floats

    def select(self, index: Any) -> "Roots":
        """Some of the solutions."""
        return Roots(*(part[index] for part in self))

    @property
    def tight(self) -> Floats:
        """Boxes (2, solutions, unknowns) that each hold a solution."""
        return np.stack([below(self.centres - self.radii), above(self.centres + self.radii)])

    @property
    def exclusive(self) -> Floats:
        """Boxes, rounded inward, that each hold no solution but their own."""
        inner = np.stack([above(self.centres - self.reaches), below(self.centres + self.reaches)])
        return np.where(self.reaches == np.inf, [[[-np.inf]], [[np.inf]]], inner)


@np.errstate(all="ignore")
def krawczyk(
    equations: Equations, balls: type[Balls], centres: Floats, reaches: Floats
) -> tuple[Floats, Floats]:
    """Bounds on |C (c - G(c))|, and the matrices M."""
    identity = np.eye(equations.state_size)
    slopes = identity - linearise(equations, balls.around(centres, reaches)).jacobian
    inverse = balls.exact(near_inverse(slopes.mid))
    points = balls.exact(centres)
    step = inverse.apply(points - enclose(equations, points)[0])
    return step.magnitude, (identity - inverse @ slopes).magnitude


def near_inverse(matrices: Floats) -> Floats:
    """Approximate inverses, and something harmless where there is none."""
    finite = np.where(np.abs(matrices) < 1e150, matrices, 0)
    singular = np.linalg.slogdet(finite).sign == 0
    return np.linalg.inv(np.where(singular[..., None, None], np.eye(finite.shape[-1]), finite))


def batches(count: int, size: int) -> list[slice]:
    """Parts of a list of matrices of this size, each small enough for the processor's cache."""
    length = max(1, BATCH_ENTRIES // size**2)
    return [slice(first, first + length) for first in range(0, count, length)]


def check_roots(equations: Equations, balls: type[Balls], roots: Roots) -> None:
    """Reject the claim unless each tight box holds a solution of its own, alone in its reach."""
    insist((roots.radii > 0) & (roots.radii <= roots.reaches), "a radius is out of range")
    for part in batches(*roots.centres.shape):
        step, matrices = krawczyk(equations, balls, roots.centres[part], roots.reaches[part])
        moved = balls.exact(matrices).apply(roots.radii[part]) + step
        insist(moved.upper < roots.radii[part], "a fixed point fails Krawczyk's test")
    insist(~repeated(roots.tight, balls), "two fixed points are not proved distinct")


def repeated(boxes: Floats, balls: type[Balls]) -> np.ndarray:
    """Which boxes meet an earlier one. Only those whose shadows on a line meet are compared."""
    direction = np.sqrt(np.arange(2, 2 + boxes.shape[-1]) + np.pi)
    start, stop = (balls.between(*boxes) @ direction).bounds()
    order = np.argsort(start)
    last = np.searchsorted(start[order], stop[order], side="right")
    found = np.zeros(len(order), dtype=bool)
    for k in np.flatnonzero(last > np.arange(len(order)) + 1):
        box, others = order[k], order[k + 1 : last[k]]
        meets = (boxes[0, others] <= boxes[1, box]) & (boxes[0, box] <= boxes[1, others])
        found[np.maximum(box, others[meets.all(axis=-1)])] = True
    return found
