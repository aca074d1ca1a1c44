"""The map z -> tanh(theta z + b) with exact parameters, and the region that they lie in."""

from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from rnnproofs.scalar.curves import CURVES, boundary, require_curve
from rnnproofs.scalar.inputs import Number, exact
from rnnproofs.scalar.precision import ball, refine, sign
from rnnproofs.support import InputError


@dataclass(frozen=True)
class Unit:
    """Exact parameters: `b` is a fraction or the name of a curve.

    `side` is -1, 0 or 1 as |b| is below, on or above the curve at this theta; 1 if there is none.
    """

    theta: Fraction
    b: Fraction | str
    side: int

    @classmethod
    def read(cls, theta: Number, b: Number) -> "Unit":
        """Read both parameters exactly and locate them."""
        theta = exact(theta, "theta")
        if isinstance(b, str) and "b" in (name := b.strip().lower()):
            name = {"-b_l": "b_r", "-b_r": "b_l"}.get(name, name)
            if name not in CURVES:
                raise InputError(
                    f"b must be a number or one of {', '.join(CURVES)}, not {b!r:.60}."
                )
            require_curve(name, theta)
            return cls(theta, Fraction(0) if abs(theta) == 1 else name, 0)
        b = exact(b, "b")
        if abs(theta) < 1:
            return cls(theta, b, 1)
        # This ends: past its cusp a curve is transcendental at every rational theta (Lindemann).
        return cls(theta, b, refine(lambda: sign(ball(abs(b)) - boundary(theta))))

    @property
    def lean(self) -> int:
        """The sign of b."""
        return CURVES[self.b][1] if isinstance(self.b, str) else (self.b > 0) - (self.b < 0)

    @property
    def bias(self) -> arb:
        """A ball around b, at the working precision."""
        return self.lean * boundary(self.theta) if isinstance(self.b, str) else ball(self.b)

    @property
    def solutions(self) -> int:
        """The number of fixed points (theorems 3 and 4)."""
        return 2 - self.side if self.theta > 1 else 1

    @property
    def has_cycle(self) -> bool:
        """Whether there is a 2-cycle (the sharp form of theorem 12)."""
        return self.theta < -1 and self.side < 0

    @property
    def theorem(self) -> str:
        """The id of the claim that says where orbits go."""
        if self.theta > 1:
            return f"theorem-{7 - self.lean * (self.side + 1)}"
        if self.theta > -1:
            return "theorem-10" if self.theta >= 0 else "theorem-11"
        return "theorem-12/sharp"
