"""The result of `prove`."""

from dataclasses import dataclass
from typing import Any

from rnnproofs.conjectures import Decision
from rnnproofs.results.base import Result
from rnnproofs.results.classify import Classification


@dataclass(frozen=True, kw_only=True)
class Conjecture(Decision, Result):
    """A conjecture and its verdict. `at_witness` classifies the witness, unless it is a formula."""

    command = "prove"

    given: str
    then: str
    budget: float
    at_witness: Classification | None

    @property
    def exit_code(self) -> int:
        """0 if proved, 1 if refuted, 3 if undecided, 130 if interrupted."""
        if self.interrupted:
            return 130
        return {"proved": 0, "refuted": 1, "undecided": 3}[self.verdict]

    def fields(self) -> dict[str, Any]:
        """The conjecture, the verdict and its evidence."""
        return {
            "given": self.given,
            "then": self.then,
            "verdict": self.verdict,
            "witness": self.witness,
            "example": self.example,
            "open_region": [
                {name: list(bounds) for name, bounds in box.items()} for box in self.open_region
            ],
            "reason": self.reason,
            "cells": self.cells,
            "rests_on": list(self.rests_on),
            "notes": list(self.notes),
        }
