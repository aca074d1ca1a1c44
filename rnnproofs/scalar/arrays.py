"""Whole arrays of parameters, classified in floats, or in high precision if near a curve."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rnnproofs.scalar.curves import CURVES, height
from rnnproofs.scalar.inputs import exact
from rnnproofs.scalar.newton import (
    ROUNDING,
    TOLERANCE,
    Floats,
    cycle_inputs,
    lower_roots,
    multiplier,
    upper_root,
)
from rnnproofs.scalar.portraits import FIXED_POINT, portrait
from rnnproofs.support import InputError, progress

MAX_POINTS = 50_000_000

_CHUNK = 1 << 16  # The temporaries of a chunk stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class Portraits:
    """One classification per point. A last axis lists values in ascending order, padded with NaN.

    `side` is the sign of |b| less the curve at that theta, or 1 if there is none. `refined` marks
    the points that were redone in high precision.
    """

    theta: Floats
    b: Floats
    side: NDArray[np.int8]
    fixed_points: Floats
    multipliers: Floats
    cycle: Floats
    limit: Floats | None
    refined: NDArray[np.bool_]

    @property
    def solutions(self) -> NDArray[np.int64]:
        """The number of fixed points."""
        return np.count_nonzero(~np.isnan(self.fixed_points), axis=-1)

    @property
    def has_cycle(self) -> NDArray[np.bool_]:
        """Whether there is a 2-cycle."""
        return ~np.isnan(self.cycle[..., 0])

    @property
    def stability(self) -> NDArray[np.str_]:
        """The stability of each fixed point, padded with empty strings."""
        codes = np.where(np.isnan(self.fixed_points), 0, 1)
        solutions = self.solutions
        codes[self.has_cycle, 0] = codes[solutions == 3, 1] = 2
        codes[(solutions == 2) & (self.b > 0), 0] = codes[(solutions == 2) & (self.b < 0), 1] = 3
        return np.array(["", "attracting", "repelling", "semistable"])[codes]

    @property
    def theorem(self) -> NDArray[np.str_]:
        """The id of the claim that says where orbits go."""
        number = np.select(
            [self.theta > 1, self.theta >= 0, self.theta > -1],
            [7 - np.sign(self.b).astype(int) * (self.side + 1), 10, 11],
            12,
        )
        return np.array([*(f"theorem-{n}" for n in range(12)), "theorem-12/sharp"])[number]

    @property
    def b_l(self) -> Floats:
        """The upper fold curve, NaN where theta < 1."""
        return np.where(self.theta > 0, _boundary(self.theta)[0], np.nan)

    @property
    def b_r(self) -> Floats:
        """The lower fold curve, NaN where theta < 1."""
        return -self.b_l

    @property
    def b_flip(self) -> Floats:
        """The period-doubling curve, NaN where theta > -1."""
        return np.where(self.theta < 0, _boundary(self.theta)[0], np.nan)


def classify_array(theta: ArrayLike, b: ArrayLike, z0: ArrayLike | None = None) -> Portraits:
    """Classify every point of arrays that broadcast together.

    Values of z have an estimated error below 1e-12. A point whose region, roots or limit floats
    cannot settle is redone exactly, by `portrait`.
    """
    try:
        given = [np.asarray(values) for values in (theta, b, 0.0 if z0 is None else z0)]
        shape = np.broadcast_shapes(*(values.shape for values in given))
    except ValueError as error:
        raise InputError(f"Give theta, b and z0 shapes that broadcast together: {error}") from None
    size = int(np.prod(shape, dtype=object))
    if size > MAX_POINTS:
        raise InputError(f"{size:,} points are too many: classify at most {MAX_POINTS:,} at once.")
    thetas, biases, starts = (
        np.broadcast_to(_floats(values, name), shape).flatten()
        for values, name in zip(given, ("theta", "b", "z0"))
    )
    flat = Portraits(
        thetas,
        biases,
        side=np.empty(size, np.int8),
        fixed_points=np.full((size, 3), np.nan),
        multipliers=np.full((size, 3), np.nan),
        cycle=np.full((size, 2), np.nan),
        limit=None if z0 is None else np.full((size, 2), np.nan),
        refined=np.empty(size, bool),
    )
    with np.errstate(all="ignore"):
        for first in range(0, size, _CHUNK):
            part = slice(first, first + _CHUNK)
            _fill(_viewed(flat, itemgetter(part)), starts[part])
    _refine(flat, [np.broadcast_to(values, shape) for values in given])
    return _viewed(flat, lambda array: array.reshape(shape + array.shape[1:]))


def _viewed(points: Portraits, view: Callable[[Any], Any]) -> Portraits:
    arrays = {name: array for name, array in vars(points).items() if array is not None}
    return replace(points, **{name: view(array) for name, array in arrays.items()})


def _floats(values: NDArray[Any], name: str) -> Floats:
    """Round to floats. A name, such as b_l, becomes NaN, which sends its point to `_refine`."""
    if values.dtype.kind in "fiu":
        if not np.isfinite(values).all():
            raise InputError(f"{name} holds NaN or infinity: leave those points out.")
        return values.astype(float, copy=False)
    names = {"theta": (), "b": tuple(CURVES), "z0": (FIXED_POINT,)}[name]

    def rounded(value: Any) -> float:
        if value in names:
            return np.nan
        number = exact(value, name)
        if number and not 1e-300 <= abs(number) <= 1e300:
            raise InputError(f"{name} is outside the range of floats: classify that point alone.")
        if abs(float(number)) == 1 != abs(number):
            # Rounding must not move theta onto a cusp.
            return math.nextafter(float(number), math.inf if number > float(number) else -math.inf)
        return float(number)

    return np.array([rounded(value) for value in values.flat]).reshape(values.shape)


def _boundary(theta: Floats) -> tuple[Floats, Floats]:
    """Return b_l or b_flip, NaN where |theta| < 1, and a bound on its rounding error."""
    size = np.abs(theta)
    with np.errstate(invalid="ignore"):
        root = np.sqrt(size - 1)
    reach = root * np.sqrt(size)
    curve = reach - np.copysign(np.arcsinh(root), theta)
    # The second term allows for a decimal theta having been rounded.
    return curve, 8 * ROUNDING * (reach + size / (root + 1e-8))


def _fill(points: Portraits, starts: Floats) -> None:
    """Classify in floats, and mark what they leave in doubt."""
    theta, b, lean = points.theta, np.abs(points.b), np.where(points.b < 0, -1.0, 1.0)
    curve, error = _boundary(theta)
    inside = b < curve
    points.side[:] = np.where(inside, -1, 1)
    only = lean * upper_root(theta, b)
    doubt = (np.abs(b - curve) <= error) | np.isnan(only)
    points.fixed_points[:, 0], points.multipliers[:, 0] = np.tanh(only), multiplier(only, theta)

    folded = np.flatnonzero(inside & (theta > 0))
    lowest, middle = lean[folded] * lower_roots(theta[folded], b[folded])
    outer = np.minimum(lowest, only[folded]), np.maximum(lowest, only[folded])
    for column, u in enumerate((outer[0], middle, outer[1])):
        points.fixed_points[folded, column] = np.tanh(u)
        points.multipliers[folded, column] = multiplier(u, theta[folded])
    doubt[folded] |= np.isnan(lowest + middle)

    flipped = np.flatnonzero(inside & (theta < 0))
    first, second = lean[flipped] * np.tanh(cycle_inputs(theta[flipped], b[flipped]))
    points.cycle[flipped, 0] = np.minimum(first, second)
    points.cycle[flipped, 1] = np.maximum(first, second)
    doubt[flipped] |= np.isnan(first + second)

    if points.limit is not None:
        points.limit[:, 0] = points.fixed_points[:, 0]
        for where, column in ((folded, 1), (flipped, 0)):
            offset = starts[where] - points.fixed_points[where, column]
            # With b = 0 the dividing root is exactly 0.
            doubt[where] |= ~(np.abs(offset) >= np.where(b[where] == 0, 0, 4 * TOLERANCE))
            if column:
                points.limit[where, 0] = points.fixed_points[where, 1 + (offset > 0) - (offset < 0)]
            else:
                points.limit[where[offset != 0]] = points.cycle[where[offset != 0]]
    points.refined[:] = doubt


def _refine(points: Portraits, given: list[NDArray[Any]]) -> None:
    """Redo the marked points from the numbers as they were given."""
    classified = lru_cache(maxsize=1024)(portrait)
    marked = np.flatnonzero(points.refined)
    with progress("Points near a curve", len(marked)) as report:
        for done, index in enumerate(marked):
            theta, b, z0 = (values.flat[index] for values in given)
            found = classified(theta, b, 17)
            points.side[index] = found.unit.side
            if b in CURVES:
                points.b[index] = float(height(b, theta, 17))
            _store(points.fixed_points[index], [point.z for point in found.fixed_points])
            _store(points.multipliers[index], [point.multiplier for point in found.fixed_points])
            _store(points.cycle[index], found.cycle.points if found.cycle else ())
            if points.limit is not None:
                _store(points.limit[index], found.orbit(z0).limit)
            report(done)


def _store(row: Floats, values: Any) -> None:
    row[:] = np.nan
    row[: len(values)] = [float(value) for value in values]
