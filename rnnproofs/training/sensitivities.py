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
from rnnproofs.training.vectors import add_scaled, aligned, at, copy, multiply, padded

MOST_SENSITIVITIES = 20_000_000


class Tangents(NamedTuple):
    """The derivatives with respect to every weight, a column each."""

    machine: Machine
    carried: Floats  # a row per state unit
    following: Floats  # a row per unit of the next state, and then per output
    transition: Floats  # the derivatives of those, a row per unit of the state
    jacobian: Floats  # a row per tick and output; the column after the weights' holds the error
    ticks: int  # the most that `advance` takes at a time


def start_tangents(network: Network, stream: Stream) -> Tangents:
    """Memory that does not grow with the examples, but is less for very short ones."""
    count, units = len(lay_out(network).program.places), network.state_size
    fan, columns = units + network.outputs, padded(count + 1)
    if fan * count > MOST_SENSITIVITIES:
        raise InputError(
            f"This rule would carry {fan * count:,} derivatives, and the limit is "
            f"{MOST_SENSITIVITIES:,}. Use the rule bptt or truncated, or fewer units."
        )
    ticks = max(1, min(stream.longest, 32, 1024 // fan))
    rows = aligned(units + fan + ticks * network.outputs, columns)
    return Tangents(
        build_machine(network, ticks + 1, ticks * fan),
        rows[:units],
        rows[units : units + fan],
        np.zeros((units, fan)),
        rows[units + fan :],
        ticks,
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
    machine, carried, following, transition, jacobian, _ = tangents
    program, errors = machine.program, machine.errors
    state, neurons, uses = program.state, program.neurons, at(program.uses, 0)
    (units, fan), columns, width = transition.shape, following.shape[1], errors.shape[1]
    feed(machine, stream, tick, count, FIRST, SINGLE)
    forward(machine, FIRST, count, SINGLE)
    clear(errors, FIRST, count * fan)
    for seed in range(fan):
        column = state[seed, 1] if seed < units else program.output + seed - units
        for row in range(count):
            errors[row * fan + seed, column] = 1.0
    backward(machine, FIRST, count, FIRST, fan)
    old, new, written = at(carried, 0), at(following, 0), 0
    for row in range(count):
        block = at(errors, row * fan * width)
        for unit in range(units):
            by_state, by_unit = at(block, state[unit, 0]), at(transition, unit * fan)
            for seed in range(fan):
                by_unit[seed] = by_state[seed * width]
        multiply(new, at(transition, 0), old, fan, columns, (columns, 1, fan, columns, units, True))
        values = at(machine.tape, row * width)
        for neuron in range(len(neurons) - 1):
            local = at(block, uses[4 * neurons[neuron]])
            for seed in range(fan):
                slope, total = local[seed * width], at(new, seed * columns)
                if slope == 0:
                    continue
                for index in range(neurons[neuron], neurons[neuron + 1]):
                    use = at(uses, 4 * index)
                    add_scaled(use[3], at(total, use[2]), at(values, use[1]), slope)
        copy(units * columns, old, new)
        targets = at(stream.targets, (tick + row) * program.outputs)
        for unit in range(program.outputs):
            if targets[unit] == targets[unit]:
                line = at(jacobian, written * columns)
                copy(columns, line, at(new, (units + unit) * columns))
                line[len(program.places)] = miss(machine, stream, tick + row, row, unit)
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
    stride = SINGLE if rate > 0 else tangents.ticks
    install(tangents.machine, weights)
    for example in range(len(stream.resets)):
        begin_example(tangents, stream.resets[example])
        end = stream.starts[example + 1]
        for tick in range(stream.starts[example], end, stride):
            rows = advance(tangents, stream, tick, min(stride, end - tick))
            for row in range(rows):
                derivatives = at(jacobian[row], 0)
                add_scaled(count, at(descent.gradient, 0), derivatives, 2 * derivatives[count])
            if rate > 0 and rows:
                descend(descent, weights, rate)
                install(tangents.machine, weights)
