"""What float simulation suggests about a loop. All of it is an estimate, and none a proof."""

from collections.abc import Sequence
from math import ceil, log
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnnproofs.certificates.loop import Loop
from rnnproofs.networks import Floats

NUDGE = 2.0**-20
ESCAPED = 1e30
PATIENCE = 384  # steps in which some start must come nearer to an attractor


class Motion(NamedTuple):
    """A forecast's long run, as seen over the later half of `steps` steps.

    `low` and `high` bound each output, `period` is its strongest rhythm in steps, and `lyapunov`
    is the rate at which nearby forecasts part: positive suggests chaos.
    """

    low: tuple[float, ...]
    high: tuple[float, ...]
    period: float | None
    lyapunov: float | None
    diverges: bool
    steps: int


class Shares(NamedTuple):
    """The share of sampled starts that reached each attractor, and none of them, in `steps`."""

    shares: tuple[float, ...]
    other: float
    samples: int
    steps: int


class Forgetting(NamedTuple):
    """The factor by which a small disturbance shrinks each step, and the steps to halve it."""

    rate: float
    half_life: float | None


@np.errstate(all="ignore")
def jacobian(loop: Loop, state: Floats, period: int = 1) -> Floats:
    """The Jacobian of so many steps, by central differences."""
    matrix = np.eye(loop.size)
    for point in loop.run(state, period - 1)[0]:
        nudges = np.diag(NUDGE * np.maximum(1, np.abs(point)))
        ahead, behind = np.split(loop.step(point + np.vstack([nudges, -nudges]))[0], 2)
        matrix = (ahead - behind).T / (2 * nudges.diagonal()) @ matrix
    return np.nan_to_num(matrix, posinf=ESCAPED, neginf=-ESCAPED)


def multipliers(loop: Loop, state: Floats, period: int = 1) -> NDArray[np.complex128]:
    """The eigenvalues of a lap from this state, largest first."""
    values = np.linalg.eigvals(jacobian(loop, state, period)).astype(complex)
    return values[np.argsort(-np.abs(values), kind="stable")]


def forgetting(
    loop: Loop, state: Floats, period: int = 1, without: Sequence[int] = ()
) -> Forgetting:
    """How fast the forecast forgets near this state, leaving out the units `without`."""
    kept = np.setdiff1d(np.arange(loop.size), without)
    values = np.linalg.eigvals(jacobian(loop, state, period)[np.ix_(kept, kept)])
    rate = float(np.abs(values).max(initial=0)) ** (1 / period)
    return Forgetting(rate, None if rate >= 1 else log(0.5) / log(rate) if rate else 0.0)


def settling_time(loop: Loop, state: Floats) -> int | None:
    """The steps in which the slowest disturbance of a rest state shrinks a thousandfold."""
    half_life = forgetting(loop, state).half_life
    return None if half_life is None else max(1, ceil(half_life * log(1000, 2)))


@np.errstate(all="ignore")
def motion(loop: Loop, start: Floats, deadline: float, steps: int = 8192) -> Motion:
    """Simulate the forecast, for at least 256 steps, and describe how it keeps moving."""
    halfway, chunk = (monotonic() + deadline) / 2, max(128, 2 * (loop.window or 0))
    state, rows = start, np.empty((0, loop.network.outputs))
    marks: list[Floats] = []
    while len(marks) < 2 or (len(rows) < steps and monotonic() < halfway):
        marks.append(state)
        states, outputs = loop.run(state, chunk)
        state, rows = states[-1], np.vstack([rows, outputs])
        if not np.abs(outputs).max() < ESCAPED:
            return Motion((), (), None, None, True, len(rows))
    late = rows[len(rows) // 2 :]
    low, high = (tuple(end.tolist()) for end in (late.min(axis=0), late.max(axis=0)))
    lyapunov = _lyapunov(loop, marks[len(marks) // 2], chunk, len(late), deadline)
    return Motion(low, high, _rhythm(late), lyapunov, False, len(rows))


def _rhythm(rows: Floats) -> float | None:
    """The period of the highest peak in the spectrum, if it repeats within the rows."""
    signal = rows[:, np.ptp(rows, axis=0).argmax()]
    if np.ptp(signal) < 1e-9 * max(1, np.abs(signal).max()):
        return None
    length = 64 * len(signal)
    spectrum = np.abs(np.fft.rfft((signal - signal.mean()) * np.hanning(len(signal)), length))
    period = length / max(1, int(spectrum.argmax()))
    return period if period < len(signal) / 3 else None


def _lyapunov(loop: Loop, state: Floats, least: int, steps: int, deadline: float) -> float | None:
    """Follow a close neighbour, and pull it back before it strays or merges."""
    direction, growth, done = np.random.default_rng(0).normal(size=loop.size), 0.0, 0
    lap = loop.window or 2
    while done < least or (done < steps and monotonic() < deadline):
        size = 1e-8 * max(1, np.abs(state).max())
        neighbour = state + size * direction / np.linalg.norm(direction)
        state, neighbour = (loop.run(point, lap)[0][-1] for point in (state, neighbour))
        direction, done = neighbour - state, done + lap
        growth += np.log(np.linalg.norm(direction) / size)
    return float(growth / done) if np.isfinite(growth) else None


@np.errstate(all="ignore")
def shares(
    loop: Loop,
    attractors: Sequence[Floats],
    deadline: float,
    span: tuple[float, float] = (-1.0, 1.0),
    samples: int = 256,
) -> Shares:
    """Run starts drawn evenly from the span, to attractors given as states (phase, unit)."""
    work = sum(tensor.size for tensor in loop.network.weights.values()) * (loop.window or 1)
    samples = int(np.clip(2e7 // max(1, work), min(16, samples), samples))
    states = np.random.default_rng(0).uniform(*span, (samples, loop.size))
    counts, steps, last_gain = [0] * len(attractors), 0, 0
    nearest = np.full(samples, np.inf)
    while len(states) and steps < min(4096, last_gain + PATIENCE) and monotonic() < deadline:
        states, steps = loop.step(states)[0], steps + 1
        for index, phases in enumerate(attractors if steps % 16 == 0 else ()):
            distances = np.abs(states[:, None] - phases) / np.maximum(1, np.abs(phases))
            distance = distances.max(axis=2).min(axis=1)
            if (nearer := distance < 0.9 * nearest).any():
                nearest, last_gain = np.where(nearer, distance, nearest), steps
            left = ~(distance < 1e-3)
            counts[index] += len(states) - int(left.sum())
            states, nearest = states[left], nearest[left]
    return Shares(tuple(count / samples for count in counts), len(states) / samples, samples, steps)
