"""The proof that no solution is missing: a tree of boxes, given in rounds.

The checker keeps the boxes that are still owed, starting from one that holds every solution.
A step of a round takes over an owed box, by naming a box around it. It tightens that box by its
multipliers and cuts it in two, and whichever halves are not empty are owed in turn.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from rnnproofs.certificates.boxes import is_empty, is_inside
from rnnproofs.certificates.evidence import insist, pack, unpack
from rnnproofs.certificates.relaxation import MAX_ENTRIES, Integers, Relaxation, Relaxed
from rnnproofs.networks import Floats
from rnnproofs.support import progress


class Advice(Protocol):
    """The untrusted choices of a round: a search makes them, and a certificate repeats them."""

    def bounding(self, relaxed: Relaxed) -> tuple[Integers, Floats]:
        """Each box's aims and multipliers."""

    def cutting(self, tightened: Floats) -> tuple[Integers, Floats]:
        """The place and the value at which to cut each box. The place -1 leaves it whole."""


class Round(NamedTuple):
    """Steps that are checked together. The halves of step k are numbered first + 2 k and + 1."""

    first: int
    takes: Integers
    boxes: Floats
    aims: Integers
    multipliers: Floats
    places: Integers
    cuts: Floats

    def bounding(self, relaxed: Relaxed) -> tuple[Integers, Floats]:
        return self.aims, self.multipliers

    def cutting(self, tightened: Floats) -> tuple[Integers, Floats]:
        return self.places, self.cuts

    def encode(self) -> dict[str, Any]:
        """The round as JSON data."""
        used = self.multipliers != 0
        return {
            "first": self.first,
            "shape": list(self.aims.shape),
            "takes": pack(self.takes, "<i8"),
            "boxes": pack(self.boxes, "<f8"),
            "aims": pack(self.aims, "<i4"),
            "used": pack(np.packbits(used), "u1"),
            "multipliers": pack(self.multipliers[used], "<f4"),
            "places": pack(self.places, "<i4"),
            "cuts": pack(self.cuts, "<f8"),
        }

    @classmethod
    def decode(cls, data: dict[str, Any], relaxation: Relaxation) -> Self:
        """The round that `encode` wrote."""
        (steps, aims), rows, width = map(int, data["shape"]), relaxation.rows, relaxation.width
        entries = steps * (aims + relaxation.unknowns) * rows
        insist(entries <= MAX_ENTRIES, "a round of the proof is too large")
        bits = unpack(data["used"], "u1", (-(-steps * aims * rows // 8),))
        used = np.unpackbits(bits, count=steps * aims * rows).view(bool).reshape(steps, aims, rows)
        multipliers: Any = np.zeros(used.shape, dtype=np.float32)
        multipliers[used] = unpack(data["multipliers"], "<f4", (int(used.sum()),))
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


def carry_out(
    relaxation: Relaxation, first: int, takes: Integers, boxes: Floats, advice: Advice
) -> Outcome:
    """Tighten and cut some boxes. This needs no other round, so rounds can be shared out."""
    relaxed = relaxation.relax(boxes)
    tightened = relaxation.tightened(relaxed, *advice.bounding(relaxed))
    places, cuts = advice.cutting(tightened)
    halves = np.repeat(tightened, 2, axis=1)
    step = np.flatnonzero(places >= 0)
    for half, end, tighter in ((0, 1, np.fmin), (1, 0, np.fmax)):
        where = (end, 2 * step + half, places[step])
        halves[where] = tighter(halves[where], cuts[step])
    present = ~is_empty(halves)
    present[1::2] &= places >= 0
    narrowed = relaxation.narrowed(halves[:, present])
    alive = ~is_empty(narrowed)
    return Outcome(takes, boxes, first + np.flatnonzero(present)[alive], narrowed[:, alive])


class Cover:
    """Numbered boxes that hold every solution whose unknowns are within a radius, if given."""

    def __init__(self, relaxation: Relaxation, radius: float | None) -> None:
        self.radius = np.inf if radius is None else float(radius)
        insist(self.radius > 0, "the region's radius is not positive")
        reach = np.full((1, relaxation.unknowns), self.radius)
        self.owed = {0: relaxation.enclosing(-reach, reach)[:, 0]}
        self.width = relaxation.width

    def accept(self, outcome: Outcome) -> None:
        """Replace the boxes that a round takes over by the halves that it leaves."""
        # A box that is not owed was found empty already, by a more precise arithmetic.
        taken = [k for k, number in enumerate(outcome.takes.tolist()) if number in self.owed]
        boxes = self.stacked(outcome.takes[taken].tolist())
        insist(is_inside(boxes, outcome.boxes[:, taken]), "a step leaves out part of its box")
        numbers = outcome.numbers.tolist()
        insist(self.owed.keys().isdisjoint(numbers), "two boxes of the proof have the same number")
        self.owed.update(zip(numbers, map(np.ndarray.copy, outcome.halves.swapaxes(0, 1))))
        for number in set(outcome.takes[taken].tolist()):
            del self.owed[number]

    def stacked(self, numbers: Iterable[int]) -> Floats:
        """These owed boxes as one array."""
        return np.array([self.owed[k] for k in numbers]).reshape(-1, 2, self.width).swapaxes(0, 1)

    def remaining(self) -> Floats:
        """The boxes that are owed and not empty."""
        boxes = self.stacked(self.owed)
        return boxes[:, ~is_empty(boxes)]


def replayed(relaxation: Relaxation, radius: float | None, rounds: list[Any]) -> Cover:
    """The cover that some encoded rounds leave."""
    cover = Cover(relaxation, radius)
    with progress("Checking that no fixed point is missing", len(rounds)) as show:
        for done, data in enumerate(rounds):
            steps = Round.decode(data, relaxation)
            cover.accept(carry_out(relaxation, steps.first, steps.takes, steps.boxes, steps))
            show(done + 1)
    return cover
