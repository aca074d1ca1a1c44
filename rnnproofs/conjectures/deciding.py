"""A conjecture holds if no admitted point lies where the classification says that it fails."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from rnnproofs import scalar
from rnnproofs.conjectures import facts
from rnnproofs.conjectures.budget import Budget, OutOfTimeError
from rnnproofs.conjectures.cells import Cell, Interval
from rnnproofs.conjectures.parser import parse
from rnnproofs.conjectures.relaxation import Relaxation
from rnnproofs.conjectures.search import Survey, survey
from rnnproofs.conjectures.terms import (
    CURVES,
    ON_ROOT,
    VARIABLES,
    Term,
    both,
    domains,
    guarded,
    negation,
)
from rnnproofs.support import InputError, progress

Region = dict[str, tuple[str | None, str | None]]
"""Closed bounds on each variable, written exactly; None for no bound."""

_SOLUTIONS = {
    1: "theta <= 1 or abs(b) > b_l",
    2: "theta > 1 and abs(b) == b_l",
    3: "theta > 1 and abs(b) < b_l",
}
_CYCLE = "theta < -1 and abs(b) < b_flip"
_COUNTING = ("theorem-2", "theorem-3", "theorem-4")
_FATES = (*(f"theorem-{n}" for n in range(5, 12)), "theorem-12/sharp")


@dataclass(frozen=True)
class Decision:
    """The verdict, with a replayed `witness` if refuted and if proved an admitted `example`.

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


def decide(given: str, then: str, budget: float) -> Decision:
    """Decide whether `then` holds at every point that `given` admits, in about `budget` seconds."""
    if not isinstance(given, str) or not isinstance(then, str):
        raise InputError('Give the condition and the conclusion as text, such as "theta > 1".')
    if not isinstance(budget, int | float) or not 0 < budget < math.inf:
        raise InputError(f"The budget must be a positive number of seconds, not {budget!r}.")
    condition = parse(given)
    failures, theorems = _failures(then)
    curves = [curve for curve in CURVES if curve in condition.kinds()]
    admitted = both(*domains(Term("sum", tuple(map(Term, curves)))), guarded(condition))
    clock = Budget(budget)

    def search(*conditions: Term) -> Survey:
        with progress("Deciding", budget) as report:
            return survey(
                [Relaxation(each, clock) for each in conditions],
                free_start="z0" not in condition.kinds(),
                tick=lambda: report(budget - clock.left),
            )

    def undecided(found: Survey, question: str) -> Decision:
        remedy = "Try a larger budget, or a simpler or bounded condition."
        if clock.left > 0:
            remedy = "Any such point cannot be written down exactly. Loosen the condition a little."
        region = _region(found.open_cells)
        return Decision("undecided", open_region=region, reason=f"{question} {remedy}")

    against = search(*(both(admitted, failure) for failure in failures))
    if against.point:
        return Decision("refuted", witness=against.point.written(), rests_on=theorems)
    if against.open_cells:
        return undecided(against, "A counterexample was neither found nor ruled out.")
    inside = search(admitted)
    if inside.point or (inside.open_cells and _is_solvable(admitted, clock)):
        return Decision(
            "proved",
            example=inside.point.written() if inside.point else None,
            cells=against.closed,
            rests_on=(*theorems, *facts.CLAIMS),
            notes=_restrictions(condition),
        )
    if inside.open_cells:
        question = "There is no counterexample, but no point that meets the condition was found."
        return undecided(inside, question)
    cause = "Nothing satisfies the condition, so there is nothing to prove."
    raise InputError(" ".join([cause, *_restrictions(condition), "Check its signs and bounds."]))


def _restrictions(condition: Term) -> tuple[str, ...]:
    """Say how the condition admits less than it may seem to."""
    kinds = condition.kinds()
    has_root = any(term.kind == "power" and not term.parts[1].is_whole for term in condition.walk())
    notes = {
        "Naming b_l or b_r admits only theta >= 1.": kinds & {"b_l", "b_r"},
        "Naming b_flip admits only theta <= -1.": "b_flip" in kinds,
        "A comparison that divides by zero admits no point.": "inverse" in kinds,
        "A power admits no negative base, unless its exponent is a whole constant.": has_root,
    }
    return tuple(note for note, applies in notes.items() if applies)


def _is_solvable(condition: Term, budget: Budget) -> bool:
    """Say whether the solver's word shows a point, such as a root that no radical can write."""
    relaxation = Relaxation(condition, budget)
    with suppress(OutOfTimeError):
        return relaxation.is_exact and isinstance(relaxation.ask(Cell()), dict)
    return False


def _failures(then: str) -> tuple[list[Term], tuple[str, ...]]:
    """Give the conditions under which the conclusion fails, and the theorems that say so."""
    cycle = parse(_CYCLE)
    if then.strip() == "converges":
        off_root = Term("or", (parse("abs(z0) >= 1"), guarded(negation(ON_ROOT))))
        return [both(guarded(cycle), off_root)], _FATES
    if then.strip() == "oscillates":
        return [guarded(negation(cycle)), guarded(both(cycle, ON_ROOT))], _FATES
    if count := re.fullmatch(r"\s*solutions\s*==\s*([0-9]{1,9})\s*", then):
        return [guarded(negation(parse(_SOLUTIONS.get(int(count[1]), "0 > 1"))))], _COUNTING
    raise InputError(
        f"The conclusion {then[:60]!r} is not understood. "
        "Write converges, oscillates, or solutions == K with a whole number K."
    )


def _region(cells: tuple[Cell, ...]) -> tuple[Region, ...]:
    """Join the cells whose theta intervals touch, and bound each group."""
    groups: list[Cell] = []
    for cell in sorted(cells, key=lambda cell: (cell.theta.lower is not None, cell.theta.lower)):
        if groups and groups[-1].theta.meets(cell.theta):
            last = groups.pop()
            cell = Cell(*(last[name].joined(cell[name]) for name in VARIABLES))
        groups.append(cell)

    def bounds(interval: Interval) -> tuple[str | None, str | None]:
        lower, upper = (
            None if end is None else scalar.written(end) for end in (interval.lower, interval.upper)
        )
        return lower, upper

    return tuple({name: bounds(group[name]) for name in VARIABLES} for group in groups)
