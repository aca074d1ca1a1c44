"""A claim: some text, and the methods that will decide it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Protocol

from rnnproofs.claims.outcome import Evidence, Verdict
from rnnproofs.support import InputError

EXPECTABLE = ("proved", "refuted", "tested", "undecided")


@dataclass(frozen=True)
class Effort:
    """The seed of all generated examples, and how many of them should count for a property."""

    seed: int = 0
    examples: int = 50


class Method(Protocol):
    """A way of getting evidence."""

    def examine(self, effort: Effort) -> Evidence:
        """Do the work, and say what it shows."""


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement in words, with the methods that decide it.

    `evidence` lists the methods, or is a function that returns or yields them when the claim is
    run. `uses` lists the claims that serve as its lemmas. `expected` is only compared with the
    verdict, after that has been computed. `source` names the work, `place` the part of it, and
    `gaps` what its printed proof leaves out.
    """

    id: str
    statement: str
    evidence: Sequence[Method] | Callable[[], Iterable[Method]]
    _: KW_ONLY
    title: str = ""
    latex: str = ""
    source: str = ""
    place: str = ""
    expected: Verdict = "proved"
    notes: Sequence[str] = ()
    gaps: Sequence[str] = ()
    uses: Sequence[Claim] = ()

    def __post_init__(self) -> None:
        if not all(isinstance(texts, list | tuple) for texts in (self.notes, self.gaps)):
            self._reject("give its notes and gaps as lists")
        texts = (self.id, self.statement, self.title, self.latex, self.source, self.place)
        if not all(isinstance(text, str) for text in (*texts, *self.notes, *self.gaps)):
            self._reject("give its id, statement, title and notes as text")
        if self.expected not in EXPECTABLE:
            self._reject(f"`expected` must be one of {', '.join(EXPECTABLE)}")
        if not (callable(self.evidence) or isinstance(self.evidence, Sequence)):
            self._reject("give its evidence as a list, or as a function that yields it")
        if not all(isinstance(lemma, Claim) for lemma in self.uses):
            self._reject("`uses` must list Claim objects, not their ids")

    def _reject(self, remedy: str) -> None:
        raise InputError(f"The claim {self.id!r} is malformed: {remedy}.")
