"""The result of `classify` at one point."""

from dataclasses import dataclass
from typing import Any

from mpmath import mp, mpf

from rnnproofs.results.base import Result
from rnnproofs.scalar import Basin, Cycle, FixedPoint, Orbit, Rate, decimal


@dataclass(frozen=True)
class Classification(Result):
    """What z -> tanh(theta z + b) does. `theta`, `b` and `z0` are the inputs, written exactly."""

    command = "classify"

    theta: str
    b: str
    z0: str | None
    digits: int
    b_l: mpf | None
    b_r: mpf | None
    b_flip: mpf | None
    fixed_points: tuple[FixedPoint, ...]
    two_cycle: Cycle | None
    orbit: Orbit | None
    theorem: str

    @property
    def solutions(self) -> int:
        """The number of fixed points."""
        return len(self.fixed_points)

    @property
    def cycle(self) -> tuple[mpf, mpf] | None:
        """The 2-cycle's points in ascending order, if there is one."""
        return self.two_cycle.points if self.two_cycle else None

    @property
    def limit(self) -> tuple[mpf, ...] | None:
        """What the orbit of z0 tends to, if a start was given: one value, or the cycle's two."""
        return self.orbit.limit if self.orbit else None

    @property
    def rate(self) -> Rate | None:
        """How fast the orbit of z0 nears its limit; with no start, that of the only attractor."""
        only = self.fixed_points[0] if self.solutions == 1 else None
        source = self.orbit or self.two_cycle or only
        return source.rate if source else None

    def fields(self) -> dict[str, Any]:
        """The result with every number as a decimal string."""
        return {
            "theta": self.theta,
            "b": self.b,
            "z0": self.z0,
            "digits": self.digits,
            "b_l": self._decimal(self.b_l),
            "b_r": self._decimal(self.b_r),
            "b_flip": self._decimal(self.b_flip),
            "solutions": self.solutions,
            "fixed_points": [
                {
                    "z": self._decimal(point.z),
                    "multiplier": self._decimal(point.multiplier),
                    "stability": point.stability,
                    "basin": self._basin(point.basin),
                    "rate": self._rate(point.rate),
                }
                for point in self.fixed_points
            ],
            "cycle": self.cycle and [self._decimal(z) for z in self.cycle],
            "cycle_multiplier": self.two_cycle and self._decimal(self.two_cycle.multiplier),
            "limit": self.limit and [self._decimal(z) for z in self.limit],
            "rate": self._rate(self.rate),
            "theorem": self.theorem,
        }

    def _decimal(self, value: mpf | None) -> str | None:
        return None if value is None or mp.isinf(value) else decimal(value, self.digits)

    def _basin(self, basin: Basin) -> dict[str, Any]:
        ends = {"lower": self._decimal(basin.lower), "upper": self._decimal(basin.upper)}
        return {**vars(basin), **ends}

    def _rate(self, rate: Rate | None) -> dict[str, Any] | None:
        return {"kind": rate.kind, "constant": self._decimal(rate.constant)} if rate else None
