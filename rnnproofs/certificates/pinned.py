"""Units that never leave their start, such as a state exactly on an unstable point.

No enclosure with a radius can show that, so this is done in exact fractions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from rnnproofs.certificates.loop import Loop
from rnnproofs.networks import RAMPS, Floats, Network

Exact = Fraction | None  # None is any real number.


@dataclass(frozen=True)
class Known:
    """A vector of which some units are known exactly."""

    units: list[Exact]

    def __neg__(self) -> "Known":
        return Known([None if unit is None else -unit for unit in self.units])

    def __add__(self, other: "Known") -> "Known":
        pairs = zip(self.units, other.units)
        return Known([None if a is None or b is None else a + b for a, b in pairs])

    def __mul__(self, other: "Known") -> "Known":
        return Known([_product(a, b) for a, b in zip(self.units, other.units)])


@dataclass(frozen=True)
class Exactly:
    """The arithmetic of partly known vectors."""

    network: Network

    def bias(self, name: str) -> Known:
        return self.constant(self.network.weights[name])

    def constant(self, values: Floats) -> Known:
        return Known([Fraction(value) for value in values])

    def transform(self, name: str, vector: Known) -> Known:
        matrix = self.network.weights[name]
        unknown = [unit is None for unit in vector.units]
        terms = [(column, unit) for column, unit in enumerate(vector.units) if unit]
        return Known(
            [
                None
                if row[unknown].any()
                else sum((Fraction(row[k]) * unit for k, unit in terms), Fraction(0))
                for row in matrix
            ]
        )

    def activate(self, function: str, vector: Known) -> Known:
        return Known([_activated(function, unit) for unit in vector.units])

    def gather(self, vectors: Sequence[Known], units: Sequence[int]) -> Known:
        joined = [unit for vector in vectors for unit in vector.units]
        return Known([joined[unit] for unit in units])


def stays(loop: Loop, start: Floats, pinned: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The pinned units that one step leaves exactly at their start, whatever the others are."""
    exactly = Exactly(loop.network)
    state = [unit if pin else None for unit, pin in zip(exactly.constant(start).units, pinned)]
    following = loop.advance(exactly, Known(state))[0].units
    return pinned & np.array([before == after for before, after in zip(state, following)])


def _product(left: Exact, right: Exact) -> Exact:
    if left == 0 or right == 0:
        return Fraction(0)
    return None if left is None or right is None else left * right


def _activated(function: str, value: Exact) -> Exact:
    if value is None:
        return None
    if function in RAMPS:
        slope, offset, ceiling = RAMPS[function]
        line = max(slope * value + offset, Fraction(0))
        return line if ceiling is None else min(line, Fraction(ceiling))
    return None if value else {"tanh": Fraction(0), "logistic": Fraction(1, 2)}[function]
