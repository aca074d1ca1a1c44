"""A network's outputs, loss and gradient, from the compiled sweeps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rnnproofs.networks import Floats, Network
from rnnproofs.support import InputError
from rnnproofs.training.backpropagation import (
    epochwise,
    start_epochwise,
    start_truncated,
    truncated,
)
from rnnproofs.training.descent import start_descent
from rnnproofs.training.examples import Example, Examples, as_rows, join
from rnnproofs.training.options import check_options
from rnnproofs.training.program import flatten, unflatten
from rnnproofs.training.sensitivities import real_time, start_tangents
from rnnproofs.training.sweeps import Machine, evaluate, forward_machine

METHODS = ("bptt", "rtrl", "truncated")


def run(
    network: Network, inputs: ArrayLike, state: ArrayLike | None = None
) -> tuple[Floats, Floats]:
    """Feed one row of inputs per tick. Return the outputs, a row per tick, and the last state.

    This is `networks.simulate`, compiled. A closed network takes `numpy.empty((steps, 0))`.
    """
    rows = as_rows(inputs, "inputs")
    stream = join(network, Example(rows, np.zeros((len(rows), network.outputs))))
    machine = forward_machine(network, stream)
    if state is not None:
        start = as_rows(state, "state").ravel()
        if len(start) != network.state_size:
            raise InputError(f"The state needs {network.state_size} numbers, not {len(start)}.")
        machine = machine._replace(initial=start)
    evaluate(machine, stream, flatten(network), True)
    return stream.targets, machine.tape[0, machine.program.state[:, 0]]


def loss(network: Network, examples: Examples, *, continuous: bool = False) -> float:
    """The sum of squared errors over every target."""
    stream = join(network, examples, continuous)
    return evaluate(forward_machine(network, stream), stream, flatten(network), False)


def gradient(
    network: Network,
    examples: Examples,
    method: str = "bptt",
    ticks: int | None = None,
    *,
    continuous: bool = False,
) -> tuple[float, dict[str, Floats]]:
    """The loss, and its gradient for each trainable tensor.

    "rtrl" is always exact. "bptt" is exact unless state crosses from one example to the next,
    since its error never does. "truncated" sends each tick's error back through `ticks` ticks.
    """
    function = gradient_function(network, examples, method, ticks, continuous=continuous)
    value, slopes = function(flatten(network))
    return value, unflatten(network, slopes)


def gradient_function(
    network: Network,
    examples: Examples,
    method: str = "bptt",
    ticks: int | None = None,
    *,
    continuous: bool = False,
) -> Callable[[ArrayLike], tuple[float, Floats]]:
    """`gradient` as a function of a vector like `flatten`'s, set up once for many calls."""
    if method not in METHODS:
        raise InputError(f"Unknown method {method}. Use one of: {', '.join(METHODS)}.")
    if (ticks is None) == (method == "truncated"):
        raise InputError("Give ticks with the method truncated, and only with it.")
    if ticks is not None:
        check_options(ticks=ticks)
    stream = join(network, examples, continuous)
    if method == "bptt":
        pieces = start_epochwise(network, stream)

        def by_examples(weights: ArrayLike) -> tuple[float, Floats]:
            vector = _vector(pieces.machine, weights)
            slopes = np.zeros(len(vector))
            return epochwise(pieces, stream, vector, slopes), slopes

        return by_examples
    memory = start_truncated(network, stream, ticks) if ticks else start_tangents(network, stream)
    sweep = truncated if ticks else real_time

    def by_ticks(weights: ArrayLike) -> tuple[float, Floats]:
        vector = _vector(memory.machine, weights)
        descent = start_descent(len(vector))
        sweep(memory, stream, vector, descent, 0.0)
        return evaluate(memory.machine, stream, vector, False), descent.gradient

    return by_ticks


def backward_ticks(network: Network, examples: Examples, ticks: int) -> int:
    """The cost of one pass of truncated backpropagation: how many ticks it sweeps backward."""
    check_options(ticks=ticks)
    stream, weights = join(network, examples), flatten(network)
    memory = start_truncated(network, stream, ticks)
    return truncated(memory, stream, weights, start_descent(len(weights)), 0.0)


def _vector(machine: Machine, weights: ArrayLike) -> Floats:
    vector, count = np.array(weights, dtype=float), len(machine.program.places)
    if vector.shape != (count,):
        raise InputError(f"Give a vector of {count} weights, not one of shape {vector.shape}.")
    return vector
