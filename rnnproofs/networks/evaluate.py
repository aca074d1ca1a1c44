"""Running the operation list, in floats or in any other arithmetic."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rnnproofs.networks.network import (
    INPUT,
    RAMPS,
    Activation,
    Affine,
    Copy,
    Delay,
    Floats,
    Network,
    Product,
    check_closed,
)
from rnnproofs.support import InputError


class Arithmetic(Protocol):
    """A kind of vector. Besides these operations, its vectors support +, * and unary -."""

    def bias(self, name: str) -> Any:
        """The vector of weights with this name."""

    def transform(self, name: str, vector: Any) -> Any:
        """The matrix with this name, times the vector."""

    def activate(self, function: str, vector: Any) -> Any:
        """The named function of each unit."""

    def gather(self, vectors: Sequence[Any], units: Sequence[int]) -> Any:
        """The chosen units of the vectors laid end to end."""


def activate_floats(function: str, values: Floats) -> Floats:
    """An activation function in float64."""
    if function == "tanh":
        return np.tanh(values)
    if function == "logistic":
        return np.exp(-np.logaddexp(0, -values))
    slope, offset, ceiling = RAMPS[function]
    return np.clip(float(slope) * values + float(offset), 0, ceiling)


@dataclass(frozen=True)
class Arrays:
    """Arithmetic on NumPy arrays: units on the last axis, any batch axes before it.

    Object arrays and a matching `activate` make it SymPy's or mpmath's arithmetic.
    """

    weights: Mapping[str, NDArray[Any]]
    activate: Callable[[str, NDArray[Any]], NDArray[Any]] = activate_floats

    def bias(self, name: str) -> NDArray[Any]:
        return self.weights[name]

    def transform(self, name: str, vector: NDArray[Any]) -> NDArray[Any]:
        return vector @ self.weights[name].T

    def gather(self, vectors: Sequence[NDArray[Any]], units: Sequence[int]) -> NDArray[Any]:
        if len(vectors) > 1:
            batch = np.broadcast_shapes(*(vector.shape[:-1] for vector in vectors))
            vectors = [np.broadcast_to(vector, batch + vector.shape[-1:]) for vector in vectors]
        return np.concatenate(vectors, axis=-1).take(units, axis=-1)


def groups(
    network: Network, arithmetic: Arithmetic, state: Any, input: Any = None
) -> dict[str, Any]:
    """The value of every group in one tick from the given state."""
    values = {INPUT: input} if network.inputs else {}
    first = 0
    for step in network.operations:
        match step:
            case Affine() | Copy():
                value = linear(step, arithmetic, values)
            case Activation():
                value = arithmetic.activate(step.function, values[step.source])
            case Product():
                value = values[step.left] * values[step.right]
            case Delay():
                value = arithmetic.gather([state], range(first, first + step.size))
                first += step.size
        values[step.target] = value
    return values


def linear(step: Affine | Copy, arithmetic: Arithmetic, values: Mapping[str, Any]) -> Any:
    """The result of an affine map or a copy, given the groups that it reads."""
    if isinstance(step, Copy):
        return arithmetic.gather([values[name] for name in step.sources], step.units)
    parts = [_weighted(arithmetic, weight, values[name]) for weight, name in step.terms]
    return reduce(add, parts + [arithmetic.bias(name) for name in step.biases])


def _weighted(arithmetic: Arithmetic, weight: str | int, vector: Any) -> Any:
    if isinstance(weight, str):
        return arithmetic.transform(weight, vector)
    return vector if weight == 1 else -vector


def tick(
    network: Network, arithmetic: Arithmetic, state: Any, input: Any = None
) -> tuple[Any, Any]:
    """Run the list once, and return the next state and the output."""
    values = groups(network, arithmetic, state, input)
    kept = [values[delay.source] for delay in network.delays]
    following = arithmetic.gather(kept, range(network.state_size)) if kept else state
    return following, values[network.output]


def simulate(
    network: Network, inputs: ArrayLike, state: ArrayLike | None = None
) -> tuple[Floats, Floats]:
    """Feed one row of inputs per tick, in float64. Return the outputs and the last state."""
    rows = np.asarray(inputs, dtype=float)
    current = network.initial_state if state is None else np.asarray(state, dtype=float)
    rows = rows[:, None] if rows.ndim == 1 else rows
    if len(rows) and rows.shape[-1] != network.inputs:
        raise InputError(
            f"The network takes {network.inputs} input(s) per tick, not {rows.shape[-1]}. "
            "Give a row for each tick."
        )
    if current.shape[-1:] != (network.state_size,):
        raise InputError(f"The state needs {network.state_size} number(s), not {current.size}.")
    arithmetic = Arrays(network.weights)
    outputs = []
    for row in rows:
        current, output = tick(network, arithmetic, current, row)
        outputs.append(output)
    return np.array(outputs) if outputs else np.empty((0, network.outputs)), current


def forecast(closed: Network, steps: int, state: ArrayLike | None = None) -> Floats:
    """The first outputs of a closed network, one row per step, in float64."""
    check_closed(closed)
    return simulate(closed, np.empty((steps, 0)), state)[0]
