"""Branch and bound for a while, on some of the boxes. Processes that share a proof each run this."""

from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import numpy as np

from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.cover import Outcome, Round, carry_out
from rnnproofs.certificates.equations import Equations
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.certificates.roots import Roots
from rnnproofs.dynamics.branching import Proposal, padded
from rnnproofs.dynamics.newton import RootList, newton
from rnnproofs.networks import Floats

ROUND_ENTRIES = 2**18
SUSPECT = 0.1  # a box this narrow probably holds a solution


@dataclass
class Exploration:
    """Rounds as evidence, each with its checked outcome, and the solutions known at the end."""

    roots: Roots
    rounds: list[tuple[dict[str, Any], Outcome]] = field(default_factory=list)
    stuck: list[int] = field(default_factory=list)


def explore(
    equations: Equations, roots: Roots, boxes: dict[int, Floats], first: int, seconds: float
) -> Exploration:
    """Work on the numbered boxes, newest first, and number their halves from `first`."""
    deadline = monotonic() + seconds
    relaxation, known = Relaxation(equations, FloatBalls), RootList(equations)
    known.roots = roots
    size = relaxation.unknowns
    batch = int(np.clip(ROUND_ENTRIES // (size * (len(relaxation.targets) + 3 * size)), 1, 512))
    result, stack = Exploration(roots), list(boxes.items())
    while stack:
        numbers, owed = zip(*stack[-batch:])
        del stack[-batch:]
        takes, wider = np.array(numbers), padded(np.stack(owed, axis=1))
        advice = Proposal(relaxation, eager=len(numbers) * 32 < batch)
        outcome = carry_out(relaxation, first, takes, wider, advice)
        steps = Round(
            first, takes, wider, advice.aims, advice.multipliers, advice.places, advice.cuts
        )
        result.rounds.append((steps.encode(), outcome))
        stuck = advice.stuck
        halves, stuck = outcome.halves[..., :size], stuck[(outcome.numbers - first) // 2]
        first += 2 * len(numbers)
        unsettled = ~known.holds(halves)
        suspects = halves[:, unsettled & (stuck | ((halves[1] - halves[0]).max(axis=1) < SUSPECT))]
        if suspects.size:
            known.add(newton(equations, suspects.mean(axis=0), np.array([-np.inf, np.inf]), 6))
            unsettled = ~known.holds(halves)
        result.stuck += outcome.numbers[unsettled & stuck].tolist()
        stack += [
            (int(outcome.numbers[k]), outcome.halves[:, k])
            for k in np.flatnonzero(unsettled & ~stuck)
        ]
        if monotonic() > deadline:
            break
    result.roots = Roots(*np.array(known.roots)[:, len(roots.centres) :])
    return result
