"""From claims to outcomes: gather the evidence, then weigh it."""

import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rnnproofs.claims.claim import Claim, Effort
from rnnproofs.claims.collecting import USER_MODULE
from rnnproofs.claims.outcome import Evidence, Outcome, Verdict
from rnnproofs.support import InputError


def run(claims: Iterable[Claim], *, seed: int = 0, examples: int = 50) -> Iterator[Outcome]:
    """Yield each claim's outcome in turn. Lemmas are run first, once each.

    A claim that raises an exception gets the verdict `error`, and the rest go on.
    """
    if examples < 1:
        raise InputError(f"A property needs at least 1 example, not {examples}.")
    effort = Effort(seed, examples)
    known: dict[Claim, Outcome] = {}

    def outcome(claim: Claim) -> Outcome:
        if claim not in known:
            known[claim] = _decide(claim, [outcome(lemma) for lemma in claim.uses], effort)
        return known[claim]

    return map(outcome, claims)


def _decide(claim: Claim, lemmas: Sequence[Outcome], effort: Effort) -> Outcome:
    evidence: list[Evidence] = []
    try:
        for method in claim.evidence() if callable(claim.evidence) else claim.evidence:
            if not hasattr(method, "examine"):
                raise InputError(
                    f"A {type(method).__name__} is not evidence. "
                    "Use a Theorem, Identity, Certificate, Counterexample or Property."
                )
            evidence.append(method.examine(effort))
        verdict, reason = _cap(*_weigh(evidence), lemmas)
    except (Exception, SystemExit) as error:
        verdict, reason = "error", _described(error)
    return Outcome(
        claim.id,
        verdict,
        claim.expected,
        claim.statement,
        tuple(evidence),
        reason,
        claim.title,
        claim.latex,
        claim.source,
        claim.place,
        tuple(claim.notes),
        tuple(claim.gaps),
        tuple(lemma.id for lemma in lemmas),
    )


def _described(error: BaseException) -> str:
    """The exception, and the last line of the claim's own file that led to it."""
    text = "".join(traceback.format_exception_only(error)).strip()
    places = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") in (USER_MODULE, "__main__")
    ]
    return "".join([text, *places[-1:]])


def _weigh(evidence: Sequence[Evidence]) -> tuple[Verdict, str]:
    """Every piece has to hold. Only proofs and certificates can make a claim proved."""
    verdicts = {piece.verdict for piece in evidence}
    doubts = [piece for piece in evidence if piece.verdict not in ("proved", "tested")]
    reason = " ".join(piece.summary for piece in doubts)
    if not evidence:
        return "undecided", "The claim offers no evidence. Add a proof or a property."
    if "refuted" in verdicts:
        return "refuted", ""
    if not doubts:
        return "proved" if "proved" in verdicts else "tested", ""
    if "tested" in verdicts and all(piece.kind == "proof" for piece in doubts):
        return "tested", reason
    return "undecided", reason


def _cap(verdict: Verdict, reason: str, lemmas: Sequence[Outcome]) -> tuple[Verdict, str]:
    """No claim outranks its weakest lemma."""
    weak = [lemma for lemma in lemmas if lemma.verdict != "proved"]
    if not weak or verdict == "undecided":
        return verdict, reason
    reason = " ".join(f"Its lemma {lemma.id} is {lemma.verdict}, not proved." for lemma in weak)
    if verdict != "refuted" and all(lemma.verdict == "tested" for lemma in weak):
        return "tested", reason
    return "undecided", reason
