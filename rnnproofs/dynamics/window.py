"""The search for all fixed points of a window loop: Newton's method, then branch and prune."""

from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np

from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.lyapunov import inverse
from rnnproofs.certificates.window import Box, Diagonal, WindowPoints, halves, inside, is_empty
from rnnproofs.dynamics.estimates import NUDGE
from rnnproofs.dynamics.fate import roomy
from rnnproofs.networks import Floats
from rnnproofs.support import progress

MAX_BOXES = 50_000  # for each series
FINEST = 1e-7  # A box this narrow is not split: it is a double root, or part of a continuum.
RADII = (2.0**-24, 2.0**-28, 2.0**-20, 2.0**-32)


@np.errstate(all="ignore")
def prove_window_points(
    loop: Loop, deadline: float, reach: float = 16.0
) -> tuple[dict[str, Any], WindowPoints]:
    """The evidence for a window loop's fixed points, and the findings as checked.

    Where the output is unbounded, the search covers values up to `reach`. The deadline or Ctrl-C
    leaves the boxes not yet examined undecided.
    """
    search = WindowSearch(loop, reach)
    try:
        search.find(deadline)
        search.cover(deadline)
    except KeyboardInterrupt:
        loop.interrupted = True
    roots = [{"center": center.tolist(), "radius": radius} for center, radius, _ in search.roots]
    evidence = {"roots": roots, "region": search.region.tolist(), "tree": search.tree}
    points = search.diagonal.check(evidence)
    # A box may grow only within the cube in which its point is alone.
    tight = np.array([points.lower, points.upper])
    lower, upper = np.clip(roomy(*tight), *(tight + points.exclusive) / 2)
    return evidence, replace(points, lower=lower, upper=upper)


class WindowSearch:
    """The roots found so far with their cubes, and the tree of boxes, breadth first."""

    def __init__(self, loop: Loop, reach: float) -> None:
        self.loop, self.diagonal = loop, Diagonal(loop)
        bounds = self.diagonal.range
        finite = np.abs(bounds) < 1e9
        # The margin lets a recheck, which rounds differently, see the whole range covered.
        margin = np.array([[-1e-4], [1e-4]]) * np.abs(np.where(finite, bounds, 0)).max(initial=1e-3)
        self.region = np.where(finite, bounds + margin, np.array([[-reach], [reach]]))
        self.roots: list[tuple[Floats, float, Box]] = []
        self.tree: list[list[Any]] = []
        self.refused: list[Floats] = []

    def find(self, deadline: float) -> None:
        """Certify the roots that Newton's method reaches from starts spread over the region."""
        generator, series = np.random.default_rng(0), self.diagonal.series
        central = np.clip([[-1], [1.5]], *self.region)
        shape = (16 * series, series)
        starts = [generator.uniform(low, high, shape) for low, high in (central, self.region)]
        for center in self._newton(np.vstack(starts), deadline):
            if len(self.refused) < 4 and (not self.roots or monotonic() < deadline):
                self._adopt(center)

    def cover(self, deadline: float) -> None:
        """Examine boxes until none is left, or the deadline or the limit on boxes is reached."""
        boxes, tree, batch = [self.region], self.tree, self.diagonal.batch
        limit, total = MAX_BOXES * self.diagonal.series, self._volume(self.region)
        remaining = total
        with progress("Ruling out other fixed points", total) as show:
            while len(tree) < len(boxes) < limit and monotonic() < deadline:
                pending = boxes[len(tree) : len(tree) + batch]
                self.diagonal.narrow([box for box in pending if self._owner(box) is None])
                for box in pending:
                    node, children = self._decide(box, deadline)
                    tree.append(node)
                    boxes += children
                    remaining += sum(map(self._volume, children)) - self._volume(box)
                show(total - remaining)

    def _decide(self, box: Box, deadline: float) -> tuple[list[Any], list[Box]]:
        if (owner := self._owner(box)) is not None:
            return ["root", owner], []
        (narrowed,), widths = self.diagonal.narrow([box]), box[1] - box[0]
        if is_empty(narrowed):
            return ["empty"], []
        # The margin lets a recheck confirm the step.
        margin = (narrowed[1] - narrowed[0]) / 16 + 1e-12 * (1 + np.abs(narrowed).max(axis=0))
        part = np.clip(narrowed + margin * [[-1], [1]], *box)
        if (part[1] - part[0]).max() < 0.6 * widths.max():
            return ["narrow", part.tolist()], [part]
        if widths.max() > FINEST * max(1, np.abs(box).max()) / 64:
            axis = int(widths.argmax())
            cut = float(box[:, axis].mean())
            return ["split", axis, cut], halves(box, axis, cut)
        if len(self.refused) < 16 and monotonic() < deadline:
            self._adopt(box.mean(axis=0))
        owner = self._owner(box)
        return ["open"] if owner is None else ["root", owner], []

    def _owner(self, box: Box) -> int | None:
        return next((k for k, (_, _, cube) in enumerate(self.roots) if inside(box, cube)), None)

    def _adopt(self, center: Floats) -> None:
        """List the root at this point, if it is new and can be isolated."""
        scale = max(1, np.abs(center).max())
        known = [(point, 2 * radius) for point, radius, _ in self.roots]
        known += [(point, FINEST * scale) for point in self.refused]
        if any(np.abs(center - point).max() <= distance for point, distance in known):
            return
        options = []
        for radius in RADII:
            point = self.diagonal.isolate(center, radius * scale)
            if point is not None:
                options.append((np.ptp(point, axis=0).max(), radius * scale))
                if options[-1][0] < 5e-9:
                    break
        if not options:
            self.refused.append(center)
            return
        radius = float(min(options)[1])
        self.roots.append((center, radius, self.diagonal.cube(center, 0.99 * radius)))

    def _newton(self, points: Floats, deadline: float) -> Floats:
        """The solutions that damped Newton steps reach from these points."""
        series, found = self.diagonal.series, []
        nudges = NUDGE * np.eye(series + 1, series, -1)
        for iteration in range(30):
            probes = (points[:, None] + nudges).reshape(-1, series)
            values = self.loop.step(np.tile(probes, self.loop.size // series))[1] - probes
            values = values.reshape(len(points), series + 1, series)
            slopes = (values[:, 1:] - values[:, :1]).mT / NUDGE
            steps = (inverse(slopes) @ values[:, 0, :, None])[..., 0]
            scale = np.maximum(1, np.abs(points))
            points = points - np.clip(steps, -scale / 2, scale / 2)
            done = ((np.abs(steps) + np.abs(values[:, 0])) / scale).max(axis=1) < 1e-11
            found.append(points[done])
            points = points[~done & np.isfinite(points).all(axis=1)]
            if not len(points) or (iteration > 8 and monotonic() > deadline):
                break
        return np.vstack(found)

    @staticmethod
    def _volume(box: Box) -> float:
        return float(np.prod(box[1] - box[0]))
