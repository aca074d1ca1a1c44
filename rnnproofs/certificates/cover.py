"""The proof that no solution is missing: a tree of boxes, given in rounds.

The checker keeps the boxes that are still owed, starting from one that holds every solution.
A step of a round takes over an owed box, by naming a box around it. It tightens that box by its
multipliers and cuts it in two, and whichever halves are not empty are owed in turn.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from rnnproofs.certificates.boxes import is_empty, is_inside
from rnnproofs.certificates.evidence import insist, pack, unpack
from rnnproofs.certificates.relaxation import Integers, Relaxation
from rnnproofs.networks import Floats


class Round(NamedTuple):
    """Steps that are checked together. The halves of step k are numbered first + 2 k and + 1.

    A step whose place is -1 is not cut, and has only its first half.
    """

    first: int
    takes: Integers
    boxes: Floats
    aims: Integers
    multipliers: Floats
    places: Integers
    cuts: Floats

    def encode(self) -> dict[str, Any]:
        """The round as JSON data."""
        used = self.multipliers != 0
        return {
            "first": self.first,
            "shape": list(self.multipliers.shape),
            "takes": pack(self.takes, "<i8"),
            "boxes": pack(self.boxes, "<f8"),
            "aims": pack(self.aims, "<i4"),
            "used": pack(np.packbits(used), "u1"),
            "multipliers": pack(self.multipliers[used], "<f4"),
            "places": pack(self.places, "<i4"),
            "cuts": pack(self.cuts, "<f8"),
        }

    @classmethod
    def decode(cls, data: dict[str, Any], width: int) -> Self:
        """The round that `encode` wrote, for boxes of this width."""
        steps, aims, rows = map(int, data["shape"])
        insist(steps * aims * rows <= 2**25, "a round of the proof is too large")
        bits = unpack(data["used"], "u1", (-(-steps * aims * rows // 8),))
        used = np.unpackbits(bits, count=steps * aims * rows).view(bool).reshape(steps, aims, rows)
        multipliers = np.zeros(used.shape)
        multipliers[used] = unpack(data["multipliers"], "<f4", (np.count_nonzero(used),))
        return cls(
            int(data["first"]),
            unpack(data["takes"], "<i8", (steps,)),
            unpack(data["boxes"], "<f8", (2, steps, width)),
            unpack(data["aims"], "<i4", (steps, aims)),
            multipliers,
            unpack(data["places"], "<i4", (steps,)),
            unpack(data["cuts"], "<f8", (steps,)),
        )


class Outcome(NamedTuple):
    """What a round proves: the solutions in its `boxes` lie in the numbered `halves`."""

    takes: Integers
    boxes: Floats
    numbers: Integers
    halves: Floats


def halves_of(
    relaxation: Relaxation, boxes: Floats, first: int, places: Integers, cuts: Floats
) -> tuple[Integers, Floats]:
    """The numbers and the narrowed bounds of the boxes' halves that are not empty."""
    halves = np.repeat(boxes, 2, axis=1)
    step = np.flatnonzero(places >= 0)
    for half, end, tighter in ((0, 1, np.fmin), (1, 0, np.fmax)):
        where = (end, 2 * step + half, places[step])
        halves[where] = tighter(halves[where], cuts[step])
    present = ~is_empty(halves)
    present[1::2] &= places >= 0
    narrowed = relaxation.narrowed(halves[:, present])
    alive = ~is_empty(narrowed)
    return first + np.flatnonzero(present)[alive], narrowed[:, alive]


def outcome_of(relaxation: Relaxation, data: dict[str, Any]) -> Outcome:
    """Carry out an encoded round. It needs no other round, so rounds can be shared out."""
    steps = Round.decode(data, relaxation.width)
    tightened = relaxation.tightened(relaxation.relax(steps.boxes), steps.aims, steps.multipliers)
    halves = halves_of(relaxation, tightened, steps.first, steps.places, steps.cuts)
    return Outcome(steps.takes, steps.boxes, *halves)


class Cover:
    """Numbered boxes that together hold every solution within a radius, which may be infinite."""

    def __init__(self, relaxation: Relaxation, radius: float) -> None:
        insist(radius > 0, "the region's radius is not positive")
        reach = np.full((1, relaxation.unknowns), radius)
        self.owed = {0: relaxation.enclosing(-reach, reach)[:, 0]}
        self.width = relaxation.width

    def accept(self, outcome: Outcome) -> None:
        """Replace the boxes that a round takes over by the halves that it leaves."""
        for step, number in enumerate(outcome.takes.tolist()):
            # A more precise arithmetic may have found the box empty already.
            if (box := self.owed.pop(number, None)) is not None:
                insist(is_inside(box, outcome.boxes[:, step]), "a step leaves out part of its box")
        for half, number in enumerate(outcome.numbers.tolist()):
            insist(number not in self.owed, "two boxes of the proof have the same number")
            self.owed[number] = outcome.halves[:, half].copy()

    def remaining(self) -> Floats:
        """The boxes that are owed and not empty."""
        boxes = np.array(list(self.owed.values())).reshape(-1, 2, self.width).swapaxes(0, 1)
        return boxes[:, ~is_empty(boxes)]
