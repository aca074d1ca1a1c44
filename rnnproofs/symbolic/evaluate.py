"""Running any network's operation list in SymPy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray

from rnnproofs.networks import RAMPS, Arrays, Network, tick
from rnnproofs.support import InputError

Weights = Mapping[str, Any]
"""Values for some of a network's weights, by name. The others stay symbols."""

Tanh = Callable[[sympy.Expr], sympy.Expr]


class Trace(NamedTuple):
    """The output and the state after each tick, as column matrices."""

    outputs: list[sympy.Matrix]
    states: list[sympy.Matrix]


def exact(values: Any) -> NDArray[Any]:
    """Return an array of SymPy objects. A float is its binary value; a string is a decimal."""
    return np.vectorize(_exact, otypes=[object])(np.array(values, dtype=object))


def weight_symbols(network: Network) -> dict[str, NDArray[Any]]:
    """Return a symbol for each weight: `w1` for a lone one, else `W_0_1` and so on."""
    return {
        name: sympy.symarray(name, values.shape)
        if values.size > 1
        else np.full(values.shape, sympy.Symbol(name))
        for name, values in network.weights.items()
    }


def arithmetic(network: Network, weights: Weights | None = None, tanh: Tanh = sympy.tanh) -> Arrays:
    """Return SymPy's arithmetic for `networks.tick`, whose vectors come from `exact`.

    A weight is a symbol unless it is frozen or given; pass `network.weights` to give them all.
    `tanh` stands in for tanh, also inside the logistic function.
    """
    if not isinstance(weights, Mapping | None):
        raise InputError('Give weights by name, as in {"w1": 0.5}.')
    tensors = weight_symbols(network)
    frozen = {name: network.weights[name] for name in network.frozen}
    for name, values in {**frozen, **(weights or {})}.items():
        if name not in tensors:
            raise InputError(f"No weight is named {name}. There are: {', '.join(tensors)}.")
        given, shape = exact(values), tensors[name].shape
        if given.size != 1 and given.shape != shape:
            raise InputError(f"{name} needs shape {shape}, not {given.shape}.")
        tensors[name] = np.full(shape, given.item()) if given.size == 1 else given

    def activate(function: str, vector: NDArray[Any]) -> NDArray[Any]:
        return exact([_activation(function, unit, tanh) for unit in vector])

    return Arrays(tensors, activate)


def run(
    network: Network,
    inputs: Iterable[Any],
    state: Sequence[Any] | None = None,
    *,
    weights: Weights | None = None,
    tanh: Tanh = sympy.tanh,
) -> Trace:
    """Feed one row of inputs per tick, from `state` or else from the network's initial state."""
    operations = arithmetic(network, weights, tanh)
    current = _vector(network.initial_state if state is None else state, network.state_size)
    trace = Trace([], [])
    for row in inputs:
        current, output = tick(network, operations, current, _vector(row, network.inputs))
        trace.outputs.append(sympy.Matrix(output))
        trace.states.append(sympy.Matrix(current))
    return trace


def _vector(values: Any, size: int) -> NDArray[Any]:
    vector = exact(values).ravel()
    if vector.size != size:
        raise InputError(f"The network takes {size} value(s) here, but {vector.size} were given.")
    return vector


def _exact(value: Any) -> sympy.Expr:
    if isinstance(value, sympy.Basic):
        return value
    try:
        fraction = Fraction(value.item() if isinstance(value, np.generic) else value)
    except (ValueError, TypeError, ArithmeticError):
        raise InputError(f"{value!r} is neither a finite number nor a SymPy expression.") from None
    return sympy.Rational(fraction.numerator, fraction.denominator)


def _activation(function: str, unit: sympy.Expr, tanh: Tanh) -> sympy.Expr:
    if function == "tanh":
        return tanh(unit)
    if function == "logistic":
        return (1 + tanh(unit / 2)) / 2
    slope, offset, ceiling = RAMPS[function]
    ramp = sympy.Max(0, _exact(slope) * unit + _exact(offset))
    return ramp if ceiling is None else sympy.Min(ceiling, ramp)
