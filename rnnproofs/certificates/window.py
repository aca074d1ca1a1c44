"""The checker of a window loop's fixed points. They solve x = F(x, ..., x), one unknown a series.

The evidence lists cubes that each hold exactly one solution, and a tree that covers the range of
F with boxes, each of which is empty, inside such a cube, or left open.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rnnproofs.certificates.balls import Balls, Bounds
from rnnproofs.certificates.evidence import Rejected, insist
from rnnproofs.certificates.forms import Form, centred, gather
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.lyapunov import inverse
from rnnproofs.certificates.ranges import output_range
from rnnproofs.networks import Floats
from rnnproofs.support import progress

Box = Floats  # (2, series): the lower ends, then the upper ends


@dataclass(frozen=True)
class WindowPoints:
    """Tight boxes (point, series) of the fixed points, ascending, and what is known of others.

    There is no other outside the `undecided` boxes. Where the output is unbounded, that holds
    within the `region` only, and the list is never `complete`.
    """

    lower: Floats
    upper: Floats
    complete: bool
    region: Bounds | None
    undecided: list[Bounds]
    exclusive: Floats  # (2, point, series): a larger box in which each point is alone


def check_window_points(loop: Loop, evidence: Any) -> WindowPoints:
    """What the evidence proves about the loop's fixed points, or raise Rejected."""
    return Diagonal(loop).check(evidence)


class Diagonal:
    """The equation x = F(x, ..., x). It keeps its enclosures, so a search pays for each once."""

    def __init__(self, loop: Loop) -> None:
        self.loop, self.series = loop, loop.network.inputs
        self.batch = loop.batch(self.series**2)
        self.range = output_range(loop)
        self._narrowed: dict[bytes, Box] = {}
        self._isolated: dict[bytes, Box | None] = {}

    def narrow(self, boxes: Sequence[Box]) -> list[Box]:
        """For each box, one that holds all its solutions. Its ends cross if there are none."""
        fresh = [box for box in boxes if box.tobytes() not in self._narrowed]
        if fresh:
            lower, upper = np.stack(fresh, axis=1)
            center, radius = centred(lower, upper)
            residual, moved = self._newton(center, radius, Form.box(center, radius).curved())
            low, high = (moved * radius + center).bounds()
            empty = ((residual.lower > 0) | (residual.upper < 0)).any(axis=1, keepdims=True)
            low = np.where(empty, np.inf, np.maximum(low, lower))
            results = np.stack([low, np.minimum(high, upper)], axis=1)
            self._narrowed |= {box.tobytes(): result for box, result in zip(fresh, results)}
        return [self._narrowed[box.tobytes()] for box in boxes]

    def isolate(self, center: Floats, radius: float) -> Box | None:
        """A tight box for the solution in this cube, if Krawczyk's test shows exactly one."""
        centers, radii = center[None], np.full((1, self.series), radius)
        if (key := np.append(center, radius).tobytes()) not in self._isolated:
            moved = self._newton(centers, radii, Form.box(centers, radii))[1][0]
            point = np.array((moved * radius + center).bounds())
            self._isolated[key] = point if moved.magnitude.max() < 1 else None
        return self._isolated[key]

    @np.errstate(all="ignore")
    def _newton(self, center: Floats, radius: Floats, box: Form) -> tuple[Balls, Balls]:
        """F(x) - x on each box, and where a Newton step moves the box, in units of its radius."""
        balls, series = self.loop.balls, self.series
        repeated = gather([box], tuple(np.arange(self.loop.size) % series))
        value = self.loop.enclose(repeated)[1].collapsed(series)
        offset = balls.around(value.center, value.error) - center
        slopes = balls.exact(value.generators.transpose(1, 2, 0)) - radius[:, None] * np.eye(series)
        cube = balls.around(np.zeros_like(center), 1)
        newton = balls.exact(inverse(slopes.mid))
        moved = (np.eye(series) - newton @ slopes).apply(cube) - newton.apply(offset)
        return offset + slopes.apply(cube), moved

    def cube(self, center: Floats, radius: float) -> Box:
        """A box inside the cube of this centre and radius."""
        middle = self.loop.balls.exact(center)
        return np.array([(middle - radius).upper, (middle + radius).lower])

    @np.errstate(all="ignore")
    def check(self, evidence: Any) -> WindowPoints:
        """What the evidence proves, or raise Rejected."""
        try:
            roots = [
                (self._array(root["center"]), float(root["radius"])) for root in evidence["roots"]
            ]
            region = self._array(evidence["region"], 2)
            claims, opened = self._unfold(region, evidence["tree"], roots)
        except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
            raise Rejected(f"the evidence of the fixed points fails: {error}") from error
        points: list[Box] = []
        for center, radius in roots:
            point = self.isolate(center, radius) if radius > 0 else None
            if point is None:
                raise Rejected("a cube is not shown to hold exactly one fixed point")
            insist(not any(meet(point, other) for other in points), "a fixed point is listed twice")
            points.append(point)
        with progress("Checking the window's cover", len(claims)) as show:
            for first in range(0, len(claims), self.batch):
                boxes, kept = zip(*claims[first : first + self.batch])
                for narrowed, part in zip(self.narrow(boxes), kept):
                    covered = is_empty(narrowed) or (part is not None and inside(narrowed, part))
                    insist(covered, "a discarded box may hold a fixed point")
                show(first)
        order = sorted(range(len(points)), key=lambda k: tuple(points[k][0]))
        both = [(points[k], self.cube(*roots[k])) for k in order]
        (lower, upper), cubes = np.reshape(both, (-1, 2, 2, self.series)).transpose(1, 2, 0, 3)
        whole = inside(self.range, region)
        limits = None if whole else (region[0], region[1])
        return WindowPoints(lower, upper, whole and not opened, limits, _merged(opened), cubes)

    def _unfold(
        self, region: Box, tree: Any, roots: list[tuple[Floats, float]]
    ) -> tuple[list[tuple[Box, Box | None]], list[Box]]:
        """The boxes said to narrow to a part or to nothing, and those left open."""
        boxes, opened, cubes = [region], [], [self.cube(*root) for root in roots]
        claims: list[tuple[Box, Box | None]] = []
        for index, node in enumerate(tree):
            box = boxes[index]
            match node:
                case ["split", int(axis), float(cut)]:
                    boxes += halves(box, axis, cut)
                case ["narrow", part]:
                    boxes.append(self._array(part, 2))
                    claims.append((box, boxes[-1]))
                case ["empty"]:
                    claims.append((box, None))
                case ["root", int(root)]:
                    insist(inside(box, cubes[root]), "a box is not inside its root's cube")
                case _:
                    opened.append(box)
        return claims, opened + boxes[len(tree) :]

    def _array(self, data: Any, *rows: int) -> Floats:
        values = np.array(data, dtype=float).reshape(*rows, self.series)
        insist(np.isfinite(values), "a box is not finite")
        return values


def halves(box: Box, axis: int, cut: float) -> list[Box]:
    """Two boxes that cover this one, wherever the cut is."""
    left, right = box.copy(), box.copy()
    left[1, axis] = right[0, axis] = np.fmin(np.fmax(cut, box[0, axis]), box[1, axis])
    return [left, right]


def is_empty(box: Box) -> bool:
    """Whether the box's ends cross."""
    return bool((box[0] > box[1]).any())


def inside(box: Box, other: Box) -> bool:
    """Whether the box lies in the other."""
    return bool((box[0] >= other[0]).all() and (box[1] <= other[1]).all())


def meet(box: Box, other: Box) -> bool:
    """Whether two boxes share a point."""
    return bool((box[0] <= other[1]).all() and (box[1] >= other[0]).all())


def _merged(boxes: list[Box]) -> list[Bounds]:
    """A few boxes that cover these: they are joined across all but the widest gaps of series 1."""
    if not boxes:
        return []
    lower, upper = np.stack(sorted(boxes, key=lambda box: box[0, 0]), axis=1)
    gaps = lower[1:, 0] - np.maximum.accumulate(upper[:-1, 0])
    cuts = sorted(gap + 1 for gap in np.argsort(-gaps)[:15] if gaps[gap] > 1e-6)
    groups = zip(np.split(lower, cuts), np.split(upper, cuts))
    return [(lows.min(axis=0), highs.max(axis=0)) for lows, highs in groups]
