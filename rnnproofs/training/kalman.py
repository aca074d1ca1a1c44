"""The extended Kalman filter as a learning rule, decoupled into a group of weights per neuron."""

from typing import NamedTuple

import numpy as np

from rnnproofs.networks import Floats, Network
from rnnproofs.support import InputError
from rnnproofs.training.compiler import kernel, subroutine
from rnnproofs.training.examples import Stream
from rnnproofs.training.marquardt import eliminate
from rnnproofs.training.program import Integers
from rnnproofs.training.sensitivities import Tangents, advance, begin_example, start_tangents
from rnnproofs.training.sweeps import SINGLE, install
from rnnproofs.training.vectors import LANES, add_scaled, aligned, at, multiply, padded

MOST_COVARIANCES = 50_000_000


class Filter(NamedTuple):
    """The memory of the Kalman filter. The measurement noise is 1."""

    tangents: Tangents
    members: Integers  # the weights, group by group
    bounds: Integers  # where each group starts among the members
    covariance: Floats  # a row per member, a column per member of its group
    grouped: Floats  # the Jacobian H, in the members' order
    system: Floats  # a row per target: [I + H P H', error, H P]


def start_filter(network: Network, stream: Stream, covariance: float, decoupled: bool) -> Filter:
    """A filter whose covariance starts at `covariance` I."""
    tangents = start_tangents(network, stream)
    program, outputs = tangents.machine.program, network.outputs
    count = len(program.places)
    neurons = np.zeros(count, dtype=np.int64)
    for neuron, _, first, length in program.uses if decoupled else ():
        neurons[first : first + length] = neuron
    sizes = np.unique(neurons, return_counts=True)[1]
    if count * sizes.max() > MOST_COVARIANCES:
        raise InputError(
            f"The Kalman filter would keep {count * sizes.max():,} covariances, and the limit is "
            f"{MOST_COVARIANCES:,}. Use the rule bptt or truncated, or fewer units."
        )
    bounds = np.cumsum([0, *sizes])
    blocks = aligned(count, padded(sizes.max()))
    blocks[np.arange(count), np.arange(count) - np.repeat(bounds[:-1], sizes)] = covariance
    system = aligned(outputs, padded(outputs + 1 + count + LANES))
    members = np.argsort(neurons, kind="stable")
    return Filter(tangents, members, bounds, blocks, aligned(outputs, count), system)


@subroutine
def _update(memory: Filter, weights: Floats, rows: int, drift: float) -> None:
    tangents, members, bounds, covariance, grouped, system = memory
    count, stride, gains = len(weights), covariance.shape[1], rows + 1
    for row in range(rows):
        for k in range(count):
            grouped[row, k] = tangents.jacobian[row, members[k]]
    # Each product may overrun its group's columns, which the next group then writes.
    for group in range(len(bounds) - 1):
        first, size = bounds[group], bounds[group + 1] - bounds[group]
        layout = (system.shape[1], count, 1, stride, size, True)
        block = at(covariance, first * stride)
        multiply(at(system, gains + first), at(grouped, first), block, rows, size, layout)
    for row in range(rows):
        system[row, rows] = tangents.jacobian[row, count]
        for other in range(row, rows):
            total = 1.0 if other == row else 0.0
            for k in range(count):
                total += system[row, gains + k] * grouped[other, k]
            system[row, other] = total
    if not eliminate(system, rows, gains + count):
        weights[0] = np.nan  # the covariance has broken down: this run has diverged
        return
    for group in range(len(bounds) - 1):
        first, size = bounds[group], bounds[group + 1] - bounds[group]
        for k in range(first, first + size):
            line = at(covariance, k * stride)
            for row in range(rows):
                gain = system[row, gains + k]
                weights[members[k]] -= gain * system[row, rows]
                add_scaled(size, line, at(system[row], gains + first), -gain)
            line[k - first] += drift


@kernel
def kalman(memory: Filter, stream: Stream, weights: Floats, drift: float) -> None:
    """One pass. Each tick that has a target makes an update, and adds `drift` to each variance."""
    for example in range(len(stream.resets)):
        begin_example(memory.tangents, stream.resets[example])
        for tick in range(stream.starts[example], stream.starts[example + 1]):
            install(memory.tangents.machine, weights)
            rows = advance(memory.tangents, stream, tick, SINGLE)
            if rows:
                _update(memory, weights, rows, drift)
