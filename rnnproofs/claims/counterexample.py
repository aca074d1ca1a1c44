"""Refuting a statement by a concrete witness."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rnnproofs.claims import replay
from rnnproofs.claims.claim import Effort
from rnnproofs.claims.judging import judge
from rnnproofs.claims.kernel.statement import Statement
from rnnproofs.claims.outcome import Evidence


@dataclass(frozen=True)
class Counterexample:
    """Values at which a Statement or a SymPy formula fails. They are replayed, never believed."""

    summary: str
    formula: Any
    at: Mapping[Any, Any]

    def examine(self, effort: Effort) -> Evidence:
        """Evaluate the formula at the witness, exactly or in balls."""
        steps: list[str] = []
        if isinstance(self.formula, Statement):
            steps += [f"Statement: {self.formula}", *self.formula.definitions()]
            holds = judge(self.formula, self.at, steps)
        else:
            values = {symbol: replay.exact(value) for symbol, value in self.at.items()}
            holds = replay.decide(self.formula, values, steps)
        witness = tuple((str(name), str(value)) for name, value in self.at.items())
        if holds is False:
            return Evidence("counterexample", "refuted", self.summary, tuple(steps), None, witness)
        summary = f"The witness is not shown to break the statement; try another: {self.summary}"
        return Evidence("counterexample", "undecided", summary, tuple(steps), None, witness)
