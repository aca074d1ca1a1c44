"""The paper's experiments, recomputed and set beside what it prints."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

Mark = Literal["agrees", "rounding", "out of reach", "undecided"]


@dataclass(frozen=True)
class Printed:
    """A value as the paper prints it, and whether the printed weights account for it.

    `rounding`: they do not give it, but `weights`, which round to them, do.
    `out of reach`: it is proved that no weights that round to them give it.
    """

    name: str
    value: str
    mark: Mark
    weights: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Retraining:
    """The case's data fitted afresh, from several random starts. Measured, not proved.

    `loss` and `weights` are the best restart's. `limits` is the lowest and the highest late
    forecast among the `exact_fits` restarts that reached E < 1e-20, or None if there is none.
    """

    loss: float
    weights: Mapping[str, float]
    restarts: int
    exact_fits: int
    limits: tuple[float, float] | None


@dataclass(frozen=True)
class Case:
    """One experiment, recomputed from its printed `weights`.

    z0 is the state after the data, z40 the state forty forecasts later, and `limit` the limit of
    y. `loss` is the printed weights' error E on the data.
    """

    id: str
    data: tuple[float, ...]
    weights: Mapping[str, float]
    theta: float
    b: float
    solutions: int
    z0: float
    z40: float
    limit: float
    loss: float
    printed: tuple[Printed, ...]
    retraining: Retraining

    def to_dict(self) -> dict[str, Any]:
        """The case as JSON data."""
        return asdict(self, dict_factory=lambda pairs: {k: _listed(v) for k, v in pairs})


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
