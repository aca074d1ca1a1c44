"""Backpropagation through time: one sweep per example, or a short one from every tick."""

from typing import NamedTuple

import numpy as np

from rnnproofs.networks import Floats, Network
from rnnproofs.training.compiler import kernel, subroutine
from rnnproofs.training.descent import Descent, descend
from rnnproofs.training.examples import RESET_ALL, RESET_NONE, Stream
from rnnproofs.training.program import MATRIX, Integers, lay_out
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
from rnnproofs.training.vectors import LANES, aligned, at, multiply

BATCH = 8
# A longer example is swept in pieces, each recomputed from the state saved at its start.
TAPE_NUMBERS = 2**18


class Epochwise(NamedTuple):
    """The memory of epochwise backpropagation."""

    machine: Machine
    sums: Floats  # the gradient, laid out as the packed weights are
    saved: Floats  # the state at the start of each piece, and at the example's end
    piece: int


def start_epochwise(network: Network, stream: Stream) -> Epochwise:
    """Memory for these examples: a bounded tape, and one state per piece."""
    batch = min(BATCH, len(stream.resets))
    piece = max(1, min(stream.longest, max(64, TAPE_NUMBERS // (lay_out(network).width * batch))))
    machine = build_machine(network, (piece + 1) * batch, (piece + 1) * batch)
    saved = np.zeros((stream.longest // piece + 2, batch, network.state_size))
    return Epochwise(machine, aligned(1, len(machine.packed)), saved, piece)


@subroutine
def _sum_products(machine: Machine, start: int, stop: int, sums: Floats) -> None:
    """Add what these rows give to each matrix's gradient, a cache-sized block at a time."""
    width = machine.tape.shape[1]
    for first in range(start, stop, 32):
        values, errors = at(machine.tape, first * width), at(machine.errors, first * width)
        for index in range(len(machine.program.code)):
            step = machine.program.code[index]
            if step.kind == MATRIX:
                stride = (step.size + LANES - 1) & -LANES
                layout = (stride, 1, width, width, min(32, stop - first), False)
                x, dy = at(values, step.source), at(errors, step.target)
                multiply(at(sums, step.other), x, dy, step.depth, step.size, layout)


@subroutine
def _collect(machine: Machine, sums: Floats, gradient: Floats) -> None:
    for k in range(len(gradient)):
        gradient[k] += sums[0, machine.program.places[k, 0]]
    clear(sums, FIRST, SINGLE)


@subroutine
def _batch_size(stream: Stream, example: int) -> int:
    """How many examples from this one on are independent and equally long."""
    starts, count = stream.starts, 1
    while (
        count < BATCH
        and example + count < len(stream.resets)
        and stream.resets[example + count] == RESET_ALL
        and starts[example + count + 1] - starts[example + count]
        == starts[example + 1] - starts[example]
    ):
        count += 1
    return count


@subroutine
def _exchange(
    tape: Floats, row: int, state: Integers, saved: Floats, batch: int, save: bool
) -> None:
    """Save the state of a batch's rows, or put it back."""
    for lane in range(batch):
        for unit in range(len(state)):
            if save:
                saved[lane, unit] = tape[row + lane, state[unit, 0]]
            else:
                tape[row + lane, state[unit, 0]] = saved[lane, unit]


@kernel
def epochwise(memory: Epochwise, stream: Stream, weights: Floats, gradient: Floats) -> float:
    """Add the gradient of Lens's SRBPTT, whose error never crosses examples. Return the loss."""
    machine, sums, saved, piece = memory
    program, tape, errors = machine.program, machine.tape, machine.errors
    install(machine, weights)
    total, example = 0.0, FIRST
    while example < len(stream.resets):
        batch = _batch_size(stream, example)
        length = stream.starts[example + 1] - stream.starts[example]
        pieces = (length + piece - 1) // piece
        for lane in range(batch):
            pass_state(machine, lane, lane, stream.resets[example + lane])
        _exchange(tape, FIRST, program.state, saved[0], batch, np.bool_(True))
        # Visit the pieces in order, and then backward from the last.
        for visit in range(2 * pieces - 1):
            number = min(visit, 2 * pieces - 2 - visit)
            count = min(piece, length - number * piece)
            tick, rows = stream.starts[example] + number * piece, count * batch
            _exchange(tape, FIRST, program.state, saved[number], batch, np.bool_(False))
            for lane in range(batch):
                feed(machine, stream, tick + lane * length, count, lane, batch)
            forward(machine, FIRST, rows, batch)
            _exchange(tape, rows, program.state, saved[number + 1], batch, np.bool_(True))
            if visit < pieces - 1:
                continue
            for lane in range(batch):
                for column in range(tape.shape[1]):
                    later = errors[lane, column] if number < pieces - 1 else 0.0
                    errors[rows + lane, column] = later
            clear(errors, FIRST, rows)
            for lane in range(batch):
                for unit in range(program.outputs):
                    for k in range(count):
                        row = k * batch + lane
                        error = miss(machine, stream, tick + lane * length + k, row, unit)
                        errors[row, program.output + unit] = 2 * error
                        total += error * error
            backward(machine, FIRST, rows, batch, SINGLE)
            _sum_products(machine, FIRST, rows, sums)
        _exchange(tape, FIRST, program.state, saved[pieces], batch, np.bool_(False))
        pass_state(machine, batch - 1, FIRST, RESET_NONE)
        example += batch
    _collect(machine, sums, gradient)
    return total


class Truncated(NamedTuple):
    """The memory of truncated backpropagation: the last ticks, and no more."""

    machine: Machine
    sums: Floats
    resets: Integers  # what was reset before each row's tick
    ticks: int


def start_truncated(network: Network, stream: Stream, ticks: int) -> Truncated:
    """Memory for sending each tick's error back through `ticks` ticks, its own included."""
    reach = stream.longest if (stream.resets == RESET_ALL).all() else len(stream.inputs)
    ticks = max(1, min(ticks, reach))
    rows = 2 * ticks + 16
    machine = build_machine(network, rows, rows)
    return Truncated(machine, aligned(1, len(machine.packed)), np.zeros(rows, np.int64), ticks)


@subroutine
def _send_back(memory: Truncated, stream: Stream, tick: int, now: int) -> int:
    """Backpropagate one tick's error, and return the number of ticks that it went through."""
    machine, sums, resets, ticks = memory
    program, errors = machine.program, machine.errors
    clear(errors, max(FIRST, now + 1 - ticks), now + 2)
    wrong = False
    for unit in range(program.outputs):
        errors[now, program.output + unit] = 2 * miss(machine, stream, tick, now, unit)
        wrong |= stream.targets[tick, unit] == stream.targets[tick, unit]
    first = now + 1
    while wrong and now + 1 - first < ticks:
        stop, first = first, first - 1
        while resets[first] == RESET_NONE and now + 1 - first < ticks:
            first -= 1
        backward(machine, first, stop, SINGLE, SINGLE)
        for unit in range(len(program.state)):
            if is_reset(program, unit, resets[first]):
                errors[first, program.state[unit, 0]] = 0.0
        wrong = resets[first] != RESET_ALL
    _sum_products(machine, first, now + 1, sums)
    return now + 1 - first


@kernel
def truncated(
    memory: Truncated, stream: Stream, weights: Floats, descent: Descent, rate: float
) -> int:
    """One pass of Lens's backpropTicks rule. Return how many ticks were swept backward.

    With a positive rate the weights change at each tick that has a target. With 0 the gradients
    add up in `descent`.
    """
    machine, sums, resets, ticks = memory
    tape = machine.tape
    install(machine, weights)
    now, swept = FIRST, 0
    resets[now] = RESET_ALL
    for example in range(len(stream.resets)):
        pass_state(machine, now, now, stream.resets[example])
        resets[now] = max(resets[now], stream.resets[example])
        for tick in range(stream.starts[example], stream.starts[example + 1]):
            if now + 1 == len(tape):
                for row in range(ticks):
                    resets[row] = resets[now + 1 - ticks + row]
                    for column in range(tape.shape[1]):
                        tape[row, column] = tape[now + 1 - ticks + row, column]
                now = ticks - 1
            feed(machine, stream, tick, SINGLE, now, SINGLE)
            forward(machine, now, now + 1, SINGLE)
            depth = _send_back(memory, stream, tick, now)
            if rate > 0 and depth:
                _collect(machine, sums, descent.gradient)
                descend(descent, weights, rate)
                install(machine, weights)
            now, swept = now + 1, swept + depth
            resets[now] = RESET_NONE
    _collect(machine, sums, descent.gradient)
    return swept
