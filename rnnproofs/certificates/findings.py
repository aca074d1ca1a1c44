"""What the checkers establish about a setting, in the units and the form that users see."""

import math
from collections.abc import Collection
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rnnproofs.certificates.balls import Balls, below
from rnnproofs.certificates.fate import Fate
from rnnproofs.certificates.fixed_points import FixedPoints
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.setting import Setting
from rnnproofs.certificates.stability import check_stability
from rnnproofs.certificates.window import WindowPoints
from rnnproofs.networks import Floats

Box = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Point:
    """The one fixed point in the box `state`. Its `output` is in the data's units."""

    state: Box
    output: Box
    stability: str
    unstable_directions: int | None


@dataclass(frozen=True)
class Census:
    """The fixed points that are proved to exist, and where there may be others.

    `complete` says that there is no other anywhere. Where the state is unbounded, the list may be
    complete only in the box `complete_within`. A `contraction` leads every start to its one point.
    """

    fixed_points: tuple[Point, ...]
    complete: bool
    complete_within: Box | None
    undecided_regions: tuple[Box, ...]
    contraction: bool


@dataclass(frozen=True)
class Destiny:
    """The forecast's fate: `kind` is fixed-point, cycle or undecided.

    Steps j + 1, j + 1 + period, ... tend to `limit[j]`, in the data's units, and are within the
    tolerance of it from step `settles_after` on.
    """

    kind: str
    period: int | None
    limit: tuple[Box, ...]
    settles_after: int | None

    def fields(self) -> dict[str, Any]:
        """The fate as JSON data."""
        return as_json(self)


@dataclass(frozen=True, eq=False)
class Examiner:
    """A setting in one arithmetic. It turns the checkers' answers into findings."""

    setting: Setting
    balls: type[Balls]

    @cached_property
    def loop(self) -> Loop:
        """The loop to check. A window's outputs are in the model's units, others' in the data's."""
        setting = self.setting
        network = setting.network if setting.window else setting.closed
        return Loop(network, self.balls, setting.window)

    @property
    def tolerance(self) -> Floats:
        """The tolerance in the units of the loop's outputs, rounded down."""
        setting = self.setting
        if not setting.window:
            return setting.tolerance
        return below(setting.tolerance / np.abs(setting.scaling.factor))

    def census(self, found: FixedPoints | WindowPoints, skipped: Collection[int] = ()) -> Census:
        """The points with their stability, which is left undecided for those skipped."""
        if isinstance(found, WindowPoints):
            outputs, contraction = (found.lower, found.upper), False
        else:
            outputs, contraction = (found.output_lower, found.output_upper), found.contraction
        chosen = [k for k in range(len(found.lower)) if k not in skipped]
        kinds = (
            check_stability(self.loop, found.lower[chosen], found.upper[chosen]) if chosen else []
        )
        proved = {k: (each.kind, each.unstable) for k, each in zip(chosen, kinds)}
        points = tuple(
            Point(_box(lower, upper), self._output(*output), *proved.get(k, ("undecided", None)))
            for k, (lower, upper, *output) in enumerate(zip(found.lower, found.upper, *outputs))
        )
        within = None if found.region is None else _box(*found.region)
        undecided = tuple(_box(*region) for region in found.undecided)
        return Census(points, bool(found.complete), within, undecided, bool(contraction))

    def destiny(self, fate: Fate) -> Destiny:
        """The fate, with its limit in the data's units."""
        if fate.kind == "undecided":
            return Destiny(fate.kind, None, (), None)
        limit = tuple(self._output(*np.transpose(phase)) for phase in fate.limit)
        return Destiny(fate.kind, fate.period, limit, fate.settles_after)

    def to_data(self, outputs: Floats) -> Floats:
        """The loop's outputs in the data's units, in floats."""
        return self.setting.scaling.to_data(outputs) if self.setting.window else outputs

    def state_at(self, point: Point) -> Floats:
        """The loop's state at the middle of a fixed point's box."""
        return np.tile(np.mean(point.state, axis=1), self.setting.window or 1)

    @np.errstate(all="ignore")
    def forecast(self, steps: int) -> Floats:
        """The first steps from the start, in the data's units and in floats: nothing is proved."""
        return self.to_data(self.loop.run(self.setting.start, steps)[1])

    def _output(self, lower: Floats, upper: Floats) -> Box:
        if not self.setting.window:
            return _box(lower, upper)
        scaling = self.setting.scaling
        return _box(*(self.balls.between(lower, upper) * scaling.factor + scaling.offset).bounds())


def findings_as_json(census: Census | None, fate: Destiny | None) -> dict[str, Any]:
    """The findings as JSON data. The half that was not examined is null."""
    points = as_json(census or Census((), False, None, (), False))
    skipped = {} if census else {"fixed_points": None, "undecided_regions": None}
    return points | skipped | {"fate": fate and fate.fields()}


def as_json(value: Any) -> Any:
    """Nested data with lists for tuples and arrays, and null for an infinite or missing number."""
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case dict():
            return {key: as_json(item) for key, item in value.items()}
        case tuple() | list():
            return [as_json(item) for item in value]
        case np.ndarray() | np.generic():
            return as_json(value.tolist())
    return as_json(vars(value)) if is_dataclass(value) else value


def _box(lower: Floats, upper: Floats) -> Box:
    return tuple(zip(np.asarray(lower).tolist(), np.asarray(upper).tolist()))
