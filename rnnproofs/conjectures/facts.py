"""All that deciding a conjecture assumes about the curves. The claims `curves/...` prove it.

Throughout, a = |theta| > 1, s = sqrt(1 - 1/a), and `height` is b_l if `side` is 1 and b_flip if it
is -1. Both are 0 at a = 1. The formulas work on the terms of the solver, of the kernel and of Arb.
"""

from typing import Any

CLAIMS = ("curves/slopes", "curves/bounds")


def slope(side: int, s: Any) -> Any:
    """The slope of the curve in a. It is monotone, so its end values bound every chord between."""
    return s if side > 0 else 1 / s


def artanh_slope(z: Any) -> Any:
    """The slope of artanh, which increases on [0, 1)."""
    return 1 / (1 - z * z)


def linear_bounds(side: int, a: Any, height: Any) -> list[Any]:
    """Strict bounds by straight lines."""
    return [height > 0, height < a - 1] if side > 0 else [height > a - 1]


def sharp_bounds(side: int, a: Any, s: Any, height: Any) -> list[Any]:
    """Bounds on t = artanh(s): the first two meet at the cusp, and the last grows slowly."""
    t = side * (a * s - height)
    return [3 * (t - s) > s * s * s, 3 * (t - s) < (a - 1) * s, (2 + t * t) * (2 + t * t) < 4 * a]
