"""Levenberg-Marquardt for the one-unit network, with steps that follow its curved valley.

On nearly linear data the loss falls as w1 rises and w2 falls, and straight steps crawl. But the
output, w1 tanh(v / w1) + b_y = v - v^3 / (3 w1^2) + ... + b_y, is nearly linear in 1 / w1^2 and in
the coefficients of v: w1 w2, w3 and w1 b_h. Steps that are straight in those reach the bottom.
"""

from collections.abc import Iterator
from math import sqrt, tanh

import numpy as np

from rnnproofs.networks import Floats
from rnnproofs.training.compiler import direct, kernel
from rnnproofs.training.examples import Stream
from rnnproofs.training.rules import Lesson, Run

MOST_W1 = 1000.0
"""Linear data would drive w1 to infinity. Here tanh is straight to a millionth on scaled data."""

_NAMES = ("w1", "w2", "w3", "b_y", "b_h")
_TOLERANCE = 1e-9


def along_valley(lesson: Lesson) -> Run:
    """The rule for `networks.scalar()`, on examples that each start from h = 0."""
    places = np.array([lesson.network.trainable.index(name) for name in _NAMES])

    def run(weights: Floats) -> Iterator[float]:
        descent = _descent(lesson.stream, weights[places])
        for _, (point, loss) in zip(range(lesson.passes + 1), descent):
            weights[places] = point
            yield loss

    return run


def _descent(stream: Stream, point: Floats) -> Iterator[tuple[Floats, float]]:
    """Weights with ever lower losses, until steps gain next to nothing."""
    normal, tried = np.zeros((2, 6, 6))
    linearise = direct(_linearise, stream, point, normal)
    loss = linearise(stream, point, normal)
    yield point, loss
    damping, slow = 1e-2 * len(stream.inputs), 0
    while slow < 3 and damping < 1e12 * len(stream.inputs):
        trial = _follow(point, _step(point[0], normal, damping))
        reached = linearise(stream, trial, tried)
        # One small gain may only mean that the damping was too heavy.
        slow = slow + 1 if abs(loss - reached) < _TOLERANCE * loss else 0
        if reached < loss and np.isfinite(tried.trace()):
            point, loss, normal, tried, damping = trial, reached, tried, normal, damping / 10
            yield point, loss
        else:
            damping *= 10


def _step(w1: float, normal: Floats, damping: float) -> Floats:
    """The damped step. One that would take w1 too far is cut, and the other weights adapt."""
    matrix, slope = normal[:5, :5].copy(), -normal[5, :5]
    matrix.flat[::6] = matrix.diagonal() * (1 + 1e-14) + damping
    step = np.linalg.solve(matrix, slope).astype(float)
    farthest = w1 * (1 - max(0.01, (w1 / MOST_W1) ** 2)) / 2
    if abs(w1) > 1 and (step[0] - farthest) * w1 > 0:
        step[0] = farthest
        step[1:] = np.linalg.solve(matrix[1:, 1:], slope[1:] - matrix[1:, 0] * farthest)
    return step


def _follow(point: Floats, step: Floats) -> Floats:
    """Where the step ends: along the valley, unless w1 is too small for there to be one."""
    if abs(point[0]) <= 1:
        return point + step
    (w1, w2, _, _, b_h), growth = point.tolist(), step[0] / point[0]
    end, shrink = point + step, sqrt(1 - 2 * growth)
    end[0] = w1 / shrink
    end[1], end[4] = (end[1] + growth * w2) * shrink, (end[4] + growth * b_h) * shrink
    return end


@kernel
def _linearise(stream: Stream, point: Floats, normal: Floats) -> float:
    """Write [J e]'[J e], for the errors e and their derivatives J, and return the loss."""
    w1, w2, w3, b_y, b_h = point[0], point[1], point[2], point[3], point[4]
    for i in range(6):
        for j in range(6):
            normal[i, j] = 0.0
    for example in range(len(stream.resets)):
        h = by_w2 = by_w3 = by_b_h = 0.0
        for tick in range(stream.starts[example], stream.starts[example + 1]):
            x, target, before = stream.inputs[tick, 0], stream.targets[tick, 0], h
            h = tanh(w2 * x + b_h + w3 * before)
            slope = 1 - h * h
            by_w2, by_w3 = slope * (x + w3 * by_w2), slope * (before + w3 * by_w3)
            by_b_h = slope * (1 + w3 * by_b_h)
            if target == target:
                row = (h, w1 * by_w2, w1 * by_w3, 1.0, w1 * by_b_h, w1 * h + b_y - target)
                for i in range(6):
                    for j in range(6):
                        normal[i, j] += row[i] * row[j]
    return normal[5, 5]
