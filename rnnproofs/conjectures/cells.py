"""Boxes of theta, b and z0, and how to cut them."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from rnnproofs import scalar
from rnnproofs.conjectures.terms import length

_FARTHEST = Fraction(10) ** scalar.MAX_EXPONENT


@dataclass(frozen=True)
class Interval:
    """A closed interval. None stands for an infinite end."""

    lower: Fraction | None = None
    upper: Fraction | None = None

    @property
    def ends(self) -> list[Fraction]:
        """The finite ends."""
        return [end for end in (self.lower, self.upper) if end is not None]

    @property
    def is_point(self) -> bool:
        """Whether it holds just one number."""
        return self.lower is not None and self.lower == self.upper

    @property
    def length(self) -> int:
        """The digits of its longer end."""
        return max(map(length, self.ends), default=1)

    def mirrored(self) -> "Interval":
        """The interval of -x."""
        return Interval(self.upper and -self.upper, self.lower and -self.lower)

    def meets(self, later: "Interval") -> bool:
        """Say whether this reaches an interval that starts no earlier."""
        return self.upper is None or later.lower is None or later.lower <= self.upper

    def joined(self, other: "Interval") -> "Interval":
        """The smallest interval that holds both."""
        ends = self.ends + other.ends
        return Interval(
            None if None in (self.lower, other.lower) else min(ends),
            None if None in (self.upper, other.upper) else max(ends),
        )

    def side(self, anchor: int) -> int:
        """Return 1 if x >= anchor throughout, -1 if x <= -anchor throughout, and otherwise 0."""
        if self.lower is not None and self.lower >= anchor:
            return 1
        return -1 if self.upper is not None and self.upper <= -anchor else 0

    def middle(self, anchor: int) -> Fraction:
        """Choose a short decimal inside, halfway on a scale that is logarithmic from +-anchor."""
        if self.side(anchor) < 0:
            return -self.mirrored().middle(anchor)
        if self.lower is None or self.lower < anchor:
            return self.middle(0) if anchor else Fraction(0)
        near = self.lower - anchor
        if self.upper is None:
            return min(max(10 * near, self.lower**2), _FARTHEST) if near else anchor + Fraction(1)
        far = self.upper - anchor
        if near == 0:
            return anchor + min(far / 10, far**2)
        if far > 200 * near:
            power = Fraction(10) ** ((magnitude(near) + magnitude(far) + 1) // 2)
            return power if power > 1 else anchor + power
        unit = Fraction(10) ** magnitude((far - near) / 3)
        return round((self.lower + self.upper) / 2 / unit) * unit


@dataclass(frozen=True)
class Cell:
    """A box of points."""

    theta: Interval = Interval()
    b: Interval = Interval()
    z0: Interval = Interval()

    def __getitem__(self, name: str) -> Interval:
        return getattr(self, name)

    def narrowed(self, name: str, interval: Interval) -> "Cell":
        """Replace one variable's interval."""
        return replace(self, **{name: interval})

    def middle(self, name: str) -> Fraction:
        """The value of one variable at which the box is cut."""
        return self[name].middle(1 if name == "theta" else 0)

    def halves(self, name: str, digits: int) -> list["Cell"]:
        """Cut across one variable, or return nothing past `digits` or the range of numbers."""
        whole, cut = self[name], self.middle(name)
        width = min((abs(cut - end) for end in whole.ends), default=Fraction(1))
        gap = min(abs(cut), abs(abs(cut) - 1))
        if width * _FARTHEST < 1 or width * 10**digits < min(gap, 1):
            return []
        parts = [Interval(whole.lower, cut), Interval(cut, whole.upper)]
        # The half nearer the origin comes first, since its points are shorter to write.
        return [self.narrowed(name, part) for part in (parts if cut >= 0 else parts[::-1])]


PLANE = tuple(
    Cell(Interval(lower, upper))
    for lower, upper in ((Fraction(-1), Fraction(1)), (Fraction(1), None), (None, Fraction(-1)))
)
"""Everything, cut at the two cusps."""


def magnitude(value: Fraction) -> int:
    """Return the exponent of the leading decimal digit of `value`, give or take rounding."""
    return math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator) + 1e-9)
