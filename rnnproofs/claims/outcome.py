"""What running a claim yields: a verdict and the evidence for it."""

from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["proved", "refuted", "tested", "undecided", "error"]
Kind = Literal["proof", "certificate", "counterexample", "property"]


@dataclass(frozen=True)
class Evidence:
    """What one method found out.

    `steps` are the lines of a proof or a replay. `examples` counts the generated examples that
    met the hypotheses, and `witness` pairs each name with its value in a failing one.
    """

    kind: Kind
    verdict: Verdict
    summary: str
    steps: tuple[str, ...] = ()
    examples: int | None = None
    witness: tuple[tuple[str, str], ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The evidence as JSON data."""
        return {**vars(self), "steps": list(self.steps), "witness": dict(self.witness)}


@dataclass(frozen=True)
class Outcome:
    """A claim's text with the verdict computed for it. `reason` explains a weak verdict."""

    id: str
    verdict: Verdict
    expected: Verdict
    statement: str
    evidence: tuple[Evidence, ...]
    reason: str = ""
    title: str = ""
    latex: str = ""
    source: str = ""
    place: str = ""
    notes: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()

    @property
    def as_expected(self) -> bool:
        """Whether the verdict meets the author's expectation; proved also meets tested."""
        stronger = (self.verdict, self.expected) == ("proved", "tested")
        return self.verdict == self.expected or stronger

    def to_dict(self) -> dict[str, Any]:
        """The outcome as JSON data."""
        return {
            **vars(self),
            "evidence": [piece.to_dict() for piece in self.evidence],
            "notes": list(self.notes),
            "gaps": list(self.gaps),
            "uses": list(self.uses),
        }
