"""The search for a forecast's fate: simulate until it repeats, then propose a trap around it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rnnproofs.certificates.evidence import Rejected
from rnnproofs.certificates.fate import (
    MAX_PERIOD,
    Enclosures,
    Fate,
    Landing,
    check_fate,
    enclosures,
    most_steps,
)
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.pinned import stays
from rnnproofs.certificates.precise import MAX_BITS
from rnnproofs.certificates.runaway import LEVEL
from rnnproofs.certificates.traps import HOPELESS, Trap
from rnnproofs.certificates.tubes import TooSensitive, keep_to
from rnnproofs.dynamics.estimates import ESCAPED, jacobian
from rnnproofs.networks import Floats

REPEATS = 1e-7  # A simulated state this near an earlier one suggests a limit.
THRESHOLD = 1e-11  # In a window, smaller errors are cheaper to carry without symbols.
PATIENCE = 4096  # After so many steps, an orbit must show that it is closing in.


class Unsettled(Exception):
    """The search gives up, for the reason in the message."""


@np.errstate(all="ignore")
def prove_fate(
    loop: Loop, start: Floats, tolerance: Floats, deadline: float
) -> tuple[dict[str, Any] | None, Fate]:
    """The evidence for the fate of the forecast from this start, and the fate as checked.

    Without a proof by the deadline or Ctrl-C, there is no evidence and the fate is undecided.
    """
    start = np.asarray(start, dtype=float)
    try:
        landing, fate = _first_accepted(loop, start, tolerance, deadline)
    except (Unsettled, Rejected) as error:
        return None, Fate(reason=str(error))
    except TimeoutError:
        return None, Fate(reason="the budget ran out")
    except KeyboardInterrupt:
        loop.interrupted = True
        return None, Fate(reason="the search was interrupted")
    return landing.encode(), replace(fate, limit=_roomy(fate.limit), states=_roomy(fate.states))


def roomy(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Slightly wider bounds, so that a recheck, which rounds differently, falls inside them."""
    margin = (upper - lower) / 4
    return lower - margin, upper + margin


def _roomy(bounds: Enclosures) -> Enclosures:
    return enclosures(*roomy(*np.moveaxis(np.array(bounds), -1, 0)))


def _first_accepted(
    loop: Loop, start: Floats, tolerance: Floats, deadline: float
) -> tuple[Landing, Fate]:
    """Offer the checker ever more careful ways to follow the orbit."""
    landing = _find_landing(loop, start, tolerance, deadline)

    def checked(attempt: Landing) -> tuple[Landing, Fate]:
        return attempt, check_fate(loop, start, tolerance, attempt.encode(), deadline)

    if loop.window or not _magnifies(loop, start, landing):
        for threshold in [THRESHOLD * max(1, np.abs(start).max()), 0.0] if loop.window else [0.0]:
            with suppress(Rejected):
                return checked(replace(landing, threshold=threshold))
    bits = 256
    while True:
        try:
            return checked(replace(landing, bits=bits))
        except TooSensitive as error:
            # Precision is lost at a nearly steady pace.
            bits = int(1.1 * bits * landing.steps / max(1, error.steps)) + 128
            if bits > MAX_BITS:
                raise


def _magnifies(loop: Loop, start: Floats, landing: Landing) -> bool:
    """Whether the orbit's first steps magnify a nudge so much that floats will not do."""
    steps, nudge = min(landing.steps, 1024), 1e-13 * (1 - landing.pinned)
    orbit, nudged = (loop.run(point, steps)[0] for point in (start, start + nudge))
    return landing.steps < PATIENCE and bool(np.abs(nudged - orbit).max() > 1e-8)


def _find_landing(loop: Loop, start: Floats, tolerance: Floats, deadline: float) -> Landing:
    reason, previous, trap = "the simulated forecast does not settle", np.inf, None
    for states in _ever_longer(loop, start, deadline):
        signs = _runaway(states) * (not loop.window)
        seen = np.where(signs != 0, signs * LEVEL, states)
        scale = np.maximum(1, np.abs(seen[-1]))
        gaps = (np.abs(seen[-2::-1][: min(MAX_PERIOD, len(seen) // 2)] - seen[-1]) / scale).max(1)
        if gaps.min() < REPEATS:
            pinned = _pinned(loop, states)
            held = np.where(pinned, start, np.where(signs != 0, signs * LEVEL, np.nan))
            period = int(np.argmax(gaps < REPEATS)) + 1
            last = seen[(len(seen) - 1) // period * period]
            trap = _trap(loop, last, period, held, tolerance, deadline)
            if trap is None:
                reason = "the forecast seems to settle, but its limit is not shown to attract"
                if gaps.min() < 1e-14:
                    break
                continue
            distances = (np.abs(seen - trap.center) / trap.radius).max(axis=1)
            outside = distances > 0.6 * (1 - trap.gains.max())
            outside |= ((signs * states < LEVEL + 1) & (signs != 0)).any(axis=1)
            steps = (np.flatnonzero(outside[:: trap.period]).max(initial=-1) + 1) * trap.period
            if steps < len(states) - trap.period:
                parts = (trap.center, trap.radius, 1.0 * pinned, signs)
                return Landing(int(steps), trap.period, 0.0, 0, *parts)
        elif len(states) > PATIENCE and gaps[0] > 1e-4 and not _closing_in(gaps, previous):
            break
        previous = np.median(gaps)
    raise Unsettled(reason)


def _closing_in(gaps: Floats, previous: float) -> bool:
    """Whether the swings shrink, or the orbit nearly repeats."""
    return bool(np.median(gaps) < 0.9 * previous or gaps.min() < 1e-5)


def _ever_longer(loop: Loop, start: Floats, deadline: float) -> Iterator[Floats]:
    """The float orbit, twice as long each time."""
    states, chunk = start[None], max(128, 2 * (loop.window or 0))
    while 2 * len(states) <= most_steps(loop.size):
        pieces = [states]
        for _ in range(max(1, len(states) // chunk)):
            keep_to(deadline)
            pieces.append(loop.run(pieces[-1][-1], chunk)[0][1:])
            if not np.abs(pieces[-1]).max() < ESCAPED:
                raise Unsettled("the simulated forecast grows without bound")
        states = np.vstack(pieces)
        yield states


def _runaway(states: Floats) -> Floats:
    """The signs of the units that move outward at a steady pace."""
    earlier, latest = np.diff(states[-3:], axis=0)
    steady = (np.abs(latest) > REPEATS) & (np.abs(latest - earlier) < 1e-9 * np.abs(latest))
    return np.sign(latest) * (steady & (latest * states[-1] > 0))


def _pinned(loop: Loop, states: Floats) -> Any:
    """The largest set of units, among those that stood still, that provably never move."""
    pinned = (states == states[0]).all(axis=0)
    while pinned.any() and ((kept := stays(loop, states[0], pinned)) != pinned).any():
        pinned = kept
    return pinned


def _trap(
    loop: Loop, state: Floats, period: int, held: Floats, tolerance: Floats, deadline: float
) -> Trap | None:
    """A trap around the limit near this state, as large as the gain and the tolerance allow."""
    center = _polished(loop, state, period, held)
    if center is None:
        return None
    scale = np.maximum(1, np.abs(center))
    # An orbit that alternates about its limit repeats after two steps sooner than after one.
    returns = (np.abs(loop.run(center, period)[0][1:] - center) / scale)[:, np.isnan(held)]
    period = int(np.argmax(np.append(returns.max(axis=1, initial=0)[:-1] < 1e-9, True))) + 1
    radius = min(1e-2, np.min(tolerance)) * np.ones_like(center) + 1e-9 * scale.max()
    trap, found, last = Trap(loop, center, radius, period, held, deadline), None, np.inf
    for _ in range(16):
        gain = trap.gains.max()
        excess = np.max((trap.outputs[1] - trap.outputs[0]) / (1.8 * np.asarray(tolerance)))
        found = trap if gain < 0.98 else found
        stuck = 0.7 * last < gain < HOPELESS
        if trap is found and (gain < 0.6 or stuck) and excess < 1:
            break
        if not np.isfinite(gain + excess):
            trap = trap.scaled(1 / 32)
        elif gain > 1 and (stuck or np.median(trap.gains) < gain / 8):
            # Units that errors hardly move need less room, and then add less error themselves.
            trap = replace(trap, radius=trap.radius * np.maximum(trap.gains / gain, 1 / 64))
        else:
            trap = trap.scaled(max(min(0.4 / gain, 0.9 / excess, 0.7), 1e-4))
        last = gain
        if trap.radius.max() < 1e-12 * scale.max():
            break
    return found


def _polished(loop: Loop, state: Floats, period: int, held: Floats) -> Floats | None:
    """The periodic point near the state by Newton's method, if it seems to attract."""
    free, state = np.isnan(held), state.copy()
    matrix = jacobian(loop, state, period)[np.ix_(free, free)]
    if np.abs(np.linalg.eigvals(matrix)).max(initial=0) > 1 - 1e-6:
        return None
    newton = np.linalg.inv(np.eye(len(matrix)) - matrix)
    for _ in range(8):
        state[free] += newton @ (loop.run(state, period)[0][-1] - state)[free]
    return state if np.isfinite(state).all() else None
