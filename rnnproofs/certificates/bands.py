"""Bands: how far an activation or a product can stray from a linear function over a box.

Any slope gives a true band, so slopes are chosen in plain floats.
"""

import numpy as np

from rnnproofs.certificates.activations import image, value_at
from rnnproofs.certificates.balls import Balls, Bounds
from rnnproofs.networks import RAMPS, Floats
from rnnproofs.networks.evaluate import activate_floats


def in_floats(function: str, points: Floats) -> Floats:
    """An activation or the gain, with no bound on its rounding."""
    return 1 + np.exp(points) if function == "gain" else activate_floats(function, points)


def slope_in_floats(function: str, points: Floats) -> Floats:
    """The derivative of `in_floats`."""
    if function == "gain":
        return np.exp(points)
    values = in_floats(function, points)
    if function in RAMPS:
        steepness, _, ceiling = RAMPS[function]
        return np.where((values > 0) & (values < (ceiling or np.inf)), float(steepness), 0.0)
    return 1 - values**2 if function == "tanh" else values * (1 - values)


def slopes_for(function: str, lower: Floats, upper: Floats) -> Floats:
    """The chord's slope, a steeper one and a flatter one, on a new first axis."""
    rise = in_floats(function, upper) - in_floats(function, lower)
    at_ends = slope_in_floats(function, np.stack([lower, upper]))
    least = at_ends.min(axis=0)
    most = slope_in_floats(function, np.clip(_steepest(function), lower, upper))
    most = np.maximum(most, at_ends.max(axis=0))
    chord = np.fmax(np.fmin(rise / (upper - lower), most), least)
    share = 1.0 if function in RAMPS else 0.5  # a ramp's own pieces are its best bands
    return np.stack([chord, chord + share * (most - chord), chord + share * (least - chord)])


def activation_band(
    balls: type[Balls], function: str, slopes: Floats, lower: Floats, upper: Floats
) -> Bounds:
    """Bounds on f(u) - slope u for u in [lower, upper]."""
    ends = [value_at(balls, function, end) - balls.exact(slopes) * end for end in (lower, upper)]
    if function in RAMPS:
        steepness, offset, ceiling = RAMPS[function]
        for level in {0, ceiling or 0}:
            kink = np.clip(
                balls.rational((level - offset) / steepness).bounds(),
                lower[..., None],
                upper[..., None],
            )
            values = balls.between(*image(balls, function, kink[..., 0], kink[..., 1]))
            ends.append(values - balls.between(kink[..., 0], kink[..., 1]) * slopes)
        lows, highs = zip(*(end.bounds() for end in ends))
        low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    else:
        # Left of the inflection the function is convex: above its tangents and below its chord.
        # Right of it the reverse holds.
        inflection = np.clip(_steepest(function), lower, upper)
        low = _tangent(balls, function, slopes, lower, inflection, -1).lower
        high = _tangent(balls, function, slopes, inflection, upper, 1).upper
        low, high = np.minimum(low, ends[1].lower), np.maximum(high, ends[0].upper)
    if (flat := slopes == 0).any():  # an interval may be infinite, and 0 * inf says nothing
        least, most = image(balls, function, lower, upper)
        return np.where(flat, least, low), np.where(flat, most, high)
    return low, high


def product_band(
    balls: type[Balls], slopes: tuple[Floats, Floats] | None, left: Floats, right: Floats
) -> Bounds:
    """Bounds on l r - a l - b r for slopes (a, b), or on l r. The extremes are at corners.

    `left` and `right` have the lower and the upper ends on their first axis.
    """
    lefts = balls.exact(left[:, None, None])
    rights = balls.exact(right[None, :, None])
    if slopes is None:
        corners = (lefts * rights)[:, :, 0]
    else:
        corners = lefts * (rights - slopes[0]) - rights * slopes[1]
    low, high = corners.bounds()
    return low.min(axis=(0, 1)), high.max(axis=(0, 1))


def _steepest(function: str) -> float:
    if function in RAMPS:
        return float((1 / 2 - RAMPS[function].offset) / RAMPS[function].slope)
    return np.inf if function == "gain" else 0.0


def _tangent(
    balls: type[Balls], function: str, slopes: Floats, start: Floats, stop: Floats, side: int
) -> Balls:
    """The values on [start, stop] of the flattest tangent to f(u) - slope u."""
    if function == "gain":
        level = np.log(slopes)
    else:
        scale = 1 if function == "tanh" else 2
        level = side * scale * np.arccosh(np.maximum(1, 1 / (scale * np.sqrt(slopes))))
    point = np.fmin(np.fmax(level, start), stop)
    value = value_at(balls, function, point)
    if function == "gain":
        derivative = value - 1
    else:
        derivative = 1 - value * value if function == "tanh" else value - value * value
    exact_point, exact_slopes = balls.exact(point), balls.exact(slopes)
    steps = balls.between(start, stop) - exact_point
    return value - exact_slopes * exact_point + (derivative - exact_slopes) * steps
