"""Evidence that a claim's own code computes, exactly or in ball arithmetic."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rnnproofs.claims.claim import Effort, Method
from rnnproofs.claims.outcome import Evidence, Kind, Verdict
from rnnproofs.support import InputError

VERDICTS: dict[bool | None, Verdict] = {True: "proved", False: "refuted", None: "undecided"}


@dataclass(frozen=True)
class Finding:
    """Whether a claim certainly holds, certainly fails, or (None) could not be decided."""

    holds: bool | None
    steps: Sequence[str] = ()
    witness: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Certificate:
    """A rigorous computation. `check` returns a Finding, and is trusted to be rigorous.

    A bare comparison is not accepted: Arb's says False also where it does not know.
    """

    summary: str
    check: Callable[[], Finding]

    def examine(self, effort: Effort) -> Evidence:
        """Run the check. A failure with a witness is a counterexample."""
        finding = self.check()
        if not (isinstance(finding, Finding) and isinstance(finding.holds, bool | None)):
            raise InputError(
                "A certificate's check must return Finding(True), Finding(False) or, "
                "where it cannot decide, Finding(None)."
            )
        witness = tuple((name, str(value)) for name, value in finding.witness.items())
        kind: Kind = "counterexample" if finding.holds is False and witness else "certificate"
        summary = f"Could not decide: {self.summary}" if finding.holds is None else self.summary
        steps = tuple(map(str, finding.steps))
        return Evidence(kind, VERDICTS[finding.holds], summary, steps, witness=witness)


@dataclass(frozen=True)
class Instance:
    """A proof or certificate that covers one instance of a wider claim, and so only tests it."""

    method: Method

    def examine(self, effort: Effort) -> Evidence:
        """Run the method, and count a success as one example."""
        evidence = self.method.examine(effort)
        if evidence.verdict == "proved":
            return replace(evidence, verdict="tested", examples=1)
        return evidence
