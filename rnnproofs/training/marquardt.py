"""Levenberg-Marquardt. J'J is summed as the ticks go by, so the Jacobian is never stored."""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from rnnproofs.networks import Floats, Network
from rnnproofs.support import InputError
from rnnproofs.training.compiler import kernel, subroutine
from rnnproofs.training.examples import Stream
from rnnproofs.training.program import lay_out
from rnnproofs.training.sensitivities import Tangents, advance, begin_example, start_tangents
from rnnproofs.training.sweeps import FIRST, SINGLE, clear, evaluate, install
from rnnproofs.training.vectors import LANES, aligned, at, multiply, padded

MOST_WEIGHTS = 4000


class Marquardt(NamedTuple):
    """The memory of Levenberg-Marquardt."""

    tangents: Tangents
    normal: Floats  # the upper triangle of [J e]'[J e]
    factor: Floats
    trial: Floats
    decay: float


def start_marquardt(network: Network, stream: Stream, decay: float) -> Marquardt:
    """Memory for minimising the loss plus decay * |w|^2."""
    count = len(lay_out(network).program.places)
    if count > MOST_WEIGHTS:
        raise InputError(
            f"Levenberg-Marquardt takes up to {MOST_WEIGHTS:,} weights, and this network has "
            f"{count:,}. Use the rule bptt, or fewer units."
        )
    tangents = start_tangents(network, stream)
    rows = aligned(2 * count + 3, padded(count + 1))
    normal, factor = rows[: count + 1], rows[count + 1 : -1]
    return Marquardt(tangents, normal, factor, rows[-1, :count], float(decay))


@subroutine
def eliminate(matrix: Floats, size: int, columns: int) -> bool:
    """Cholesky's method: turn the first rows [A B] into [U, U'^-1 B], where A = U'U.

    Only the upper triangle counts. Return whether A is positive definite.
    """
    stride = matrix.shape[1]
    for row in range(size):
        # The rows above are finished. Working negated lets one product subtract their part.
        first = row & -LANES
        for column in range(first, columns):
            matrix[row, column] = -matrix[row, column]
        target, layout = at(matrix, row * stride + first), (stride, 1, stride, stride, row, False)
        multiply(target, at(matrix, row), at(matrix, first), SINGLE, columns - first, layout)
        if not matrix[row, row] < 0:
            return False
        scale = -1 / sqrt(-matrix[row, row])
        for column in range(first, columns):
            matrix[row, column] *= scale
    return True


@subroutine
def _linearise(memory: Marquardt, stream: Stream, weights: Floats) -> None:
    tangents, normal = memory.tangents, memory.normal
    size, stride = normal.shape
    install(tangents.machine, weights)
    clear(normal, FIRST, size)
    for example in range(len(stream.resets)):
        begin_example(tangents, stream.resets[example])
        end = stream.starts[example + 1]
        for tick in range(stream.starts[example], end, tangents.ticks):
            rows = advance(tangents, stream, tick, min(tangents.ticks, end - tick))
            for row in range(0, size if rows else 0, LANES):
                target, strip = at(normal, row * stride + row), at(tangents.jacobian, row)
                layout = (stride, 1, stride, stride, rows, False)
                multiply(target, strip, strip, min(LANES, size - row), size - row, layout)


@subroutine
def _propose(memory: Marquardt, weights: Floats, damping: float) -> float:
    """Write the damped step's end to `trial`, and return the gain that the linear model expects."""
    _, normal, factor, trial, decay = memory
    count = len(weights)
    for row in range(count):
        for column in range(count + 1):
            factor[row, column] = normal[row, column]
        factor[row, row] += decay + damping
        factor[row, count] += decay * weights[row]
    if not eliminate(factor, count, count + 1):
        return -1.0
    expected = 0.0
    for row in range(count - 1, -1, -1):
        step = factor[row, count]
        expected += step * step
        for column in range(row + 1, count):
            step -= factor[row, column] * trial[column]
        trial[row] = step / factor[row, row]
    for row in range(count):
        expected += damping * trial[row] ** 2
        trial[row] = weights[row] - trial[row]
    return expected


@kernel
def marquardt(
    memory: Marquardt, stream: Stream, weights: Floats, loss: float, damping: float
) -> tuple[float, float, float]:
    """Take one step that lowers the objective, with Nielsen's rule for the damping.

    Return the new loss, the new damping and the relative gain, which is 0 if no step helps.
    A damping of 0 asks for a first guess.
    """
    _linearise(memory, stream, weights)
    trial, largest, objective = memory.trial, 1e-300, loss
    for k in range(len(weights)):
        largest = max(largest, memory.normal[k, k])
        objective += memory.decay * weights[k] ** 2
    damping, growth = max(damping, 1e-16 * largest) if damping else 1e-2 * largest, 2.0
    while damping < inf:
        expected = _propose(memory, weights, damping)
        if 0 <= expected <= 1e-16 * objective:
            break
        if expected > 0:
            reached = evaluate(memory.tangents.machine, stream, trial, np.bool_(False))
            gain = objective - reached
            for k in range(len(weights)):
                gain -= memory.decay * trial[k] ** 2
            if gain > 0:
                for k in range(len(weights)):
                    weights[k] = trial[k]
                damping *= max(1 / 5, 1 - (2 * gain / expected - 1) ** 3)
                return reached, damping, gain / objective
        damping, growth = damping * growth, growth * 2
    return loss, damping, 0.0
