"""Everything that the map does at one theta and b: fixed points, cycle, limits and rates."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from flint import arb, ctx
from mpmath import mp, mpf

from rnnproofs.scalar.curves import require_curve, turning_input
from rnnproofs.scalar.inputs import Number, exact
from rnnproofs.scalar.precision import ball, certified, refine, sign
from rnnproofs.scalar.solving import cycle_inputs, root_inputs
from rnnproofs.scalar.unit import Unit

FIXED_POINT = "fixed-point"
"""The start that is exactly on the fixed point that does not attract, or on the only one."""

Stability = Literal["attracting", "repelling", "semistable"]


@dataclass(frozen=True)
class Rate:
    """How the distance to the limit shrinks with the step n, for large n.

    geometric: by the factor `constant` per step, which is negative if the side alternates;
    harmonic: like constant / n; square-root: like constant / sqrt(n); immediate: 0 after one step.
    """

    kind: Literal["geometric", "harmonic", "square-root", "immediate"]
    constant: mpf


@dataclass(frozen=True)
class Basin:
    """The starts that tend to a fixed point: an interval, whose ends may be infinite."""

    lower: mpf
    upper: mpf
    includes_lower: bool = False
    includes_upper: bool = False


@dataclass(frozen=True)
class FixedPoint:
    """A root of tanh(theta z + b) = z. `rate` is None if no other start tends to it."""

    z: mpf
    multiplier: mpf
    stability: Stability
    basin: Basin
    rate: Rate | None


@dataclass(frozen=True)
class Cycle:
    """The 2-cycle, which attracts every start but the fixed point. `multiplier` is per lap."""

    points: tuple[mpf, mpf]
    multiplier: mpf
    rate: Rate


@dataclass(frozen=True)
class Orbit:
    """Where one start goes: z_n tends to phases[n % len(phases)]."""

    phases: tuple[mpf, ...]
    rate: Rate

    @property
    def limit(self) -> tuple[mpf, ...]:
        """The one limit, or the cycle's two points in ascending order."""
        return tuple(sorted(self.phases))


@dataclass(frozen=True)
class Portrait:
    """The fixed points in ascending order, the cycle if any, and the theorem that applies."""

    unit: Unit
    fixed_points: tuple[FixedPoint, ...]
    cycle: Cycle | None

    @property
    def theorem(self) -> str:
        """The id of the claim that says where orbits go."""
        return self.unit.theorem

    def orbit(self, z0: Number) -> Orbit:
        """Follow the start `z0`, a number or "fixed-point"."""
        side = start_side(self.unit, z0)
        if side and self.cycle:
            return Orbit(self.cycle.points[::-side], self.cycle.rate)
        point = self.fixed_points[destination(self.unit, side)]
        return Orbit((point.z,), point.rate if side and point.rate else _IMMEDIATE)


_IMMEDIATE = Rate("immediate", mp.zero)


def portrait(theta: Number, b: Number, digits: int = 50) -> Portrait:
    """Classify the map z -> tanh(theta z + b). `b` may be "b_l", "b_r", "b_flip" or "-b_flip"."""
    unit = Unit.read(theta, b)

    def compute() -> Portrait:
        inputs = root_inputs(unit)
        cycle = _cycle(unit, inputs[0], digits) if unit.has_cycle else None
        return Portrait(unit, _describe_roots(unit, inputs, digits), cycle)

    return refine(compute, digits)


def fixed_points(theta: Number, b: Number, digits: int = 50) -> list[mpf]:
    """Return every root of tanh(theta z + b) = z, in ascending order; a double root once."""
    unit = Unit.read(theta, b)
    return refine(lambda: [certified(u.tanh(), digits) for u in root_inputs(unit)], digits)


def critical_points(theta: Number, b: Number, digits: int = 50) -> tuple[mpf, mpf]:
    """Return the two z, ascending, at which tanh(theta z + b) has slope 1. Needs theta >= 1."""
    unit = Unit.read(theta, b)
    require_curve("b_l", unit.theta, "A critical point")

    def point(side: int) -> mpf:
        return certified((side * turning_input(unit.theta) - unit.bias) / ball(unit.theta), digits)

    return refine(lambda: (point(-1), point(1)), digits)


def two_cycle(theta: Number, b: Number, digits: int = 50) -> tuple[mpf, mpf] | None:
    """Return the 2-cycle's points in ascending order, or None if there is no cycle."""
    cycle = portrait(theta, b, digits).cycle
    return cycle.points if cycle else None


def limit(theta: Number, b: Number, z0: Number, digits: int = 50) -> tuple[mpf, ...]:
    """Return what the orbit of `z0` tends to: one value, or the cycle's two in ascending order."""
    return portrait(theta, b, digits).orbit(z0).limit


def start_side(unit: Unit, z0: Number) -> int:
    """Return -1, 0 or 1 as `z0` is below, on or above the fixed point that divides the starts."""
    if isinstance(z0, str) and z0.strip() == FIXED_POINT:
        return 0
    start = exact(z0, "z0")
    if unit.side == 0:
        # On a curve the root is +-sqrt(1 - 1/|theta|), which a rational start can hit.
        lean = unit.lean if unit.theta < 0 else -unit.lean
        gap = start * abs(start) - lean * (1 - 1 / abs(unit.theta))
        return (gap > 0) - (gap < 0)
    if abs(start) >= 1:
        return 1 if start > 0 else -1
    return refine(lambda: sign(ball(start) - root_inputs(unit)[_divider(unit)].tanh()))


def destination(unit: Unit, side: int) -> int:
    """Return the index of the fixed point that attracts the starts on that side of the divider."""
    return min(max(_divider(unit) + side, 0), unit.solutions - 1)


def _divider(unit: Unit) -> int:
    return int(unit.solutions == 3 or (unit.solutions == 2 and unit.lean < 0))


def _slope(unit: Unit, u: arb) -> arb:
    return ball(unit.theta) / u.cosh() ** 2


def _describe_roots(unit: Unit, inputs: list[arb], digits: int) -> tuple[FixedPoint, ...]:
    divider = _divider(unit)
    values = [certified(u.tanh(), digits) for u in inputs]
    edge = values[divider]

    def describe(index: int) -> FixedPoint:
        z, multiplier = values[index], certified(_slope(unit, inputs[index]), digits)
        rate = Rate("geometric", multiplier) if unit.theta else _IMMEDIATE
        below, above = mp.ninf if index <= divider else edge, mp.inf if index >= divider else edge
        if index == divider and unit.side < 0:
            return FixedPoint(z, multiplier, "repelling", Basin(z, z, True, True), None)
        if index == divider and unit.side == 0:
            multiplier, rate = mp.mpf(1 if unit.theta > 0 else -1), _slow_rate(unit, digits)
            if unit.solutions == 2:
                basin = Basin(z, above, True, False) if index else Basin(below, z, False, True)
                return FixedPoint(z, multiplier, "semistable", basin, rate)
        return FixedPoint(z, multiplier, "attracting", Basin(below, above), rate)

    return tuple(describe(index) for index in range(len(inputs)))


def _slow_rate(unit: Unit, digits: int) -> Rate:
    if unit.theta > 1:
        return Rate("harmonic", certified(ball(unit.theta * (unit.theta - 1)).rsqrt(), digits))
    return Rate("square-root", certified(ball(Fraction(3, 2) / unit.theta**2).sqrt(), digits))


def _cycle(unit: Unit, root: arb, digits: int) -> Cycle:
    lower, upper = cycle_inputs(unit, root)
    multiplier = _slope(unit, lower) * _slope(unit, upper)
    return Cycle(
        (certified(_tanh(lower), digits), certified(_tanh(upper), digits)),
        certified(multiplier, digits),
        Rate("geometric", certified(multiplier.sqrt(), digits)),
    )


def _tanh(u: arb) -> arb:
    # Arb's own tanh keeps only 28 bits of an input as small as exp(-1e1000).
    return u * arb(1).union(1 - u * u) if abs(u) < arb((1, -ctx.prec)) else u.tanh()
