"""A closed network's map, output and Jacobian over boxes of states."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rnnproofs.certificates.activations import activate, slope
from rnnproofs.certificates.balls import Balls
from rnnproofs.networks import Arithmetic, Floats, Network, tick


class BallArithmetic:
    """The arithmetic of `networks.tick` on balls: units on the last axis, batch axes before it."""

    def __init__(self, weights: Mapping[str, Floats], balls: type[Balls]) -> None:
        self.transposed = {name: balls.exact(values.T) for name, values in weights.items()}

    def bias(self, name: str) -> Balls:
        return self.transposed[name]

    def transform(self, name: str, vector: Balls) -> Balls:
        return vector @ self.transposed[name]

    def activate(self, function: str, vector: Balls) -> Balls:
        return activate(function, vector)

    def gather(self, vectors: Sequence[Balls], units: Sequence[int]) -> Balls:
        joined = vectors[0]
        if len(vectors) > 1:
            batch = np.broadcast_shapes(*(vector.shape[:-1] for vector in vectors))
            joined = joined.concatenate([v.broadcast_to(batch + v.shape[-1:]) for v in vectors])
        return joined[
            ..., slice(units.start, units.stop) if isinstance(units, range) else list(units)
        ]


@dataclass(frozen=True)
class Jet:
    """Values (..., 1, units) and their derivatives (..., directions, units)."""

    value: Any
    derivative: Any

    def __neg__(self) -> "Jet":
        return Jet(-self.value, -self.derivative)

    def __add__(self, other: "Jet") -> "Jet":
        return Jet(self.value + other.value, self.derivative + other.derivative)

    def __mul__(self, other: "Jet") -> "Jet":
        derivative = self.derivative * other.value + other.derivative * self.value
        return Jet(self.value * other.value, derivative)


@dataclass(frozen=True)
class Jets:
    """Forward differentiation on top of another arithmetic. `zeros` makes a zero vector of it."""

    base: Arithmetic
    slope: Callable[[str, Any], Any]
    zeros: Callable[[int], Any]

    @classmethod
    def of_balls(cls, weights: Mapping[str, Floats], balls: type[Balls]) -> "Jets":
        """Jets whose values and derivatives are balls."""
        return cls(BallArithmetic(weights, balls), slope, lambda n: balls.exact(np.zeros((1, n))))

    def bias(self, name: str) -> Jet:
        value = self.base.bias(name)
        return Jet(value[None], self.zeros(value.shape[-1]))

    def transform(self, name: str, vector: Jet) -> Jet:
        parts = (vector.value, vector.derivative)
        return Jet(*(self.base.transform(name, part) for part in parts))

    def activate(self, function: str, vector: Jet) -> Jet:
        derivative = vector.derivative * self.slope(function, vector.value)
        return Jet(self.base.activate(function, vector.value), derivative)

    def gather(self, vectors: Sequence[Jet], units: Sequence[int]) -> Jet:
        parts = ([jet.value for jet in vectors], [jet.derivative for jet in vectors])
        return Jet(*(self.base.gather(part, units) for part in parts))


class Linearisation(NamedTuple):
    """The next state and the output over a box, each with its matrix (..., units, state).

    For x and y in the box, F(x) - F(y) = J (x - y) for some J in `jacobian`, across kinks too.
    """

    following: Balls
    output: Balls
    jacobian: Balls
    output_jacobian: Balls


def enclose(closed: Network, states: Balls) -> tuple[Balls, Balls]:
    """The next state and the output, for every state in each box (..., state)."""
    following, output = tick(closed, BallArithmetic(closed.weights, type(states)), states)
    batch = states.shape[:-1]
    return following.broadcast_to(states.shape), output.broadcast_to((*batch, closed.outputs))


def linearise(closed: Network, states: Balls) -> Linearisation:
    """The next state, the output and their Jacobians, over each box (..., state)."""
    *batch, size = states.shape
    arithmetic = Jets.of_balls(closed.weights, type(states))
    jets = tick(closed, arithmetic, Jet(states[..., None, :], states.exact(np.eye(size))))
    values = [jet.value[..., 0, :].broadcast_to((*batch, jet.value.shape[-1])) for jet in jets]
    matrices = [jet.derivative.mT.broadcast_to((*v.shape, size)) for jet, v in zip(jets, values)]
    return Linearisation(*values, *matrices)
