"""Balls as a float64 midpoint and radius, with rounding bounded in advance.

This trusts IEEE 754 arithmetic, matrix products that sum their terms in some order, and NumPy's
tanh and exp to be within 8 units in the last place.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rnnproofs.certificates.balls import Balls, Bounds, above, below
from rnnproofs.networks import Floats

ULP = 2.0**-52
# Covers the rounding of the radius itself, in sums of up to 2**25 terms. It also exceeds what
# Arb's 30-bit radii lose, so a proof that passes here passes there.
GROWTH = 1 + 2.0**-25
# Covers underflow. Its square is still a normal number: subnormal ones are slow.
TINY = 1e-150

quietly = np.errstate(all="ignore")


def keep_memory() -> None:
    """Make the C allocator reuse large arrays' memory, as it does after freeing a larger one."""
    np.empty(4_000_000)


class FloatBalls(Balls):
    """The fast balls. A NaN or infinity in `mid` or `radius` stands for any real."""

    def __init__(self, mid: Floats, radius: Floats, is_exact: bool = False) -> None:
        self.mid, self.radius, self.is_exact = mid, radius, is_exact

    @classmethod
    def exact(cls, values: ArrayLike) -> Self:
        mid = np.asarray(values, dtype=float)
        return cls(mid, np.zeros(mid.shape), is_exact=True)

    @classmethod
    @quietly
    def around(cls, mid: ArrayLike, radius: ArrayLike) -> Self:
        centre, reach = np.asarray(mid, dtype=float), np.abs(radius) * GROWTH
        if centre.shape != reach.shape:
            centre, reach = np.broadcast_arrays(centre, reach)
        return cls(centre, reach)

    @classmethod
    @quietly
    def at(cls, function: str, points: ArrayLike) -> Self:
        if function == "logistic":
            mid = 1 / (1 + np.exp(np.negative(points)))
        else:
            mid = {"tanh": np.tanh, "exp": np.exp}[function](points)
        return cls(mid, np.abs(mid) * (10 * ULP) + TINY)

    @classmethod
    def concatenate(cls, parts: Sequence[Self], axis: int = -1) -> Self:
        mids, radii = zip(*((part.mid, part.radius) for part in parts))
        return cls(np.concatenate(mids, axis), np.concatenate(radii, axis))

    def rearranged(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        return type(self)(move(self.mid), move(self.radius), self.is_exact)

    @quietly
    def bounds(self) -> Bounds:
        return below(self.mid - self.radius), above(self.mid + self.radius)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.mid.shape

    def __neg__(self) -> Self:
        return type(self)(-self.mid, self.radius, self.is_exact)

    @quietly
    def __add__(self, other: Self | ArrayLike) -> Self:
        right = self.of(other)
        return self._rounded(self.mid + right.mid, self.radius + right.radius)

    @quietly
    def __mul__(self, other: Self | ArrayLike) -> Self:
        right = self.of(other)
        if right.is_exact:
            radius = self.radius * np.abs(right.mid)
        else:
            radius = np.abs(self.mid) * right.radius
            radius += self.radius * (np.abs(right.mid) + right.radius)
        return self._rounded(self.mid * right.mid, radius)

    @quietly
    def __matmul__(self, other: Self | ArrayLike) -> Self:
        right = self.of(other)
        # A sum of n products errs by less than (n + 1) ULP times the sum of their sizes.
        rounding = (self.shape[-1] + 1) * ULP
        if right.is_exact:
            radius = (np.abs(self.mid) * rounding + self.radius + TINY) @ np.abs(right.mid)
        else:
            size = np.abs(right.mid)
            radius = np.abs(self.mid) @ (size * rounding + right.radius + TINY)
            if not self.is_exact:
                radius += self.radius @ (size + right.radius)
        return self._rounded(self.mid @ right.mid, radius)

    def _rounded(self, mid: Floats, radius: Floats) -> Self:
        radius *= GROWTH
        radius += np.abs(mid) * ULP + TINY
        return type(self)(mid, radius)
