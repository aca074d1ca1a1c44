"""Real-time recurrent learning: carrying the state's derivatives forward, tick by tick.

Levenberg-Marquardt and the Kalman filter take their Jacobians from the same recursion.
"""

from typing import NamedTuple

import numpy as np

from rnnproofs.networks import Floats, Network
from rnnproofs.support import InputError
from rnnproofs.training.compiler import kernel, subroutine
from rnnproofs.training.descent import Descent, descend
from rnnproofs.training.examples import RESET_NONE, Stream
from rnnproofs.training.program import lay_out
from rnnproofs.training.sweeps import (
    FIRST,
    SINGLE,
    Machine,
    backward,
    build_machine,
    clear,
    feed,
    forward,
    install,
    is_reset,
    miss,
    pass_state,
)
from rnnproofs.training.vectors import aligned, at, copy, multiply, padded

MOST_SENSITIVITIES = 20_000_000


class Tangents(NamedTuple):
    """The derivatives with respect to every weight, a column each."""

    machine: Machine
    carried: Floats  # a row per state unit
    following: Floats  # a row per unit of the next state, and then per output
    transition: Floats  # the derivatives of those with respect to the state
    jacobian: Floats  # a row per tick and output; the column after the weights' holds the error


def start_tangents(network: Network, ticks: int) -> Tangents:
    """Memory for `advance` to take up to this many ticks at a time."""
    count, units = len(lay_out(network).program.places), network.state_size
    fan, columns = units + network.outputs, padded(count + 1)
    if fan * count > MOST_SENSITIVITIES:
        raise InputError(
            f"This rule would carry {fan * count:,} derivatives, and the limit is "
            f"{MOST_SENSITIVITIES:,}. Use the rule bptt or truncated, or fewer units."
        )
    rows = aligned(units + fan + ticks * network.outputs, columns)
    return Tangents(
        build_machine(network, ticks + 1, ticks * fan),
        rows[:units],
        rows[units : units + fan],
        np.zeros((fan, units)),
        rows[units + fan :],
    )


@subroutine
def begin_example(tangents: Tangents, reset: int) -> None:
    """Cross a boundary: a unit that is reset no longer depends on any weight."""
    pass_state(tangents.machine, FIRST, FIRST, reset)
    for unit in range(len(tangents.carried)):
        if is_reset(tangents.machine.program, unit, reset):
            clear(tangents.carried, unit, unit + 1)


@subroutine
def advance(tangents: Tangents, stream: Stream, tick: int, count: int) -> int:
    """Run `count` ticks, and write a row of the Jacobian per target. Return how many rows."""
    machine, carried, following, transition, jacobian = tangents
    program, errors = machine.program, machine.errors
    state, uses, width = program.state, program.uses, errors.shape[1]
    (fan, units), columns = transition.shape, following.shape[1]
    feed(machine, stream, tick, count, FIRST, SINGLE)
    forward(machine, FIRST, count, SINGLE)
    clear(errors, FIRST, count * fan)
    for seed in range(fan):
        column = state[seed, 1] if seed < units else program.output + seed - units
        for row in range(count):
            errors[row * fan + seed, column] = 1.0
    backward(machine, FIRST, count, FIRST, fan)
    written = 0
    for row in range(count):
        values, block = at(machine.tape, row * width), at(errors, row * fan * width)
        for seed in range(fan):
            for unit in range(units):
                transition[seed, unit] = block[seed * width + state[unit, 0]]
        layout = (columns, units, 1, columns, units, True)
        multiply(at(following, 0), at(transition, 0), at(carried, 0), fan, columns, layout)
        for seed in range(fan):
            local, total = at(block, seed * width), at(following, seed * columns)
            for use in range(len(uses)):
                total[uses[use, 0]] += local[uses[use, 1]] * values[uses[use, 2]]
        copy(units * columns, at(carried, 0), at(following, 0))
        for unit in range(program.outputs):
            if stream.targets[tick + row, unit] == stream.targets[tick + row, unit]:
                derivatives = at(following, (units + unit) * columns)
                copy(columns, at(jacobian, written * columns), derivatives)
                error = miss(machine, stream, tick + row, row, unit)
                jacobian[written, len(program.places)] = error
                written += 1
    pass_state(machine, count, FIRST, RESET_NONE)
    return written


@kernel
def real_time(
    tangents: Tangents, stream: Stream, weights: Floats, descent: Descent, rate: float
) -> None:
    """One pass of Williams and Zipser's rule.

    With a positive rate the weights change at each tick that has a target. With 0 the gradients
    add up in `descent`, to the exact gradient of the loss.
    """
    jacobian, count = tangents.jacobian, len(weights)
    install(tangents.machine, weights)
    for example in range(len(stream.resets)):
        begin_example(tangents, stream.resets[example])
        for tick in range(stream.starts[example], stream.starts[example + 1]):
            rows = advance(tangents, stream, tick, SINGLE)
            for row in range(rows):
                error = 2 * jacobian[row, count]
                for k in range(count):
                    descent.gradient[k] += error * jacobian[row, k]
            if rate > 0 and rows:
                descend(descent, weights, rate)
                install(tangents.machine, weights)
