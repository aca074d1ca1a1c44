"""The choices in one round of branch and bound: multipliers for each box, and where to cut it."""

import numpy as np

from rnnproofs.certificates.relaxation import Integers, Relaxation, Relaxed
from rnnproofs.dynamics.blame import blame_for
from rnnproofs.dynamics.simplex import best_multipliers
from rnnproofs.networks import Floats, Product

WORTHWHILE = 0.02  # a bound is kept only if it removes this share of its interval
STALLED = 0.88  # a box is cut when a round leaves it this share of its size
EAGER = 0.5  # the same, while there are too few boxes to pay for a round
NEGLIGIBLE = 0.002  # a target with this share of the largest blame is not tightened
NOISE = 1e-13  # below this blame, cutting a box cannot improve its relaxation
NARROW = 0.05  # a box this narrow is closing in on a solution
SCALE = 0.2  # how fast the worthwhile share grows as a target's blame falls
FLOOD = 50_000  # with this many boxes given up, no box is cut any more
PROGRAM_WORK = 2**34  # operations for one box, so that a round of a large network ends in seconds


class Proposal:
    """The search's advice for one round. It keeps its choices, which become the evidence.

    Afterwards `stuck` tells which boxes neither shrank nor can usefully be cut. A double root
    leaves a few such boxes and a continuum no end of them, so the more that have been `given_up`,
    the coarser the boxes at which cutting stops.
    """

    def __init__(self, relaxation: Relaxation, eager: bool, given_up: int) -> None:
        self.relaxation, self.eager = relaxation, eager
        self.noise = NOISE + (given_up / FLOOD) ** 4

    @np.errstate(all="ignore")
    def bounding(self, relaxed: Relaxed) -> tuple[Integers, Floats]:
        """The duals of the linear programs that shrink a target noticeably."""
        self.boxes, self.blame = relaxed.boxes, blame_for(self.relaxation, relaxed)
        size = self.relaxation.unknowns
        lower, upper = self.boxes[..., :size]
        narrow = (upper - lower).max(axis=1) < NARROW
        # The solver wants the unknowns in [-1, 1].
        matrices = relaxed.rows.mid[:, :size]
        shift = (lower + upper)[:, None] / 2 @ matrices
        low, high = relaxed.rows[:, size:].bounds()
        ends = np.where(relaxed.usable, -np.hstack([high, low]) - shift, [[-np.inf], [np.inf]])
        goals = self._goals(relaxed, narrow) - shift[..., : len(self.relaxation.targets)]
        scaled = matrices * ((upper - lower)[..., None] / 2)
        self.aims, self.multipliers = best_multipliers(scaled, ends, goals)
        # Twelve bits are plenty for a wide box, and nearly halve the certificate.
        bits = self.multipliers.view(np.uint32)
        bits[~narrow] = (bits[~narrow] + 0x800) & 0xFFFFF000
        return self.aims, self.multipliers

    @np.errstate(all="ignore")
    def cutting(self, tightened: Floats) -> tuple[Integers, Floats]:
        """Cut each box that has stopped shrinking, at the place that is most to blame."""
        boxes, blame = self.boxes, self.blame
        widths = boxes[1] - boxes[0]
        # What is lost of a width near the rounding error is only the padding.
        real = widths > 10 * NOISE * np.maximum(1, np.abs(boxes[0]))
        left = np.where(real, np.nan_to_num((tightened[1] - tightened[0]) / widths, nan=1), 1)
        weights = blame + 1e-300
        shrunk = (left * weights).sum(axis=1) / weights.sum(axis=1)
        places = np.argmax(blame * left**2, axis=1)
        lower, upper = tightened[:, np.arange(len(places)), places]
        cuts = self._middles(lower, upper)
        size = np.maximum(1, np.abs(boxes[..., : self.relaxation.unknowns]).max(axis=(0, 2)))
        futile = (blame.max(axis=1) < self.noise * size) | ~(upper - lower > 1e-11 * np.abs(cuts))
        self.stuck = (shrunk > STALLED) & futile & (left.min(axis=1) > 0.5)
        cut = (shrunk > (EAGER if self.eager else STALLED)) & ~futile
        self.places, self.cuts = np.where(cut, places, -1), np.where(cut, cuts, 0)
        return self.places, self.cuts

    def _goals(self, relaxed: Relaxed, narrow: np.ndarray) -> Floats:
        """For each target's form, the low and high values past which a bound is worth having."""
        targets = self.relaxation.targets
        lower, upper = self.boxes[..., targets]
        importance = self.blame[:, targets] / self.blame.max(axis=1, keepdims=True)
        always = (targets < self.relaxation.unknowns) | narrow[:, None]
        share = WORTHWHILE / np.where(always, 1, importance) ** SCALE
        programs = PROGRAM_WORK // (2 * self.relaxation.unknowns**2 * self.relaxation.rows)
        wanted = always | (importance >= NEGLIGIBLE)
        np.put_along_axis(wanted, np.argsort(-importance)[:, programs:], False, axis=1)
        margin = np.where(wanted, share * (upper - lower), np.nan)
        low, high = relaxed.errors.bounds()
        return np.stack([lower + margin - low, upper - margin - high], axis=1)

    def _middles(self, lower: Floats, upper: Floats) -> Floats:
        """Midpoints drawn toward zero, where activations bend and products change sign."""
        gated = any(isinstance(step, Product) for step in self.relaxation.steps.values())
        scale = 0.5 if gated else 2
        middle = scale * np.sinh((np.arcsinh(lower / scale) + np.arcsinh(upper / scale)) / 2)
        straddles = np.minimum(-lower, upper) > (upper - lower) / 10
        return np.nan_to_num(np.where(gated & straddles, 0, middle), posinf=1e3, neginf=-1e3)


@np.errstate(all="ignore")
def padded(boxes: Floats) -> Floats:
    """Slightly larger boxes with short mantissas. The margin absorbs a recheck's other rounding."""
    scale = np.minimum(boxes[1] - boxes[0], np.maximum(np.abs(boxes), 1))
    grid = np.exp2(np.floor(np.log2(scale / 2048 + 4e-15 * np.abs(boxes) + 1e-17)))
    ends = np.stack([np.floor(boxes[0] / grid[0] - 0.5), np.ceil(boxes[1] / grid[1] + 0.5)]) * grid
    return np.where(np.isfinite(ends), ends, boxes)
