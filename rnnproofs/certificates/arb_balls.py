"""Balls in Arb, which assumes nothing about the platform's tanh, exp or matrix products."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.typing import ArrayLike, NDArray

from rnnproofs.certificates.balls import Balls, Bounds
from rnnproofs.networks import Floats

Entries = NDArray[np.object_]
ZERO, ONE = arb(0), arb(1)


def _logistic(point: arb) -> arb:
    small = (-abs(point)).exp()  # Arb gives up on the exponential of a huge number.
    return (small if point < 0 else ONE) / (ONE + small)


FUNCTIONS = {"tanh": arb.tanh, "exp": arb.exp, "logistic": _logistic}


class ArbBalls(Balls):
    """The slow and careful balls: a NumPy array of Arb numbers, of `precision` bits."""

    precision = 64

    def __init__(self, entries: Entries) -> None:
        self.entries = np.asarray(entries, dtype=object)

    @classmethod
    def exact(cls, values: ArrayLike) -> Self:
        floats = np.asarray(values, dtype=float)
        entries, nonzero = np.full(floats.shape, ZERO), floats != 0
        entries[nonzero] = _each(arb, floats[nonzero])
        return cls(entries)

    @classmethod
    def around(cls, mid: ArrayLike, radius: ArrayLike) -> Self:
        reach = np.fmin(np.abs(np.asarray(radius, dtype=float)), np.inf)
        return cls(_each(arb, np.asarray(mid, dtype=float), reach))

    @classmethod
    def at(cls, function: str, points: ArrayLike) -> Self:
        with ctx.workprec(cls.precision):
            return cls(_each(FUNCTIONS[function], _each(arb, np.asarray(points, dtype=float))))

    @classmethod
    def concatenate(cls, parts: Sequence[Self], axis: int = -1) -> Self:
        return cls(np.concatenate([part.entries for part in parts], axis))

    def rearranged(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        return type(self)(move(self.entries))

    def bounds(self) -> Bounds:
        return self.lower, self.upper

    @property
    def lower(self) -> Floats:
        return self._ends(arb.lower, -1)

    @property
    def upper(self) -> Floats:
        return self._ends(arb.upper, 1)

    @property
    @np.errstate(all="ignore")
    def mid(self) -> Floats:  # type: ignore[override]
        return self.entries.astype(float)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.entries.shape

    def __neg__(self) -> Self:
        with ctx.workprec(self.precision):
            return type(self)(-self.entries)

    def __add__(self, other: Self | ArrayLike) -> Self:
        with ctx.workprec(self.precision):
            return type(self)(self.entries + self.of(other).entries)

    def __sub__(self, other: Self | ArrayLike) -> Self:
        with ctx.workprec(self.precision):
            return type(self)(self.entries - self.of(other).entries)

    def __mul__(self, other: Self | ArrayLike) -> Self:
        with ctx.workprec(self.precision):
            return type(self)(self.entries * self.of(other).entries)

    def __matmul__(self, other: Self | ArrayLike) -> Self:
        right = self.of(other)
        if len(right.shape) == 1:
            return (self @ right[:, None])[..., 0]
        if len(self.shape) == 1:
            return (self[None] @ right)[..., 0, :]
        if len(right.shape) == 2:
            rows = self.entries.reshape(np.prod(self.shape[:-1], dtype=int), self.shape[-1])
            product = self._product(rows, right.entries)
            return type(self)(product.reshape(*self.shape[:-1], right.shape[-1]))
        batch = np.broadcast_shapes(self.shape[:-2], right.shape[:-2])
        lefts, rights = (part.broadcast_to(batch + part.shape[-2:]) for part in (self, right))
        products = np.empty((*batch, self.shape[-2], right.shape[-1]), dtype=object)
        for index in np.ndindex(batch):
            products[index] = self._product(lefts.entries[index], rights.entries[index])
        return type(self)(products)

    def _ends(self, end: Callable[[arb], arb], side: int) -> Floats:
        """The nearest floats on one side, so that no bound in floats can be tighter."""
        with ctx.workprec(53):
            ends = np.fromiter(map(float, map(end, self.entries.flat)), float, self.entries.size)
        # Only an underflow makes a finite end inexact. What is not finite stands for any real.
        return np.where(np.isfinite(ends), ends + side * 1e-300, side * np.inf).reshape(self.shape)

    def _product(self, left: Entries, right: Entries) -> Entries:
        first, second = (arb_mat(*part.shape, part.ravel().tolist()) for part in (left, right))
        with ctx.workprec(self.precision):
            entries = (first * second).entries()
        return np.fromiter(entries, object, len(entries)).reshape(len(left), right.shape[1])


@np.errstate(all="ignore")
def _each(function: Callable[..., Any], *arrays: NDArray[Any]) -> Entries:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)
