"""Arrays of real numbers known up to a radius: the interface that every checker is written for.

Each operation returns balls that hold every exact result. Plain numbers and arrays mix in as
exact values. After an overflow a ball holds all reals, so its bounds are infinite and never NaN.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rnnproofs.networks import Floats

Bounds = tuple[Floats, Floats]


class Balls(ABC):
    """An array of balls, with NumPy's broadcasting, indexing and `@`."""

    __array_ufunc__ = None  # so that `array + balls` comes here
    mid: Floats  # near the centres: a hint for choosing, never a bound

    @classmethod
    @abstractmethod
    def exact(cls, values: ArrayLike) -> Self:
        """These floats, with radius zero."""

    @classmethod
    @abstractmethod
    def around(cls, mid: ArrayLike, radius: ArrayLike) -> Self:
        """Everything within the radius of these floats."""

    @classmethod
    @abstractmethod
    def at(cls, function: str, points: ArrayLike) -> Self:
        """tanh, logistic or exp at these floats, or its limit at an infinite one."""

    @classmethod
    @abstractmethod
    def concatenate(cls, parts: Sequence[Self], axis: int = -1) -> Self:
        """The arrays joined along an axis."""

    @abstractmethod
    def rearranged(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        """The result of a NumPy function that only moves, repeats or drops entries."""

    @abstractmethod
    def bounds(self) -> Bounds:
        """Floats below and above each ball."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The array's shape."""

    @abstractmethod
    def __neg__(self) -> Self: ...

    @abstractmethod
    def __add__(self, other: Self | ArrayLike) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Self | ArrayLike) -> Self: ...

    @abstractmethod
    def __matmul__(self, other: Self | ArrayLike) -> Self: ...

    @classmethod
    def of(cls, value: "Balls | ArrayLike") -> Self:
        """Balls as they are, and anything else as exact floats."""
        return value if isinstance(value, cls) else cls.exact(value)  # type: ignore[arg-type]

    @classmethod
    @np.errstate(all="ignore")
    def between(cls, lower: ArrayLike, upper: ArrayLike) -> Self:
        """Balls that hold these intervals, whose ends may be infinite."""
        low, high = np.asarray(lower, dtype=float), np.asarray(upper, dtype=float)
        mid = low / 2 + high / 2
        return cls.around(mid, above(np.maximum(high - mid, mid - low)))

    @classmethod
    def rational(cls, value: Fraction) -> Self:
        """A ball that holds the fraction."""
        nearest = float(value)
        return cls.around(nearest, 0 if nearest == value else np.spacing(abs(nearest)))

    @property
    def lower(self) -> Floats:
        """A float below each ball."""
        return self.bounds()[0]

    @property
    def upper(self) -> Floats:
        """A float above each ball."""
        return self.bounds()[1]

    @property
    def magnitude(self) -> Floats:
        """A float above the absolute value of everything in each ball."""
        lower, upper = self.bounds()
        return np.maximum(-lower, upper)

    @property
    def mT(self) -> Self:
        """The array with its last two axes swapped."""
        return self.rearranged(lambda entries: entries.mT)

    def reshape(self, *shape: int) -> Self:
        """The same entries in another shape."""
        return self.rearranged(lambda entries: entries.reshape(shape))

    def broadcast_to(self, shape: tuple[int, ...]) -> Self:
        """The entries repeated to fill a shape."""
        if shape == self.shape:
            return self
        return self.rearranged(lambda entries: np.broadcast_to(entries, shape))

    def sum(self, axis: int = -1) -> Self:
        """The sums along an axis."""
        moved = self.rearranged(lambda entries: np.moveaxis(entries, axis, -1))
        return moved @ np.ones(moved.shape[-1])

    def apply(self, vectors: Self | ArrayLike) -> Self:
        """Each matrix times its vector, where both have the same batch axes."""
        return (self @ self.of(vectors)[..., None])[..., 0]

    def __getitem__(self, index: Any) -> Self:
        return self.rearranged(lambda entries: entries[index])

    def __sub__(self, other: Self | ArrayLike) -> Self:
        return self + -self.of(other)

    def __radd__(self, other: ArrayLike) -> Self:
        return self + other

    def __rsub__(self, other: ArrayLike) -> Self:
        return -self + other

    def __rmul__(self, other: ArrayLike) -> Self:
        return self * other

    def __rmatmul__(self, other: ArrayLike) -> Self:
        return self.exact(other) @ self


@np.errstate(all="ignore")
def above(rounded: ArrayLike) -> Floats:
    """A float above every real that rounds to this one. NaN stands for any real."""
    # Several times faster than nextafter. The step is at least one unit in the last place.
    return np.fmin(np.add(rounded, np.abs(rounded) * 2.0**-52 + 1e-300), np.inf)


def below(rounded: ArrayLike) -> Floats:
    """A float below every real that rounds to this one. NaN stands for any real."""
    return -above(np.negative(rounded))
