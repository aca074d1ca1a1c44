"""The checker of a forecast's fate: follow the exact orbit into a trap, and read off the limit."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from rnnproofs.certificates.balls import Bounds, above
from rnnproofs.certificates.evidence import Rejected, insist
from rnnproofs.certificates.forms import ends, inflated
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.pinned import stays
from rnnproofs.certificates.precise import MAX_BITS, follow_precisely
from rnnproofs.certificates.runaway import LEVEL, check_runaway
from rnnproofs.certificates.traps import Trap
from rnnproofs.certificates.tubes import follow
from rnnproofs.networks import Floats

MAX_PERIOD = 1024
MAX_STEPS = 2**19
MAX_NUMBERS = 2**25  # in one stored orbit
TIGHT = 2e-9  # Narrower enclosures of a limit are not sought.
Enclosures = tuple[tuple[tuple[float, float], ...], ...]


@dataclass(frozen=True)
class Fate:
    """Where a forecast ends: `kind` is fixed-point, cycle, or undecided with a `reason`.

    Steps j + 1, j + 1 + period, ... tend to the outputs in `limit[j]`, from the states in
    `states[j]`. The `runaway` units grow without bound instead, and their entries in `states`
    give a level that they pass. From step `settles_after` on, if it is known, every output is
    within the tolerance of its limit. `attracting` says that nearby starts are proved to follow.
    """

    kind: str = "undecided"
    period: int | None = None
    limit: Enclosures = ()
    states: Enclosures = ()
    settles_after: int | None = None
    attracting: bool = False
    runaway: tuple[int, ...] = ()
    reason: str = ""


@dataclass(frozen=True)
class Landing:
    """The evidence for a fate: after `steps`, the orbit is in the trap of this centre and radius.

    The orbit is followed in so many `bits`, or if that is 0, in affine forms with this `threshold`.
    `pinned` is 1 for units that never move, and `runaway` is +-1 for units that grow for ever.
    """

    steps: int
    period: int
    threshold: float
    bits: int
    center: Floats
    radius: Floats
    pinned: Floats
    runaway: Floats

    def encode(self) -> dict[str, Any]:
        """The evidence as JSON data."""
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @staticmethod
    def decode(data: Any, size: int) -> "Landing":
        """Read untrusted evidence about a state of this size."""
        try:
            steps, period, bits = data["steps"], data["period"], data["bits"]
            threshold = float(data["threshold"])
            names = ("center", "radius", "pinned", "runaway")
            center, radius, pinned, runaway = np.array([data[name] for name in names], dtype=float)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise Rejected("the fate's evidence is malformed") from error
        insist(
            type(steps) is type(period) is type(bits) is int
            and (bits == 0 or 64 <= bits <= MAX_BITS)
            and 1 <= period <= MAX_PERIOD
            and 0 <= steps <= most_steps(size)
            and center.shape == (size,)
            and (radius > 0).all(),
            "the fate's evidence is out of range",
        )
        return Landing(steps, period, threshold, bits, center, radius, pinned, np.sign(runaway))


def most_steps(size: int) -> int:
    """The longest orbit that is followed, for a state of this size."""
    return min(MAX_STEPS, MAX_NUMBERS // size)


@np.errstate(all="ignore")
def check_fate(
    loop: Loop, start: Floats, tolerance: Floats, evidence: Any, deadline: float = inf
) -> Fate:
    """What the evidence proves about the forecast from this exact start, or raise Rejected.

    The tolerance has one entry for each output. Past the deadline, this raises TimeoutError.
    """
    if evidence is None:
        return Fate(reason="no proof was given")
    landing = Landing.decode(evidence, loop.size)
    period, signs, pinned = landing.period, landing.runaway, landing.pinned != 0
    insist(landing.steps % period == 0, "the orbit is not followed for whole periods")
    if pinned.any():
        insist(stays(loop, start, pinned) == pinned, "a pinned unit may move")
    held, running = np.where(pinned, start, np.nan), signs != 0
    entry, centers, radii = (
        follow_precisely(loop, start, landing.steps, landing.bits, deadline)
        if landing.bits
        else follow(loop, start, landing.steps, held, landing.threshold, deadline)
    )
    depth = ends(signs * entry.center, entry.radius)[0]
    insist(depth[running] >= LEVEL, "a runaway unit has not reached its level")
    held, entry = np.where(running, signs * LEVEL, held), entry.moved(running, signs * LEVEL)
    trap = Trap(loop, landing.center, landing.radius, period, held, deadline, entry)
    insist(trap.holds, "the orbit is not shown to be in a trap")
    if running.any():
        check_runaway(trap, signs)
    core = _tightened(trap)
    lower, upper = core.states
    apart = ((lower[1:] > upper[0]) | (upper[1:] < lower[0])).any(axis=1)
    insist(apart, "the period is not shown to be minimal")
    return Fate(
        kind="cycle" if period > 1 else "fixed-point",
        period=period,
        limit=enclosures(*core.outputs),
        states=enclosures(lower, upper),
        settles_after=_settled(ends(centers, radii), trap.outputs, core.outputs, tolerance),
        attracting=bool(np.isnan(held).all()),
        runaway=tuple(np.flatnonzero(running).tolist()),
    )


def enclosures(lower: Floats, upper: Floats) -> Enclosures:
    """Bounds (row, unit) as pairs of floats."""
    return tuple(tuple(zip(*row)) for row in zip(lower.tolist(), upper.tolist()))


def _tightened(trap: Trap) -> Trap:
    """A far smaller box around the trap's fixed point."""
    # In a smaller box the loop is nearer to linear, so the gain falls with the radius.
    box, factor = trap, 2.0**-26 * max(1, np.abs(trap.center).max()) / trap.radius.max()
    if factor < 0.01 and (close := trap.scaled(factor)).holds:
        box = close
    while True:
        core = replace(box, radius=inflated(box.gains * box.radius), entry=None)
        widest = max((upper - lower).max() for lower, upper in (core.states, core.outputs))
        box = box.scaled(box.gains.max())
        if widest < TIGHT or not box.gains.max() < 0.9:
            return core


def _settled(orbit: Bounds, trapped: Bounds, limit: Bounds, tolerance: Floats) -> int | None:
    """The step after the last one that may be outside the tolerance."""

    def near(bounds: Bounds) -> Any:
        lower, upper = (end.reshape(-1, *limit[0].shape) for end in bounds)
        return (above(np.maximum(upper - limit[0], limit[1] - lower)) <= tolerance).all(axis=2)

    if not near(trapped).all():
        return None
    return int(np.flatnonzero(~near(orbit)).max(initial=-1)) + 2
