"""The result of `classify` on arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnnproofs.results.base import Result
from rnnproofs.scalar.arrays import Portraits

_FIELDS = [
    "theta",
    "b",
    "b_l",
    "b_r",
    "b_flip",
    "solutions",
    "fixed_points",
    "multipliers",
    "stability",
    "cycle",
    "limit",
    "theorem",
]


@dataclass(frozen=True, eq=False)
class Classifications(Portraits, Result):
    """What z -> tanh(theta z + b) does at each point, as arrays of floats."""

    command = "classify_arrays"

    def fields(self) -> dict[str, Any]:
        """Each array as nested lists, with null for NaN."""
        return {name: _listed(getattr(self, name)) for name in _FIELDS}


def _listed(values: Any) -> Any:
    if values is None:
        return None
    return np.where(values == values, values.astype(object), np.array(None)).tolist()
