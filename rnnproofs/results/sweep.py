"""The result of `sweep`."""

from collections import Counter
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from rnnproofs.files.journal import Line
from rnnproofs.results.base import Result


@dataclass(frozen=True)
class Change:
    """Two neighbouring lines, by index, whose fixed points differ in number or stability.

    It is `proved` if both lists are complete, with every stability decided.
    """

    before: int
    after: int
    proved: bool


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    """A line per analysis, as in the results file. `reused` of the `total` came from that file."""

    command = "sweep"

    lines: tuple[Line, ...]
    total: int
    reused: int
    interrupted: bool

    @property
    def failures(self) -> tuple[Line, ...]:
        """The lines that hold an error."""
        return tuple(line for line in self.lines if "error" in line)

    @property
    def changes(self) -> tuple[Change, ...]:
        """Where the fixed points change, from value to value or else from model to model."""
        listed = [k for k, line in enumerate(self.lines) if line.get("fixed_points") is not None]
        changes = []
        for before, after in pairwise(listed):
            pair = self.lines[before], self.lines[after]
            neighbours = "vary" not in pair[0] or pair[0]["model"] == pair[1]["model"]
            if neighbours and _kinds(pair[0]) != _kinds(pair[1]):
                changes.append(Change(before, after, all(map(_is_settled, pair))))
        return tuple(changes)

    @property
    def exit_code(self) -> int:
        return 130 if self.interrupted else 1 if self.failures else 0

    def fields(self) -> dict[str, Any]:
        return {
            "results": list(self.lines),
            "changes": list(map(asdict, self.changes)),
            "reused": self.reused,
            "interrupted": self.interrupted,
        }

    def __repr__(self) -> str:
        return f"Sweep({len(self.lines)} results, {len(self.failures)} failed)"


def _kinds(line: Line) -> Counter[tuple[str, int | None]]:
    return Counter(
        (point["stability"], point["unstable_directions"]) for point in line["fixed_points"]
    )


def _is_settled(line: Line) -> bool:
    return line["complete"] and all(kind != "undecided" for kind, _ in _kinds(line))
