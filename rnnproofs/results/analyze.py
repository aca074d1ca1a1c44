"""The result of `analyze`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnnproofs.certificates.certificate import Certificate
from rnnproofs.certificates.fate import Fate
from rnnproofs.certificates.findings import Census, Destiny, Point, as_json, findings_as_json
from rnnproofs.certificates.setting import Setting
from rnnproofs.networks import Floats, Model
from rnnproofs.results.base import Result


@dataclass(frozen=True)
class Movement:
    """The later half of a float run of `steps` steps, for a fate that is not proved.

    `low` and `high` are per output, and empty if it `diverges`.
    """

    low: Floats
    high: Floats
    period: float | None
    lyapunov: float | None
    diverges: bool
    steps: int


@dataclass(frozen=True)
class Basins:
    """The shares of `samples` random starts that reached each attractor within `steps`.

    `fixed_points` has one for each point, null where it does not attract. `cycle` is the share
    that reached the forecast's own cycle.
    """

    fixed_points: tuple[float | None, ...]
    cycle: float | None
    elsewhere: float
    samples: int
    steps: int


@dataclass(frozen=True)
class Estimates:
    """What floats suggest. Nothing here is proved.

    Near the limit, a disturbance halves every `half_life` steps. `settling_times` gives, for each
    fixed point of a hold loop, the steps in which one shrinks a thousandfold.
    """

    half_life: float | None = None
    movement: Movement | None = None
    basins: Basins | None = None
    settling_times: tuple[int | None, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Result):
    """A loop's fixed points and its forecast's fate. The half that was not examined is None.

    `forecast` has the first steps in float64. `course` is the fate as its checker gave it, with the
    limit's states, or the reason why it is undecided. `timed_out` names the halves, "fate" and
    "fixed-points", that the budget cut short.
    """

    command = "analyze"

    model: Model
    setting: Setting
    history: Floats | None
    notes: tuple[str, ...]
    forecast: Floats
    census: Census | None
    fate: Destiny | None
    course: Fate | None
    estimates: Estimates
    budget: float
    seed: int
    timed_out: frozenset[str]
    interrupted: bool
    proof: dict[str, Any]

    @property
    def fixed_points(self) -> tuple[Point, ...]:
        """The fixed points that are proved to exist."""
        return self.census.fixed_points if self.census else ()

    @property
    def complete(self) -> bool:
        """Whether it is proved that there is no other fixed point."""
        return bool(self.census and self.census.complete)

    @property
    def limit_states(self) -> Floats | None:
        """The loop's state at each phase of the limit, if that is proved."""
        return np.mean(self.course.states, axis=-1) if self.course and self.course.states else None

    @property
    def held_input(self) -> Floats | None:
        """A hold loop's input, in the data's units."""
        held, scaling = self.setting.input, self.model.scaling
        return scaling.to_data(held) if scaling and held is not None else held

    @property
    def certificate(self) -> Certificate:
        """The findings with their proof, to save or to check."""
        return Certificate(self.setting, findings_as_json(self.census, self.fate), self.proof)

    @property
    def exit_code(self) -> int:
        return 130 if self.interrupted else 0

    def fields(self) -> dict[str, Any]:
        setting = self.setting
        context = {
            "network": self.model.description,
            "loop": {"kind": setting.loop, "window": setting.window, "input": self.held_input},
            "scaling": setting.scaling,
            "tolerance": setting.tolerance,
            "forecast": self.forecast,
        }
        rest = {
            "estimates": self.estimates,
            "timed_out": sorted(self.timed_out),
            "notes": self.notes,
            "interrupted": self.interrupted,
        }
        return as_json(context) | findings_as_json(self.census, self.fate) | as_json(rest)

    def __repr__(self) -> str:
        return (
            f"Analysis({len(self.fixed_points)} fixed points, complete={self.complete}, "
            f"fate={self.fate and self.fate.kind})"
        )
