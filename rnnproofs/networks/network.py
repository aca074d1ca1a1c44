"""What a network is: an ordered list of operations over named groups of units.

One tick runs the list once and writes each group once. The delays, in order, are the state.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rnnproofs.support import InputError

Floats = NDArray[np.float64]
INPUT = "input"


class Ramp(NamedTuple):
    """The line slope * x + offset, clipped below at 0 and above at the ceiling, if there is one."""

    slope: Fraction
    offset: Fraction
    ceiling: int | None


RAMPS = {
    "relu": Ramp(Fraction(1), Fraction(0), None),
    "clip": Ramp(Fraction(1), Fraction(0), 1),
    "hard_sigmoid": Ramp(Fraction(1, 6), Fraction(1, 2), 1),
    "hard_sigmoid_keras2": Ramp(Fraction(1, 5), Fraction(1, 2), 1),
}
FUNCTIONS = ("tanh", "logistic", *RAMPS)


@dataclass(frozen=True)
class Affine:
    """A sum of weighted groups and biases. A weight names a matrix, or is the sign 1 or -1."""

    target: str
    terms: tuple[tuple[str | int, str], ...]
    biases: tuple[str, ...] = ()

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(source for _, source in self.terms)

    @property
    def tensors(self) -> tuple[str, ...]:
        return (*(weight for weight, _ in self.terms if isinstance(weight, str)), *self.biases)


@dataclass(frozen=True)
class Activation:
    """One of FUNCTIONS, applied to each unit of a group."""

    target: str
    source: str
    function: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.source,)


@dataclass(frozen=True)
class Product:
    """Two groups multiplied unit by unit."""

    target: str
    left: str
    right: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.left, self.right)


@dataclass(frozen=True)
class Copy:
    """Chosen units of some groups laid end to end: a slice, a join or a repeat."""

    target: str
    sources: tuple[str, ...]
    units: tuple[int, ...]

    @property
    def reads(self) -> tuple[str, ...]:
        return self.sources


@dataclass(frozen=True)
class Delay:
    """The source's value one tick ago.

    It starts at `initial`, and returns there at each new example if `reset` is set.
    """

    target: str
    source: str
    size: int
    initial: float = 0.0
    reset: bool = True

    @property
    def reads(self) -> tuple[str, ...]:
        return ()


Operation = Affine | Activation | Product | Copy | Delay


@dataclass(frozen=True, eq=False)
class Network:
    """A recurrent network with its weights. With no inputs it is closed: a map of its state.

    Training leaves the weights named in `frozen` alone. `sizes` gives each group's units.
    """

    inputs: int
    operations: tuple[Operation, ...]
    output: str
    weights: Mapping[str, Floats]
    frozen: frozenset[str] = frozenset()
    sizes: Mapping[str, int] = field(init=False)

    def __post_init__(self) -> None:
        weights = {name: _checked(name, values) for name, values in self.weights.items()}
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "sizes", _group_sizes(self))

    @cached_property
    def delays(self) -> tuple[Delay, ...]:
        """The operations that hold the state, in the state's order."""
        return tuple(step for step in self.operations if isinstance(step, Delay))

    @property
    def state_size(self) -> int:
        """How many numbers the network remembers between ticks."""
        return sum(delay.size for delay in self.delays)

    @property
    def outputs(self) -> int:
        """How many units the output group has."""
        return self.sizes[self.output]

    @property
    def initial_state(self) -> Floats:
        """The state before the first tick."""
        initials = np.array([delay.initial for delay in self.delays], dtype=float)
        return np.repeat(initials, [delay.size for delay in self.delays])

    @property
    def trainable(self) -> tuple[str, ...]:
        """The names of the weights that training changes."""
        return tuple(name for name in self.weights if name not in self.frozen)

    def with_weights(self, weights: Mapping[str, ArrayLike]) -> Self:
        """The same wiring with some weights replaced. A number fills the whole tensor."""
        changed = dict(self.weights)
        for name, values in weights.items():
            if name not in changed:
                raise InputError(f"No weight is named {name}. There are: {', '.join(changed)}.")
            shape, given = changed[name].shape, np.asarray(values, dtype=float)
            if given.size != 1 and given.shape != shape:
                raise InputError(f"{name} needs shape {shape}, not {given.shape}.")
            changed[name] = np.full(shape, given.item()) if given.size == 1 else given
        return replace(self, weights=changed)

    def randomised(self, seed: int | np.random.Generator = 0, scale: float = 1.0) -> Self:
        """The same wiring with normal weights, of spread scale / sqrt(a tensor's last axis)."""
        generator = np.random.default_rng(seed)
        shapes = {name: self.weights[name].shape for name in self.trainable}
        return self.with_weights(
            {
                name: generator.normal(0, scale / np.sqrt(shape[-1]), shape)
                for name, shape in shapes.items()
            }
        )

    def __repr__(self) -> str:
        count = sum(values.size for values in self.weights.values())
        return (
            f"Network(inputs={self.inputs}, state={self.state_size}, "
            f"outputs={self.outputs}, weights={count})"
        )


def check_closed(network: Network) -> None:
    """Refuse a network that still needs an input."""
    if network.inputs:
        raise InputError("The network still has an input. Close it with carry, window or hold.")


def _checked(name: str, values: ArrayLike) -> Floats:
    tensor = np.array(values, dtype=float, order="C")
    if not np.isfinite(tensor).all():
        raise InputError(f"The tensor {name} holds NaN or infinity. Did its training diverge?")
    tensor.flags.writeable = False
    return tensor


def _group_sizes(network: Network) -> dict[str, int]:
    """Each group's size. Whatever passes here is a well-defined map, so checkers rely on it."""
    sizes = {INPUT: network.inputs} if network.inputs else {}
    for step in network.operations:
        if step.target in sizes:
            raise InputError(f"The group {step.target} is written twice in one tick.")
        for source in step.reads:
            if source not in sizes:
                raise InputError(f"The group {step.target} reads {source} before it is written.")
        found = _result_sizes(step, sizes, network.weights)
        if min(found, default=0) < 1:
            raise InputError(f"The group {step.target} needs at least one unit.")
        if len(found) != 1:
            parts = step.tensors + step.reads if isinstance(step, Affine) else step.reads
            raise InputError(
                f"The group {step.target} needs one size, "
                f"but {', '.join(parts)} give {sorted(found)}."
            )
        sizes[step.target] = found.pop()
    for delay in network.delays:
        if sizes.get(delay.source) != delay.size or not np.isfinite(delay.initial):
            raise InputError(
                f"The delay {delay.target} needs a group {delay.source} of {delay.size} units "
                "and a finite initial value."
            )
    if network.output not in sizes:
        raise InputError(f"The output group {network.output} is never written.")
    return sizes


def _result_sizes(
    step: Operation, sizes: dict[str, int], weights: Mapping[str, Floats]
) -> set[int]:
    match step:
        case Delay():
            return {step.size}
        case Copy():
            available = sum(sizes[source] for source in step.sources)
            if step.units and not 0 <= min(step.units) <= max(step.units) < available:
                raise InputError(f"The group {step.target} copies a unit that does not exist.")
            return {len(step.units)}
        case Activation() if step.function not in FUNCTIONS:
            raise InputError(f"Unknown activation {step.function}. Use: {', '.join(FUNCTIONS)}.")
        case Affine():
            return {
                *(_rows(weight, (sizes[source],), weights) for weight, source in step.terms),
                *(_rows(bias, (), weights) for bias in step.biases),
            }
    return {sizes[source] for source in step.reads}


def _rows(weight: str | int, columns: tuple[int, ...], weights: Mapping[str, Floats]) -> int:
    if weight in (1, -1) and columns:
        return columns[0]
    if not isinstance(weight, str) or weight not in weights:
        raise InputError(f"The tensor {weight} is missing.")
    shape = weights[weight].shape
    if not shape or shape[1:] != columns:
        wanted = f"a matrix of {columns[0]} columns" if columns else "a vector"
        raise InputError(f"The tensor {weight} has shape {shape}, but must be {wanted}.")
    return shape[0]
