"""The result of `verify`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rnnproofs.claims import Outcome
from rnnproofs.results.base import Result
from rnnproofs.results.cases import Case


@dataclass(frozen=True)
class Verification(Result):
    """The outcome of each selected claim, and the paper's experiments among them.

    `repeat` is the command that gives this result again. `verification["theorem-3"]` is one claim.
    """

    command = "verify"

    claims: tuple[Outcome, ...]
    cases: tuple[Case, ...]
    not_checked: tuple[str, ...]
    seed: int
    examples: int
    versions: Mapping[str, str]
    repeat: str
    interrupted: bool = False

    def __getitem__(self, id: str) -> Outcome:
        return {claim.id: claim for claim in self.claims}[id]

    @property
    def counts(self) -> dict[str, int]:
        """How many claims got each verdict."""
        found = Counter[str](claim.verdict for claim in self.claims)
        return {name: found[name] for name in ("proved", "refuted", "tested", "undecided", "error")}

    @property
    def unexpected(self) -> tuple[Outcome, ...]:
        """The claims that raised an error, or missed the verdict that their author expects."""
        return tuple(claim for claim in self.claims if not claim.as_expected)

    @property
    def exit_code(self) -> int:
        return 130 if self.interrupted else 1 if self.unexpected else 0

    def fields(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "claims": [claim.to_dict() for claim in self.claims],
            "cases": [case.to_dict() for case in self.cases],
            "not_checked": list(self.not_checked),
            "seed": self.seed,
            "examples": self.examples,
            "versions": dict(self.versions),
            "interrupted": self.interrupted,
        }
