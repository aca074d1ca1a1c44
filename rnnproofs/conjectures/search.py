"""Subdivision: show that no point satisfies some conditions, or find one that does."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from rnnproofs.conjectures.budget import Budget, OutOfTimeError
from rnnproofs.conjectures.cells import PLANE, Cell, Interval
from rnnproofs.conjectures.relaxation import Answer, Relaxation, Solution
from rnnproofs.conjectures.replay import Point
from rnnproofs.conjectures.terms import VARIABLES, Term
from rnnproofs.conjectures.witnesses import find_witness, guess_witness, near_root
from rnnproofs.support import progress

_HEAD_START = 6
_SHARP_DEPTH = 2


@dataclass(frozen=True)
class Survey:
    """A replayed point; or else the cells that may still hold one, none if there is none."""

    point: Point | None
    open_cells: tuple[Cell, ...]
    closed: int


def survey(conditions: Sequence[Term], free_start: bool, budget: Budget) -> Survey:
    """Search breadth first for a point that meets any of the conditions, the first for choice.

    `free_start` says that the user's condition leaves z0 free, so that cutting it gains nothing.
    """
    order = count()
    examiners = [_Examiner(Relaxation(condition, budget), free_start) for condition in conditions]
    queue = [
        (rank * _HEAD_START, next(order), examiner, cell)
        for rank, examiner in enumerate(examiners)
        for cell in PLANE
    ]
    abandoned, closed = [], 0
    with progress("Deciding", budget.seconds) as report, suppress(OutOfTimeError):
        while queue:
            report(budget.seconds - budget.left)
            depth, _, examiner, cell = queue[0]
            outcome = examiner.examine(cell, depth)
            heappop(queue)
            if isinstance(outcome, Point):
                return Survey(outcome, (), closed)
            if outcome is None:
                closed += 1
            elif not outcome:
                abandoned.append(cell)
            for half in outcome or ():
                heappush(queue, (depth + 1, next(order), examiner, half))
    return Survey(None, (*abandoned, *(cell for *_, cell in queue)), closed)


class _Examiner:
    """Looks for one condition's points, a cell at a time."""

    def __init__(self, relaxation: Relaxation, free_start: bool) -> None:
        self.relaxation = relaxation
        names = relaxation.approximated - ({"z0"} if free_start else set())
        self.names = [name for name in VARIABLES if name in names]
        self.sharp_is_feasible = relaxation.has_curve
        self.has_guessed = False

    def examine(self, cell: Cell, depth: int) -> Point | list[Cell] | None:
        """Return None for an empty cell, or a point, or the halves to go on with, if any."""
        answer, pinned, names = self.relaxation.ask(cell), cell, self.names
        if answer == "empty":
            return None
        if answer == "unknown":
            if not self.has_guessed and (point := guess_witness(self.relaxation)):
                return point
            self.has_guessed = True
            # With one variable fewer the solver may manage.
            middle, names = cell.middle("theta"), names or ["theta"]
            pinned = cell.narrowed("theta", Interval(middle, middle))
            answer = self.relaxation.ask(pinned)
        # Bounds are tight at a point, so a solution that survives being pinned is probably real.
        blamed = names[depth % len(names)] if names else None
        for name in names:
            if not isinstance(answer, str):
                pinned, answer = self._pinned(pinned, name, answer)
                blamed = name if isinstance(answer, str) else blamed
        if not isinstance(answer, str) and (point := find_witness(self.relaxation, cell, answer)):
            return point
        if depth >= _SHARP_DEPTH and self._is_sharply_empty(cell):
            return None
        return cell.halves(blamed, self.relaxation.digits + 10) if blamed else []

    def _pinned(self, cell: Cell, name: str, solution: Solution) -> tuple[Cell, Answer]:
        """Ask again, with one variable held at its suggested value or at the true fixed point."""
        if name == "z0" and self.relaxation.is_on_root:
            around_root = cell.narrowed(name, near_root(self.relaxation, solution))
            if around_root.z0.ends and isinstance(answer := self.relaxation.ask(around_root), dict):
                return around_root, answer
        pinned = cell.narrowed(name, solution[name].interval)
        return pinned, self.relaxation.ask(pinned)

    def _is_sharply_empty(self, cell: Cell) -> bool:
        """Try the curved bounds where no cutting helps straight ones: at a cusp and at infinity."""
        ends = cell.theta.ends
        if not self.sharp_is_feasible or (len(ends) == 2 and {1, -1}.isdisjoint(ends)):
            return False
        answer = self.relaxation.ask(cell, sharp=True)
        self.sharp_is_feasible = answer != "unknown"
        return answer == "empty"
