"""The verdict on a conjecture, in words."""

import shlex
from collections.abc import Iterator

from rnnproofs import scalar
from rnnproofs.conjectures import Region
from rnnproofs.reports import classify
from rnnproofs.reports.document import REAL_ARITHMETIC, Block, Code, Document, Items, Section, Text
from rnnproofs.results.prove import Conjecture

_MAX_BOXES = 10


def describe(result: Conjecture) -> Document:
    """Open with the verdict, then give its evidence and what it rests on."""
    evidence = {"proved": _proof, "refuted": _refutation, "undecided": _gap}[result.verdict]
    options = ["--given", result.given, "--then", result.then, "--budget", f"{result.budget:g}"]
    command = shlex.join(["rnnproofs", "prove", *options])
    scope = f". {' '.join(result.notes)}" if result.notes else ""
    return Document(
        "A conjecture about z -> tanh(theta z + b)",
        [
            Text(f"{result.verdict}: if {result.given}, then {result.then}{scope}", strong=True),
            *evidence(result),
            Section("To repeat this", [Code(command)], folded=True),
        ],
    )


def _proof(result: Conjecture) -> Iterator[Block]:
    example = f" One admitted point is {_point(result.example)}." if result.example else ""
    yield Text(
        f"No point that the condition admits lies where the conclusion fails: {result.cells} cells "
        f"cover all theta, b and z0, and each is shown to hold none.{example}"
    )
    yield Text(
        f"This rests on claims that `rnnproofs verify` proves: {', '.join(result.rests_on)}."
    )
    yield Text(REAL_ARITHMETIC)


def _refutation(result: Conjecture) -> Iterator[Block]:
    witness = result.witness or {}
    yield Text(f"Witness, replayed against the condition and the conclusion: {_point(witness)}.")
    if there := result.at_witness:
        yield Text(classify.headline(there))
        if result.then == "oscillates" and there.cycle:
            yield Text("Only the start on the fixed point fails here. Exclude it, as with z0 > 1.")
        yield Code(classify.command(there))
        yield from classify.figures(there)
    elif witness["z0"] == scalar.FIXED_POINT:
        yield Text("A start on the fixed point stays there.")


def _gap(result: Conjecture) -> Iterator[Block]:
    yield Text(result.reason or "")
    boxes = [_box(box) for box in result.open_region[:_MAX_BOXES]]
    if rest := len(result.open_region) - len(boxes):
        boxes.append(f"{rest} more, which --json lists")
    yield Section("Still open", [Items(boxes)])


def _point(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _box(box: Region) -> str:
    bounds = (
        " <= ".join(filter(None, (lower, name, upper)))
        for name, (lower, upper) in box.items()
        if lower or upper
    )
    return " and ".join(bounds) or "every theta"
