"""A conjecture holds if no admitted point lies where the classification says that it fails."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from rnnproofs import scalar
from rnnproofs.conjectures import facts
from rnnproofs.conjectures.budget import Budget, OutOfTimeError
from rnnproofs.conjectures.cells import Cell, Interval
from rnnproofs.conjectures.conclusions import failures
from rnnproofs.conjectures.parser import parse
from rnnproofs.conjectures.relaxation import Relaxation
from rnnproofs.conjectures.search import survey
from rnnproofs.conjectures.terms import CURVES, VARIABLES, Term, both, domains, guarded
from rnnproofs.support import InputError

Region = dict[str, tuple[str | None, str | None]]
"""Closed bounds on each variable, written exactly; None for no bound."""


@dataclass(frozen=True)
class Decision:
    """The verdict, with a replayed `witness` if refuted, and if proved an admitted `example`.

    `cells` counts the boxes shown to hold no counterexample, and `rests_on` lists claims by id.
    """

    verdict: Literal["proved", "refuted", "undecided"]
    witness: dict[str, str] | None = None
    example: dict[str, str] | None = None
    open_region: tuple[Region, ...] = ()
    reason: str | None = None
    cells: int = 0
    rests_on: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    interrupted: bool = False


def decide(given: str, then: str, budget: float) -> Decision:
    """Decide whether `then` holds at every point that `given` admits, in about `budget` seconds."""
    if not isinstance(given, str) or not isinstance(then, str):
        raise InputError('Give the condition and the conclusion as text, such as "theta > 1".')
    if not isinstance(budget, int | float) or not 0 < budget < math.inf:
        raise InputError(f"The budget must be a positive number of seconds, not {budget!r}.")
    clock = Budget(budget)
    with clock.ended_by_interrupt():
        return _decide(parse(given), *failures(then), clock)


def _decide(
    condition: Term, failing: list[Term], theorems: tuple[str, ...], budget: Budget
) -> Decision:
    curves = [Term(curve) for curve in CURVES if curve in condition.kinds()]
    admitted = both(*(bound for curve in curves for bound in domains(curve)), guarded(condition))
    free_start = "z0" not in condition.kinds()
    against = survey([both(admitted, failure) for failure in failing], free_start, budget)
    if against.point:
        return Decision("refuted", witness=against.point.written(), rests_on=theorems)
    if against.open_cells:
        question = "A counterexample was neither found nor ruled out."
        return _undecided(question, against.open_cells, budget)
    inside = survey([admitted], free_start, budget)
    if inside.point or (inside.open_cells and _is_solvable(admitted, budget)):
        return Decision(
            "proved",
            example=inside.point.written() if inside.point else None,
            cells=against.closed,
            rests_on=(*theorems, *facts.CLAIMS),
            notes=_restrictions(condition),
        )
    if inside.open_cells:
        question = "There is no counterexample, but no point that meets the condition was found."
        return _undecided(question, inside.open_cells, budget)
    cause = "Nothing satisfies the condition, so there is nothing to prove."
    raise InputError(" ".join([cause, *_restrictions(condition), "Check its signs and bounds."]))


def _is_solvable(condition: Term, budget: Budget) -> bool:
    """Say whether the solver's word shows a point, such as a root that no radical can write."""
    relaxation = Relaxation(condition, budget)
    with suppress(OutOfTimeError):
        return relaxation.is_exact and isinstance(relaxation.ask(Cell()), dict)
    return False


def _restrictions(condition: Term) -> tuple[str, ...]:
    """Say how the condition admits less than it may seem to."""
    kinds = condition.kinds()
    has_root = any(term.kind == "power" and not term.parts[1].is_whole for term in condition.walk())
    notes = {
        "Naming b_l or b_r admits only theta >= 1.": kinds & {"b_l", "b_r"},
        "Naming b_flip admits only theta <= -1.": "b_flip" in kinds,
        "A comparison admits no point at which it divides by zero.": "inverse" in kinds,
        "A power admits no negative base, unless its exponent is a whole constant.": has_root,
    }
    return tuple(note for note, applies in notes.items() if applies)


def _undecided(question: str, cells: tuple[Cell, ...], budget: Budget) -> Decision:
    if budget.interrupted:
        cause = "The search was interrupted."
    elif budget.left > 0:
        cause = (
            "Such a point may have no formula, or be out of range. Loosen the condition a little."
        )
    else:
        cause = "The budget ran out. Try a larger one, or a simpler or bounded condition."
    return Decision(
        "undecided",
        open_region=tuple(
            {name: _bounds(box[name]) for name in VARIABLES} for box in _merged(cells)
        ),
        reason=f"{question} {cause}",
        interrupted=budget.interrupted,
    )


def _merged(cells: tuple[Cell, ...]) -> list[Cell]:
    """Replace each run of cells whose theta intervals touch by one box around them."""
    boxes: list[Cell] = []
    for cell in sorted(cells, key=lambda cell: (cell.theta.lower is not None, cell.theta.lower)):
        if boxes and boxes[-1].theta.meets(cell.theta):
            last = boxes.pop()
            cell = Cell(*(last[name].joined(cell[name]) for name in VARIABLES))
        boxes.append(cell)
    return boxes


def _bounds(interval: Interval) -> tuple[str | None, str | None]:
    lower, upper = (
        None if end is None else scalar.written(end) for end in (interval.lower, interval.upper)
    )
    return lower, upper
