"""Enclosures of the fixed points and the cycle, as inputs u = theta z + b of tanh.

The input keeps its relative accuracy where z = tanh(u) is within rounding of 1.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import arb, ctx

from rnnproofs.scalar.curves import turning_input
from rnnproofs.scalar.precision import ImpreciseError, ball
from rnnproofs.scalar.unit import Unit

Function = Callable[[arb], tuple[arb, arb]]
"""Gives a value and a slope."""

_MAX_STEPS = 400


def root_inputs(unit: Unit) -> list[arb]:
    """Enclose the input at every fixed point, in ascending order."""
    theta, b = ball(unit.theta), abs(unit.bias)

    def excess(u: arb) -> tuple[arb, arb]:
        z = u.tanh()
        return u - theta * z - b, 1 - theta * (1 - z * z)

    if unit.lean == 0 and unit.theta <= 1:
        return [arb(0)]
    roots = [_crossing(excess, arb(0), b + theta if unit.theta > 0 else b, 1)]
    if unit.solutions > 1:
        turn = -turning_input(unit.theta)
        if unit.solutions == 2:
            roots = [turn, *roots]
        elif unit.lean == 0:
            roots = [-roots[0], arb(0), *roots]
        else:
            outer = _crossing(excess, turn, b - theta, -1)
            roots = [outer, _crossing(excess, turn, arb(0), -1), *roots]
    # The roots were found for |b|, and the map is odd in (z, b).
    return roots if unit.lean >= 0 else [-u for u in reversed(roots)]


def cycle_inputs(unit: Unit, root: arb) -> tuple[arb, arb]:
    """Enclose the inputs at the 2-cycle's points, which lie on either side of the fixed point's."""
    lean = unit.lean or 1
    theta, b = ball(unit.theta), abs(unit.bias)

    def excess(u: arb) -> tuple[arb, arb]:
        z = u.tanh()
        w = (theta * z + b).tanh()
        return u - theta * w - b, 1 - theta * theta * (1 - z * z) * (1 - w * w)

    upper = _crossing(excess, lean * root, b - theta, 1)
    # theta tanh(upper) + b, arranged so that b = -theta does not cancel e**(-2 upper) away.
    lower = ball(unit.theta + abs(Fraction(unit.b))) - 2 * theta / (1 + (2 * upper).exp())
    return (lower, upper) if lean > 0 else (-upper, -lower)


def _crossing(function: Function, anchor: arb, far: arb, far_sign: int) -> arb:
    """Enclose the first root past `anchor` towards `far`, where the sign turns to `far_sign`.

    The search is not trusted: the signs at the two ends of the returned ball prove it.
    """
    u, value, slope = _search(function, anchor.mid(), far.mid(), far_sign)
    radius = (4 * abs(value).upper() / abs(slope.mid()) + abs(u) * arb((1, 4 - ctx.prec))).upper()
    direction = 1 if far > anchor else -1
    inner, outer = u - direction * radius, u + direction * radius
    if (
        direction * (far - anchor) > 0
        and direction * (inner - anchor) > 0
        and far_sign * function(inner)[0] < 0 < far_sign * function(outer)[0]
    ):
        return inner.union(outer)
    raise ImpreciseError


def _search(function: Function, anchor: arb, far: arb, far_sign: int) -> tuple[arb, arb, arb]:
    """Run Newton's method from `far`, and bisect whenever it strays or crawls.

    Near a curve a root is very close to the anchor, so bisection halves the logarithm of that gap.
    """
    near, u, last_step, shrink = anchor, far, arb.pos_inf(), arb(0.5)
    resolution = arb((1, 2 - ctx.prec))
    for _ in range(_MAX_STEPS):
        value, slope = function(u)
        step = (value.mid() / slope.mid()).mid()
        size, is_positive = abs(step), value > 0
        if not (is_positive or value < 0) or size < abs(u) * resolution:
            return u, value, slope
        near, far = (near, u) if is_positive == (far_sign > 0) else (u, far)
        u = (u - step).mid()
        if (near < u < far or far < u < near) and 5 * size < 2 * last_step:
            last_step = size
            continue
        if near == anchor:
            fraction, shrink = shrink, shrink * shrink
        else:
            fraction = ((near - anchor) / (far - anchor)).sqrt()
        u, last_step = (anchor + fraction * (far - anchor)).mid(), arb.pos_inf()
    raise ImpreciseError
