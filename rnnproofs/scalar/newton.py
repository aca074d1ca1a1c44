"""Roots and cycles for arrays of parameters, in floats, as inputs u = theta z + b of tanh.

Everything here takes b >= 0. Each equation is convex or concave between its start and its root, so
Newton's method moves one way. An input that rounding may have spoilt comes back as NaN.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TOLERANCE = 1e-12
"""The estimated error of z = tanh(u) past which a result is discarded."""

ROUNDING = 2 * np.finfo(float).eps
_MAX_STEPS = 60


def upper_root(theta: Floats, b: Floats) -> Floats:
    """Return the largest root, which is the only one outside the fold region."""
    linear = np.where(theta < 1, b / (1 - theta), np.inf)
    start = np.where(theta < 0, np.maximum(linear, b + theta), np.minimum(linear, b + theta))
    return _root(start, theta, b)


def lower_roots(theta: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the smallest root and the middle one, where there are three."""
    return _root(b - theta, theta, b), _root(np.zeros_like(b), theta, b)


def cycle_inputs(theta: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the 2-cycle's inputs in ascending order, where there is a cycle."""
    upper, slope = _newton(_cycle_excess, theta * np.tanh(b + theta) + b, theta, b)
    z = np.tanh(upper)
    lower = theta * z + b
    noise = ROUNDING * (b - theta)
    error = noise * (1 - multiplier(lower, theta)) / np.abs(slope)
    return _trusted(lower, noise - multiplier(upper, theta) * error), _trusted(upper, error)


def multiplier(u: Floats, theta: Floats) -> Floats:
    """Return theta sech(u)**2, with no cancellation where tanh saturates."""
    decay = np.exp(-2 * np.abs(u))
    return theta * (4 * decay / (1 + decay) ** 2)


def _root(start: Floats, theta: Floats, b: Floats) -> Floats:
    u, slope = _newton(_root_excess, start, theta, b)
    return _trusted(u, ROUNDING * (np.abs(u) + b) / np.abs(slope))


def _trusted(u: Floats, error: Floats) -> Floats:
    # The slope of tanh is below 1 / (1 + u**2).
    return np.where(error <= TOLERANCE * (1 + u * u), u, np.nan)


def _root_excess(u: Floats, theta: Floats, b: Floats) -> tuple[Floats, Floats]:
    z = np.tanh(u)
    return u - theta * z - b, 1 - theta * (1 - z * z)


def _cycle_excess(u: Floats, theta: Floats, b: Floats) -> tuple[Floats, Floats]:
    z = np.tanh(u)
    w = np.tanh(theta * z + b)
    return u - theta * w - b, 1 - theta * (1 - z * z) * (theta * (1 - w * w))


def _newton(
    excess: Callable[[Floats, Floats, Floats], tuple[Floats, Floats]],
    u: Floats,
    theta: Floats,
    b: Floats,
) -> tuple[Floats, Floats]:
    """Return each root, or NaN if it did not settle, and the slope there."""
    roots, slopes = np.full(u.shape, np.nan), np.ones(u.shape)
    places = np.arange(u.size)
    for _ in range(_MAX_STEPS):
        value, slope = excess(u, theta, b)
        step = value / slope
        u = u - step
        moving = np.abs(step) > 5e-9 * np.abs(u)
        # Dropping the settled points costs about as much as a step, so it waits for half of them.
        if 2 * np.count_nonzero(moving) <= u.size:
            roots[places], slopes[places] = np.where(moving, np.nan, u), slope
            keep = np.flatnonzero(moving)
            if not keep.size:
                break
            places, u, theta, b = places[keep], u[keep], theta[keep], b[keep]
    return roots, slopes
