"""A spell of branch and bound on some of the boxes: the task that a proof's workers share."""

from os import getpid
from platform import node
from threading import get_ident
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from rnnproofs.certificates.cover import Outcome, Round, carry_out
from rnnproofs.certificates.equations import Equations
from rnnproofs.certificates.float_balls import FloatBalls, keep_memory
from rnnproofs.certificates.relaxation import MAX_ENTRIES, Relaxation
from rnnproofs.certificates.roots import Roots
from rnnproofs.dynamics.branching import Proposal, padded
from rnnproofs.dynamics.newton import RootList, newton
from rnnproofs.dynamics.simplex import best_multipliers
from rnnproofs.networks import Floats

ROUND_ENTRIES = 2**18  # in all the rows of a round's boxes
SUSPECT = 0.1  # a box this narrow probably holds a solution


class Exploration(NamedTuple):
    """Encoded rounds with their outcomes, new solutions, the boxes given up, and who worked."""

    rounds: list[tuple[dict[str, Any], Outcome]]
    roots: Roots
    stuck: list[int]
    worker: tuple[str, int, int]


def round_size(relaxation: Relaxation) -> int:
    """How many boxes to take in a round. It is 0 if even one is more than the checker accepts."""
    size, rows = relaxation.unknowns, relaxation.rows
    allowed = MAX_ENTRIES // ((2 * len(relaxation.targets) + size) * rows)
    return min(allowed, 512, max(1, ROUND_ENTRIES // (size * rows)))


def load_solver() -> None:
    """Load the simplex method. The first time on a machine, this compiles it."""
    best_multipliers(np.ones((1, 1, 1)), *np.zeros((2, 1, 2, 1)))


def explore(
    equations: Equations,
    roots: Roots,
    boxes: dict[int, Floats],
    first: int,
    lost: int,
    seconds: float,
) -> Exploration:
    """Work on the numbered boxes, newest first, and number their halves from `first`.

    `lost` is the number of boxes that were given up before.
    """
    deadline = monotonic() + seconds
    keep_memory()
    relaxation, known = Relaxation(equations, FloatBalls), RootList(equations, roots)
    size = relaxation.unknowns
    batch = round_size(relaxation)
    rounds, stack = [], list(boxes.items())
    given_up: list[int] = []
    while stack:
        numbers, owed = zip(*stack[-batch:])
        del stack[-batch:]
        taken = (first, np.array(numbers), padded(np.stack(owed, axis=1)))
        advice = Proposal(
            relaxation, eager=len(numbers) * 32 < batch, given_up=lost + len(given_up)
        )
        outcome = carry_out(relaxation, *taken, advice)
        steps = Round(*taken, advice.aims, advice.multipliers, advice.places, advice.cuts)
        rounds.append((steps.encode(), outcome))
        stuck = advice.stuck[(outcome.numbers - first) // 2]
        unsettled = _unsettled(known, outcome.halves[..., :size], stuck)
        given_up += outcome.numbers[unsettled & stuck].tolist()
        left = unsettled & ~stuck
        stack += zip(outcome.numbers[left].tolist(), outcome.halves[:, left].swapaxes(0, 1))
        first += 2 * len(numbers)
        if monotonic() > deadline:
            break
    new = known.roots.select(slice(len(roots.centres), None))
    return Exploration(rounds, new, given_up, (node(), getpid(), get_ident()))


def _unsettled(known: RootList, boxes: Floats, stuck: np.ndarray) -> np.ndarray:
    """Which boxes may hold an unlisted solution, after a look for one in the likely boxes."""
    unsettled = ~known.holds(boxes)
    suspects = boxes[:, unsettled & (stuck | ((boxes[1] - boxes[0]).max(axis=1) < SUSPECT))]
    if suspects.size:
        known.add(newton(known.equations, suspects.mean(axis=0), iterations=6))
        unsettled[unsettled] = ~known.holds(boxes[:, unsettled])
    return unsettled
