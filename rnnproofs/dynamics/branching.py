"""One round of branch and bound: tighten some boxes by linear programs, and cut those that stall."""

import numpy as np

from rnnproofs.certificates.relaxation import Integers, Relaxation, Relaxed
from rnnproofs.dynamics.simplex import best_multipliers
from rnnproofs.networks import Activation, Affine, Copy, Floats, Product

WORTHWHILE = 0.025  # a bound is kept only if it removes this share of its interval
STALLED = 0.85  # a box is cut when a round leaves it this share of its size
NEGLIGIBLE = 0.002  # a target with this share of the largest blame is not tightened
NOISE = 1e-13  # below this blame, cutting a box cannot improve its relaxation
MIX = 2
EAGER = 0.5


class Proposal:
    """The search's advice for one round. It keeps its choices, which become the evidence."""

    def __init__(self, relaxation: Relaxation, eager: bool) -> None:
        self.relaxation, self.eager = relaxation, eager

    @np.errstate(all="ignore")
    def bounding(self, relaxed: Relaxed) -> tuple[Integers, Floats]:
        """The duals of the linear programs that shrink a target noticeably."""
        self.boxes, self.blame = relaxed.boxes, _blame(self.relaxation, relaxed)
        programs = _programs(self.relaxation, relaxed, self.blame)
        self.aims, self.multipliers = best_multipliers(*programs)
        return self.aims, self.multipliers

    @np.errstate(all="ignore")
    def cutting(self, tightened: Floats) -> tuple[Integers, Floats]:
        """Cut each box that has stopped shrinking, at the place that is most to blame."""
        boxes, blame = self.boxes, self.blame
        left = np.nan_to_num((tightened[1] - tightened[0]) / (boxes[1] - boxes[0]), nan=1)
        weights = blame + 1e-300
        shrunk = (left * weights).sum(axis=1) / weights.sum(axis=1)
        places = np.argmax(blame * left**2, axis=1)
        lower, upper = tightened[:, np.arange(len(places)), places]
        cuts = _cuts(lower, upper)
        size = np.maximum(1, np.abs(boxes[..., : self.relaxation.unknowns]).max(axis=(0, 2)))
        futile = (blame.max(axis=1) < NOISE * size) | ~(upper - lower > 1e-11 * np.abs(cuts))
        self.stuck = (shrunk > STALLED) & futile & (left.min(axis=1) > 0.5)
        cut = (shrunk > (EAGER if self.eager else STALLED)) & ~futile
        self.places, self.cuts = np.where(cut, places, -1), np.where(cut, cuts, 0)
        return self.places, self.cuts


@np.errstate(all="ignore")
def padded(boxes: Floats) -> Floats:
    """Slightly larger boxes with short mantissas. The margin absorbs another platform's rounding."""
    scale = np.minimum(boxes[1] - boxes[0], np.maximum(np.abs(boxes), 1))
    grid = np.exp2(np.floor(np.log2(scale / 2048 + 4e-15 * np.abs(boxes) + 1e-17)))
    padded = (
        np.stack([np.floor(boxes[0] / grid[0] - 0.5), np.ceil(boxes[1] / grid[1] + 0.5)]) * grid
    )
    return np.where(np.isfinite(padded), padded, boxes)


def _programs(
    relaxation: Relaxation, relaxed: Relaxed, blame: Floats
) -> tuple[Floats, Floats, Floats]:
    """The arguments of `best_multipliers`, about each box's centre."""
    size, targets = relaxation.unknowns, relaxation.targets
    lower, upper = relaxed.boxes
    centre, radius = (lower + upper)[:, None, :size] / 2, (upper - lower)[:, :size, None] / 2
    matrices = relaxed.rows.mid[:, :size]
    shift = centre @ matrices
    low, high = relaxed.rows[:, size:].bounds()
    ends = np.where(
        relaxed.usable, -np.concatenate([high, low], axis=1) - shift, [[-np.inf], [np.inf]]
    )
    margin = WORTHWHILE * (upper - lower)[:, targets]
    low, high = relaxed.errors.bounds()
    goals = np.stack([lower[:, targets] + margin - low, upper[:, targets] - margin - high], axis=1)
    wanted = blame[:, targets] >= NEGLIGIBLE * blame.max(axis=1, keepdims=True)
    wanted |= (targets < size) | (radius.max(axis=1) < 0.02)
    wanted &= np.isfinite(goals).all(axis=1)
    return (
        matrices * radius,
        ends,
        np.where(wanted[:, None], goals - shift[..., : len(targets)], np.nan),
    )


def _blame(relaxation: Relaxation, relaxed: Relaxed) -> Floats:
    """How much of the rows' slack each bounded place causes: its bands' widths, times their effect."""
    equations, count = relaxation.equations, relaxed.boxes.shape[1]
    effect: dict[str, Floats] = {name: np.zeros((count, n)) for name, n in equations.sizes.items()}
    blamed = {name: np.zeros((count, n)) for name, n in equations.sizes.items()}
    for delay, outgoing in zip(equations.delays, _outgoing(relaxation)):
        effect[delay.source] += outgoing
    for step in reversed(equations.operations):
        own = effect[step.target]
        if isinstance(step, Affine):
            for weight, source in step.terms:
                effect[source] += (
                    own @ np.abs(equations.weights[weight]) if isinstance(weight, str) else own
                )
        elif isinstance(step, Copy) and step.target in relaxation.used:
            sizes = [equations.sizes[source] for source in step.sources]
            joined = np.zeros((sum(sizes), count))
            np.add.at(joined, list(step.units), own.T)
            for source, part in zip(step.sources, np.split(joined, np.cumsum(sizes))):
                effect[source] += part.T
        elif isinstance(step, Activation | Product):
            slopes, width = relaxed.bands[step.target]
            share = np.nan_to_num(own * width, posinf=1e30) + blamed[step.target]
            blamed[step.target] = (
                0 * share if isinstance(step, Activation) else PROD * blamed[step.target]
            )
            for source, slope in zip(step.reads, slopes):
                effect[source] += own * np.abs(slope)
                blamed[source] += share / len(slopes)
    return np.concatenate([blamed[name] for name in relaxation.places], axis=1)


PROD = 0


def _outgoing(relaxation: Relaxation) -> list[Floats]:
    """For each unknown, the length of the weights that read it."""
    equations = relaxation.equations
    squares = {delay.target: np.full(delay.size, 0.01) for delay in equations.delays}
    for step in equations.operations:
        for weight, source in step.terms if isinstance(step, Affine) else ():
            if source in squares and isinstance(weight, str):
                squares[source] += (equations.weights[weight] ** 2).sum(axis=0)
    return [np.sqrt(total) for total in squares.values()]


def _cuts(lower: Floats, upper: Floats) -> Floats:
    """Where to cut: the middle, but nearer to where an activation of the place bends."""
    middle = np.sinh((np.arcsinh(lower / MIX) + np.arcsinh(upper / MIX)) / 2) * MIX
    return np.nan_to_num(np.clip(middle, -1e30, 1e30))
