"""The forward and the backward sweep, from which every rule takes its derivatives."""

from typing import NamedTuple, cast

import numpy as np

from rnnproofs.networks import Floats, Network
from rnnproofs.training.compiler import kernel, subroutine
from rnnproofs.training.examples import RESET_ALL, RESET_FLAGGED, RESET_NONE, Stream
from rnnproofs.training.program import (
    ADD,
    GATHER,
    INPUT_COLUMN,
    LATCH,
    LOGISTIC,
    MATRIX,
    ONE,
    PRODUCT,
    RAMP,
    RECURRENCE,
    TANH,
    Program,
    lay_out,
)
from rnnproofs.training.vectors import (
    LANES,
    add_product,
    aligned,
    at,
    copy,
    heed_signals,
    lanewise,
    logistic,
    multiply,
    product,
    tanh,
)

# Numba compiles a callee again for each plain number that it is given, but not for these.
FIRST, SINGLE = cast(list[int], list(np.arange(2)))
CHUNK = 64

_ramp = lanewise(lambda x, slope, offset, ceiling: (slope * x + offset).clipped(0, ceiling))
_through_tanh = lanewise(lambda total, error, y: total + error * (1 - y * y))
_through_logistic = lanewise(lambda total, error, y: total + error * (y * (1 - y)))
_through_ramp = lanewise(
    lambda total, error, y, slope, ceiling: (
        total + y.where(">", 0, y.where("<", ceiling, error * slope, 0), 0)
    )
)


class Machine(NamedTuple):
    """A program with its weights and working memory."""

    program: Program
    packed: Floats
    initial: Floats
    tape: Floats
    errors: Floats  # derivatives with respect to the tape


def build_machine(network: Network, rows: int, error_rows: int = 0) -> Machine:
    """A machine that holds the network's weights, with tapes of the given lengths."""
    layout = lay_out(network)
    packed = aligned(1, layout.packed_size)[0]
    for name, places in layout.places.items():
        packed[places] = network.weights[name].reshape(-1, 1)
    tapes = aligned(rows + error_rows, layout.width)
    tapes[:rows, ONE] = 1
    return Machine(layout.program, packed, network.initial_state, tapes[:rows], tapes[rows:])


def forward_machine(network: Network, stream: Stream) -> Machine:
    """A machine that is only to `evaluate` this stream."""
    return build_machine(network, min(len(stream.inputs), CHUNK) + 1)


@subroutine
def install(machine: Machine, weights: Floats) -> None:
    """Replace the trainable weights."""
    places, packed = machine.program.places, machine.packed
    for k in range(len(places)):
        packed[places[k, 0]] = packed[places[k, 1]] = weights[k]


@subroutine
def is_reset(program: Program, unit: int, reset: int) -> bool:
    """Whether this kind of boundary between examples resets a unit of the state."""
    return reset == RESET_ALL or (reset == RESET_FLAGGED and program.state[unit, 2] != 0)


@subroutine
def pass_state(machine: Machine, source: int, target: int, reset: int) -> None:
    """Move the state from one row of the tape to another, across a boundary of the given kind."""
    for unit in range(len(machine.initial)):
        column = machine.program.state[unit, 0]
        fresh = is_reset(machine.program, unit, reset)
        machine.tape[target, column] = (
            machine.initial[unit] if fresh else machine.tape[source, column]
        )


@subroutine
def feed(machine: Machine, stream: Stream, tick: int, count: int, row: int, batch: int) -> None:
    """Write the inputs of `count` ticks to every batch-th row of the tape."""
    heed_signals()
    for unit in range(stream.inputs.shape[1]):
        for k in range(count):
            machine.tape[row + k * batch, INPUT_COLUMN + unit] = stream.inputs[tick + k, unit]


@subroutine
def forward(machine: Machine, start: int, stop: int, batch: int) -> None:
    """Fill rows of the tape, `batch` to a tick. The next state is left in the rows after them."""
    program, width = machine.program, machine.tape.shape[1]
    for stage in range(3):
        rows, first = batch if stage == RECURRENCE else stop - start, start
        while first < stop:
            block = at(machine.tape, first * width)
            for index in range(program.stages[stage], program.stages[stage + 1]):
                step = program.code[index]
                kind, size = step.kind, step.size
                if kind == MATRIX:
                    layout = (width, width, 1, (size + LANES - 1) & -LANES, step.depth, step.fresh)
                    y, x = at(block, step.target), at(block, step.source)
                    multiply(y, x, at(machine.packed, step.other), rows, size, layout)
                    continue
                for row in range(rows):
                    values = at(block, row * width)
                    y, x = at(values, step.target), at(values, step.source)
                    if kind == TANH:
                        tanh(size, y, x)
                    elif kind == LATCH:
                        copy(size, at(y, batch * width), x)
                    elif kind == LOGISTIC:
                        logistic(size, y, x)
                    elif kind == PRODUCT:
                        product(size, y, x, at(values, step.other))
                    elif kind == ADD and step.fresh:
                        product(size, y, x, step.slope)
                    elif kind == ADD:
                        add_product(size, y, y, x, step.slope)
                    elif kind == RAMP:
                        _ramp(size, y, x, step.slope, step.offset, step.ceiling)
                    else:
                        for unit in range(size):
                            y[unit] = values[program.links[step.other + unit]]
            first += rows


@subroutine
def backward(machine: Machine, start: int, stop: int, batch: int, fan: int) -> None:
    """Send the errors of these rows back through their ticks, and to the state before them.

    With a batch of 0 no error passes from tick to tick, and each row of the tape serves `fan`
    rows of errors. That gives each tick's own Jacobian.
    """
    program, width = machine.program, machine.tape.shape[1]
    for stage in range(2, -1, -1):
        rows, first = batch if stage == RECURRENCE and batch else stop - start, stop
        while first > start:
            first -= rows
            block = at(machine.errors, first * fan * width)
            for index in range(program.stages[stage + 1] - 1, program.stages[stage] - 1, -1):
                step = program.code[index]
                kind, size = step.kind, step.size
                if kind == MATRIX:
                    if step.transposed:
                        layout = (width, width, 1, (step.depth + LANES - 1) & -LANES, size, False)
                        dx, dy = at(block, step.source), at(block, step.target)
                        matrix = at(machine.packed, step.transposed)
                        multiply(dx, dy, matrix, rows * fan, step.depth, layout)
                    continue
                if kind == LATCH and not batch:
                    continue
                row, served = first, 0
                for error_row in range(rows * fan):
                    values, errors = at(machine.tape, row * width), at(block, error_row * width)
                    dx, dy = at(errors, step.source), at(errors, step.target)
                    y = at(values, step.target)
                    if kind == TANH:
                        _through_tanh(size, dx, dx, dy, y)
                    elif kind == LATCH:
                        add_product(size, dx, dx, at(dy, batch * width), 1.0)
                    elif kind == LOGISTIC:
                        _through_logistic(size, dx, dx, dy, y)
                    elif kind == PRODUCT:
                        other = at(errors, step.other)
                        add_product(size, dx, dx, dy, at(values, step.other))
                        add_product(size, other, other, dy, at(values, step.source))
                    elif kind == ADD:
                        add_product(size, dx, dx, dy, step.slope)
                    elif kind == RAMP:
                        _through_ramp(size, dx, dx, dy, y, step.slope, step.ceiling)
                    elif kind == GATHER:
                        for unit in range(size):
                            errors[program.links[step.other + unit]] += dy[unit]
                    row, served = (row + 1, 0) if served + 1 == fan else (row, served + 1)


@subroutine
def clear(array: Floats, start: int, stop: int) -> None:
    """Zero some rows of a matrix."""
    numbers = at(array, start * array.shape[1])
    for k in range((stop - start) * array.shape[1]):
        numbers[k] = 0.0


@subroutine
def miss(machine: Machine, stream: Stream, tick: int, row: int, unit: int) -> float:
    """An output minus its target, or 0 where the target is masked."""
    target = stream.targets[tick, unit]
    return machine.tape[row, machine.program.output + unit] - target if target == target else 0.0


@kernel
def evaluate(machine: Machine, stream: Stream, weights: Floats, record: bool) -> float:
    """The sum of squared errors. With `record`, the outputs overwrite the targets instead.

    The last state is left in the tape's first row.
    """
    install(machine, weights)
    program, total = machine.program, 0.0
    for example in range(len(stream.resets)):
        pass_state(machine, FIRST, FIRST, stream.resets[example])
        tick, end = stream.starts[example], stream.starts[example + 1]
        while tick < end:
            count = min(end - tick, len(machine.tape) - 1, CHUNK)
            feed(machine, stream, tick, count, FIRST, SINGLE)
            forward(machine, FIRST, count, SINGLE)
            for unit in range(program.outputs):
                for row in range(count):
                    if record:
                        stream.targets[tick + row, unit] = machine.tape[row, program.output + unit]
                    total += miss(machine, stream, tick + row, row, unit) ** 2
            pass_state(machine, count, FIRST, RESET_NONE)
            tick += count
    return total


@kernel
def census(targets: Floats) -> tuple[int, float]:
    """How many ticks have a target, and the loss of a network whose outputs are all zero."""
    scored, total = 0, 0.0
    for row in targets:
        present = False
        for target in row:
            if target == target:
                present, total = True, total + target * target
        scored += present
    return scored, total
