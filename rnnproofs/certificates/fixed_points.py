"""The checker of a closed network's fixed points: each of them, and that there is no other."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnnproofs.certificates.balls import Balls, Bounds
from rnnproofs.certificates.boxes import inside_any, is_empty, is_inside
from rnnproofs.certificates.contraction import is_contraction
from rnnproofs.certificates.cover import Cover, replayed
from rnnproofs.certificates.enclosures import enclose
from rnnproofs.certificates.equations import equations_of
from rnnproofs.certificates.evidence import Rejected, insist, unpack
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.certificates.roots import Roots, check_roots
from rnnproofs.networks import Floats, Network


@dataclass(frozen=True)
class FixedPoints:
    """What is proved about a closed network's fixed points.

    Each row of `lower` and `upper` bounds one of them, which is alone in its larger box of
    `exclusive`. Any other lies in an `undecided` box, or outside `region` if there is one.
    """

    lower: Floats
    upper: Floats
    output_lower: Floats
    output_upper: Floats
    exclusive: Floats
    undecided: tuple[Bounds, ...]
    region: Bounds | None
    contraction: bool

    @property
    def complete(self) -> bool:
        """Whether it is proved that there is no other fixed point anywhere."""
        return not self.undecided and self.region is None


def check_fixed_points(closed: Network, evidence: Any, balls: type[Balls]) -> FixedPoints:
    """What the evidence proves. Raises Rejected if it is malformed or claims more than that."""
    relaxation = Relaxation(equations_of(closed), balls)
    try:
        cover = replayed(relaxation, evidence["radius"], evidence["rounds"])
        return conclude(closed, relaxation, cover, evidence)
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise Rejected("the proof of the fixed points is malformed") from error


@np.errstate(all="ignore")
def conclude(closed: Network, relaxation: Relaxation, cover: Cover, evidence: Any) -> FixedPoints:
    """The findings, once the cover has accepted every round of the evidence."""
    equations, balls, size = relaxation.equations, relaxation.balls, relaxation.unknowns
    roots = Roots(*unpack(evidence["roots"], "<f8", (3, int(evidence["count"]), size)))
    undecided = unpack(evidence["undecided"], "<f8", (2, int(evidence["undecided_count"]), size))
    check_roots(equations, balls, roots)
    contraction = bool(evidence["contraction"])
    if contraction:
        insist(len(roots.centres) == 1, "a contraction has exactly one fixed point")
        insist(is_contraction(closed, balls), "the network is not proved to be a contraction")
    else:
        owed = cover.remaining()[..., :size]
        settled = inside_any(owed, roots.exclusive) | inside_any(owed, undecided)
        insist(settled, "a box that may hold another fixed point is not accounted for")
    states = enclose(equations, balls.between(*roots.tight))[1]
    exclusive = np.multiply.outer([-np.inf, np.inf], np.ones(states.shape))
    exclusive[..., equations.positions] = roots.exclusive
    insist(is_inside(np.stack(states.bounds()), exclusive), "a fixed point is not proved isolated")
    regions, groups = relaxation.sweep(relaxation.enclosing(*undecided))
    lower, upper = groups[equations.output][:, ~is_empty(regions)]
    everywhere = cover.radius == np.inf or relaxation.radius() <= cover.radius
    reach = np.full(closed.state_size, cover.radius)
    return FixedPoints(
        *states.bounds(),
        *enclose(closed, states)[1].bounds(),
        exclusive,
        tuple(zip(lower, upper)),
        None if everywhere else (-reach, reach),
        contraction,
    )
