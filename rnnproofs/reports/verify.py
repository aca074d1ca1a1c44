"""The verdicts of `verify`, grouped by source."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rnnproofs.claims import Evidence, Outcome
from rnnproofs.reports import experiments
from rnnproofs.reports.document import (
    REAL_ARITHMETIC,
    Block,
    Code,
    Document,
    Finding,
    Formula,
    Items,
    Section,
    Text,
)
from rnnproofs.results.verify import Verification

MEANINGS = (
    "Proved: for every value in the statement's range. Refuted: by a witness that was replayed. "
    "Tested: held on generated examples, which is no proof."
)


def describe(result: Verification) -> Document:
    """The counts, then the problems, then each source's claims, then how to repeat the run."""
    expected = [claim for claim in result.claims if claim.as_expected]
    sources = sorted(
        dict.fromkeys(claim.source for claim in expected),
        key=lambda source: -sum(claim.source == source for claim in expected),
    )
    versions = ", ".join(f"{name} {number}" for name, number in result.versions.items())
    return Document(
        "Which claims hold",
        [
            Text(_answer(result), strong=True),
            Text(MEANINGS),
            Section("Not as expected", [_finding(claim, True) for claim in result.unexpected]),
            *(
                Section(name or "Your claims", _findings([c for c in expected if c.source == name]))
                for name in sources
            ),
            Section("Gaps in the printed proofs, which ours close", _gaps(result.claims)),
            *experiments.sections(result.cases),
            Section("Not checked", [Items(result.not_checked)] if result.not_checked else []),
            Text(f"{REAL_ARITHMETIC} Run with {versions}. To repeat it:"),
            Code(result.repeat),
        ],
    )


def _answer(result: Verification) -> str:
    counts = result.counts
    errors = f", {raised} raised an error" if (raised := counts.pop("error")) else ""
    listed = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    total, missed = len(result.claims), len(result.unexpected)
    ending = f"{missed} missed the expected verdict." if missed else "All as expected."
    opening = "Interrupted after" if result.interrupted else "Examined"
    return f"{opening} {total} claim{'s' * (total != 1)}: {listed}{errors}. {ending}"


def _gaps(claims: Sequence[Outcome]) -> list[Block]:
    """Each gap once, after the claims whose printed proofs share it."""
    shared = defaultdict[str, list[str]](list)
    for claim in sorted(claims, key=_rank):
        for gap in claim.gaps if claim.verdict == "proved" else ():
            shared[gap].append(claim.id)
    return [Items([f"{', '.join(ids)}: {gap}" for gap, ids in shared.items()])] if shared else []


def _findings(claims: Sequence[Outcome]) -> list[Block]:
    """Refuted claims first, each with its correction; otherwise in the order of their ids."""
    corrections = {f"{claim.id}/corrected" for claim in claims}
    leading = sorted((claim for claim in claims if claim.id not in corrections), key=_rank)
    return [
        _finding(claim, False, [c for c in claims if c.id == f"{claim.id}/corrected"])
        for claim in leading
    ]


def _rank(claim: Outcome) -> tuple[bool, str]:
    padded = re.sub(r"\d+", lambda number: number[0].zfill(4), claim.id)
    return claim.verdict not in ("refuted", "undecided"), padded


def _finding(claim: Outcome, urgent: bool, corrections: Sequence[Outcome] = ()) -> Finding:
    title = claim.title or claim.statement
    if examples := sum(piece.examples or 0 for piece in claim.evidence):
        title += f" ({'and ' * (claim.verdict == 'proved')}tested on {examples})"
    blocks: list[Block] = [Text(claim.statement)] if claim.title else []
    if claim.latex:
        blocks.append(Formula("", claim.latex))
    if claim.place:
        blocks.append(Text(f"Where: {claim.place}."))
    if urgent:
        blocks.append(Text(f"Expected: {claim.expected}."))
    if claim.reason:
        blocks.append(Text(claim.reason))
    for piece in claim.evidence:
        blocks.extend(_evidence(piece))
    if claim.uses:
        blocks.append(Text(f"Rests on: {', '.join(claim.uses)}."))
    if claim.gaps:
        blocks += [Text("Gaps in the printed proof:"), Items(claim.gaps)]
    # Whether a refuted claim is a misprint or a false idea is part of the answer.
    remarks = claim.notes if claim.verdict == "refuted" else ()
    blocks += map(Text, claim.notes[len(remarks) :])
    corrected = [_finding(correction, False) for correction in corrections]
    return Finding(claim.id, claim.verdict, title, blocks, corrected, urgent, remarks)


def _evidence(piece: Evidence) -> Iterator[Block]:
    n = piece.examples
    count = "" if n is None else f", {n} example{'s' * (n != 1)}"
    heading = f"{piece.kind.capitalize()}{count}: {piece.summary}"
    if piece.steps:
        yield Section(heading, [Code("\n".join(piece.steps))], folded=True)
    else:
        yield Text(heading)
    if piece.witness:
        yield Text(f"Witness: {', '.join(f'{name} = {value}' for name, value in piece.witness)}")
