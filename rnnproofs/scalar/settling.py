"""The step from which an orbit provably stays near its limit.

The map is monotone, so for theta >= 0 the orbit moves one way towards its limit, and for theta < 0
its even and odd terms each do. It is enough to follow a bound that lags behind each such sequence.
"""

from flint import arb

from rnnproofs.scalar.inputs import Number, exact
from rnnproofs.scalar.portraits import destination, start_side
from rnnproofs.scalar.precision import ImpreciseError, ball, refine, sign
from rnnproofs.scalar.solving import cycle_inputs, root_inputs
from rnnproofs.scalar.unit import Unit
from rnnproofs.support import InputError

_SINGLE_STEPS = 10_000
_MAX_STRIDES = 100_000
_SLACK = 0.005


def settling_step(theta: Number, b: Number, z0: Number, tolerance: Number) -> int | None:
    """Return an n such that z_k is proved within `tolerance` of its limit for every k >= n.

    It is the least such n up to 10,000, and beyond that at most about 1% too large. The answer is
    None for an orbit so slow that 100,000 strides do not bring it there.
    """
    unit, margin = Unit.read(theta, b), exact(tolerance, "The tolerance")
    if margin <= 0:
        raise InputError(f"The tolerance must be positive, not {tolerance}.")
    side = start_side(unit, z0)
    if side == 0:
        return 0
    start = exact(z0, "z0")

    def compute() -> int | None:
        roots = root_inputs(unit)
        lap = _Lap(unit)
        inputs = [roots[destination(unit, side)]] * lap.length
        if unit.has_cycle:
            inputs = list(cycle_inputs(unit, roots[0])[::-side])
        z, settled = ball(start), 0
        for phase, u in enumerate(inputs):
            laps = lap.count(z, u.tanh(), ball(margin))
            if laps is None:
                return None
            if laps:
                settled = max(settled, phase + (laps - 1) * lap.length + 1)
            z = (lap.theta * z + lap.b).tanh()
        return settled

    return refine(compute, digits=20)


class _Lap:
    """The increasing map: f if theta >= 0, and f(f) otherwise."""

    def __init__(self, unit: Unit) -> None:
        self.theta, self.b = ball(unit.theta), unit.bias
        self.length = 1 if unit.theta >= 0 else 2

    def __call__(self, z: arb) -> arb:
        for _ in range(self.length):
            z = (self.theta * z + self.b).tanh()
        return z

    def slope(self, z: arb) -> arb:
        product = arb(1)
        for _ in range(self.length):
            z = (self.theta * z + self.b).tanh()
            product *= self.theta * (1 - z * z)
        return product

    def count(self, z: arb, target: arb, margin: arb) -> int | None:
        """Bound the laps that take `z` to within `margin` of its limit, `target`."""
        if not 2**32 * (target.rad() + z.rad()) < margin:
            raise ImpreciseError
        if abs(z - target) <= margin:
            return 0
        direction = sign(target - z)
        laps, stride = 0, 1
        for _ in range(_SINGLE_STEPS + _MAX_STRIDES):
            z = z.lower() if direction > 0 else z.upper()
            if direction * (target - z) <= margin:
                return laps
            following = self(z)
            step = direction * (following - z)
            if not step > 2**32 * step.rad():
                raise ImpreciseError
            if stride > 1:
                # Every lap that begins in this stretch moves by `steps` (mean value theorem).
                stretch = arb(0).union(stride * step)
                steps = step + (self.slope(z + direction * stretch) - 1) * stretch
                if not abs(steps - step) < _SLACK * step:
                    stride //= 2
                    continue
                following = z + direction * stride * steps.lower()
            z, laps = following, laps + stride
            if laps >= _SINGLE_STEPS:
                stride *= 2
        return None
