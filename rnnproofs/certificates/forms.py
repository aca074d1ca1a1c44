"""Affine forms: sets of vectors that remember which of their deviations move together.

A form stands for `center + sum_k t_k generators[k] + e`, for all |t_k| <= 1 and |e| <= error.
Forms of one computation share the symbols t_k. Rounding is bounded in advance, from IEEE 754's
guarantee for +, -, *, / and square roots alone, and goes into the error.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rnnproofs.certificates.balls import Bounds, above, below
from rnnproofs.networks import Floats

ROUNDING = 2.0**-52  # Twice the unit roundoff.
TINY = 2.0**-300  # Covers underflow, and its own powers do not underflow.


def inflated(value: Floats, operations: int = 16) -> Floats:
    """An upper bound of a nonnegative quantity that was computed in so many roundings."""
    return value * (1 + (operations + 2) * ROUNDING) + TINY


def ends(center: Floats, radius: Floats) -> Bounds:
    """center - radius and center + radius, rounded outward."""
    return below(center - radius), above(center + radius)


def centred(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """A centre and a radius that cover these intervals."""
    center = (lower + upper) / 2
    return center, inflated(np.maximum(upper - center, center - lower))


@dataclass(slots=True)
class Form:
    """A batch of affine forms, with axes (batch, unit), and (symbol, batch, unit) for generators.

    `size` bounds the generators' absolute sum. It is that very sum if `measured`.
    A form with `variables` follows curvature too: so many symbols t_i come first, and the next
    ones stand for t_i t_j (i < j) and 2 t_i**2 - 1, in the order of `numpy.triu_indices`.
    """

    center: Floats
    generators: Floats
    error: Floats
    size: Floats
    measured: bool = True
    variables: int = 0

    @staticmethod
    def constant(values: Floats) -> "Form":
        """These exact values, for every member of a batch."""
        zeros = np.zeros((1, values.size))
        return Form(values[None], np.zeros((0, *zeros.shape)), zeros, zeros)

    @staticmethod
    def box(center: Floats, radius: Floats) -> "Form":
        """Boxes, with one symbol for each unit."""
        generators = np.eye(center.shape[1])[:, None] * radius
        return Form(center, generators, np.zeros_like(center), radius)

    @property
    def radius(self) -> Floats:
        """How far each unit can be from its centre."""
        if not self.measured:
            self.size = inflated(np.abs(self.generators).sum(axis=0), len(self.generators))
            self.measured = True
        return inflated(self.size + self.error)

    def curved(self) -> "Form":
        """The same set, with its symbols as `variables`."""
        count = len(self.generators)
        generators = _padded(self.generators, count * (count + 3) // 2, len(self.center))
        return replace(self, generators=generators, variables=count)

    def __neg__(self) -> "Form":
        return replace(self, center=-self.center, generators=-self.generators)

    def __add__(self, other: "Form") -> "Form":
        return self.plus(other, spare=False)

    def plus(self, other: "Form", spare: bool = True) -> "Form":
        """The sum. If this form is `spare`, its generators may be overwritten, to save a copy."""
        center, size = self.center + other.center, inflated(self.size + other.size)
        error = inflated(self.error + other.error + ROUNDING * (np.abs(center) + size))
        generators = _sum(self.generators, other.generators, spare)
        return Form(center, generators, error, size, False, self.variables or other.variables)

    def __mul__(self, other: "Form") -> "Form":
        center, curved = self.center * other.center, self.variables and other.variables
        # Once this term covers the product's values; twice, its derivatives too.
        curvature = 0.0 if curved else 2 * self.radius * other.radius
        bend = self.bend(other, 1.0) if curved else None
        left = self.mapped(other.center, center, curvature + ROUNDING * np.abs(center))
        line = left.plus(other.mapped(self.center, np.zeros_like(center), 0.0))
        return line.plus(bend) if bend else line

    def bend(self, other: "Form", weight: Floats | float) -> "Form":
        """The weight times the product of two curved forms' deviations from their centres."""
        count, whole = self.variables, np.abs(weight) * self.radius * other.radius
        left, right = self.generators[:count] * weight, other.generators[:count]
        rows, columns = _pairs(count)
        pairs = left[rows] * right[columns] + left[columns] * right[rows]
        pairs[rows == columns] /= 4
        size = np.abs(left).sum(axis=0) * np.abs(right).sum(axis=0)
        error = inflated(inflated(whole, 8 * count + 16) - size)
        generators = np.concatenate([np.zeros((count, *size.shape)), pairs])
        center = pairs[rows == columns].sum(axis=0)
        return Form(center, generators, error, inflated(size, 4 * count), False, count)

    def mapped(self, slope: Floats, center: Floats, error: Floats | float) -> "Form":
        """The deviations times a slope, about a new centre, with a further error."""
        steepness = np.abs(slope)
        size = inflated(steepness * self.size)
        total = inflated(steepness * self.error + error + ROUNDING * size)
        return Form(center, self.generators * slope, total, size, self.measured, self.variables)

    def condensed(self, leading: int, limit: int, threshold: float) -> "Form":
        """Turn errors into new symbols, so that the operations to come can cancel them.

        Errors far below the threshold stay errors. The `leading` symbols are kept, and of the
        others the `limit` that matter most. No other form may hold any of those others.
        """
        batch = self.center.shape[0]
        kept, error = (
            _padded(self.generators, max(leading, len(self.generators)), batch),
            self.error,
        )
        if len(kept) > leading + limit:
            sizes = np.abs(kept[leading:])
            # Girard's rule: a generator along one axis loses nothing by becoming an error.
            order = np.argsort(sizes.max(axis=2) - sizes.sum(axis=2), axis=0)
            members = np.arange(batch)
            error = inflated(error + sizes[order[limit:], members].sum(axis=0), len(kept))
            kept = np.concatenate([kept[:leading], kept[leading + order[:limit], members]])
        chosen = error.max(axis=0) > threshold / 256
        fresh = np.eye(len(chosen))[chosen][:, None] * error
        size = inflated(self.size + error)
        generators = np.concatenate([kept, fresh])
        return Form(self.center, generators, error * ~chosen, size, False, self.variables)

    def collapsed(self, leading: int) -> "Form":
        """The same set or a larger one, in the `leading` symbols alone."""
        rest = np.abs(self.generators[leading:]).sum(axis=0)
        error = inflated(self.error + rest, len(self.generators))
        generators = _padded(self.generators[:leading], leading, self.center.shape[0])
        return Form(self.center, generators, error, self.size, False)


def gather(forms: Sequence[Form], units: Sequence[int]) -> Form:
    """The chosen units of the forms laid end to end."""
    whole = forms[0]
    if len(forms) > 1:
        symbols = max(len(form.generators) for form in forms)
        batch = max(len(form.center) for form in forms)

        def joined(arrays: list[Floats]) -> Floats:
            return np.hstack([a if len(a) == batch else a.repeat(batch, axis=0) for a in arrays])

        whole = Form(
            joined([form.center for form in forms]),
            np.concatenate([_padded(form.generators, symbols, batch) for form in forms], axis=2),
            joined([form.error for form in forms]),
            joined([form.size for form in forms]),
            all(form.measured for form in forms),
            max(form.variables for form in forms),
        )
    index = _index(units)
    parts = (whole.center, whole.generators, whole.error, whole.size)
    center, generators, error, size = (part[..., index] for part in parts)
    return Form(center, generators, error, size, whole.measured, whole.variables)


_pairs = lru_cache(np.triu_indices)


@lru_cache(maxsize=4096)
def _index(units: Sequence[int]) -> slice | list[int]:
    """A slice where one will do, since it copies nothing."""
    run = range(units[0], units[0] + len(units))
    return slice(run.start, run.stop) if list(units) == list(run) else list(units)


def _padded(generators: Floats, symbols: int, batch: int) -> Floats:
    if generators.shape[:2] == (symbols, batch):
        return generators
    padded = np.zeros((symbols, batch, generators.shape[2]))
    padded[: len(generators)] = generators
    return padded


def _sum(first: Floats, second: Floats, spare: bool) -> Floats:
    if not len(first) or not len(second):
        return second.copy() if spare and len(second) else max(first, second, key=len)
    if len(first) < len(second):
        first, second, spare = second, first, False
    batch = max(first.shape[1], second.shape[1])
    if not spare and len(first) == len(second):
        return first + second
    total = first if spare and first.shape[1] == batch else first.repeat(batch // first.shape[1], 1)
    total[: len(second)] += second
    return total
