"""A network's operation list as a table of instructions, which the compiled sweeps interpret.

The sweeps work on a tape with one row per tick and a run of columns per group. Instructions fall
into three stages: those that the state does not reach, the recurrence, and those that do not reach
the state. Only the recurrence has to run tick by tick.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import inf, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnnproofs.networks import (
    INPUT,
    RAMPS,
    Activation,
    Affine,
    Copy,
    Floats,
    Network,
    Operation,
    Product,
)
from rnnproofs.training.vectors import LANES, padded

Integers = NDArray[np.int64]
MATRIX, ADD, TANH, LOGISTIC, RAMP, PRODUCT, GATHER, LATCH = range(8)
# Every row starts with the number 1, through which a bias is a matrix, and then the input.
ONE, INPUT_COLUMN = 0, LANES
FIRST_STAGE, RECURRENCE, LAST_STAGE = range(3)


class Instruction(NamedTuple):
    """One step of a sweep. `target` and `source` are columns of the tape."""

    kind: int
    target: int
    size: int
    source: int
    other: int = 0  # a product's second factor, a gather's first link, or a matrix's place
    depth: int = 0  # a matrix's columns
    transposed: int = 0  # the place of its other layout, or 0 if no error need pass through
    slope: float = 1.0
    offset: float = 0.0
    ceiling: float = inf
    fresh: bool = True  # the first to write its target


class Program(NamedTuple):
    """What the kernels need to know of a wiring."""

    code: NDArray[np.void]
    stages: Integers  # where each stage starts in the code, and where the last ends
    links: Integers  # the columns that gathers read
    state: Integers  # per state unit: its column, its source's column, its reset flag
    places: Integers  # per trainable weight: its two places among the packed matrices
    uses: Integers  # per row of such weights in use: target, source, first weight, length
    neurons: Integers  # where the uses of each target start, and where the last end
    output: int
    outputs: int


@dataclass(frozen=True)
class Layout:
    """A program, with the sizes of its buffers and the places of all its tensors."""

    program: Program
    width: int
    packed_size: int
    places: Mapping[str, Integers]


def lay_out(network: Network) -> Layout:
    """Translate a network. Networks that differ only in their weights share the result."""
    return _cached_layout(_Wiring(network))


class _Wiring:
    """A network as a key that ignores the values of its weights."""

    def __init__(self, network: Network) -> None:
        self.network = network
        shapes = tuple((name, values.shape) for name, values in network.weights.items())
        self.key = (network.inputs, network.operations, network.output, network.trainable, shapes)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Wiring) and self.key == other.key


@lru_cache(maxsize=16)
def _cached_layout(wiring: _Wiring) -> Layout:
    return _Translator(wiring.network).layout()


class _Translator:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.columns = {INPUT: INPUT_COLUMN}
        self.width = INPUT_COLUMN + padded(network.inputs)
        self.links: list[int] = []
        self.packed_size = 0
        self.places = {name: self._pack(values.shape) for name, values in network.weights.items()}

    def layout(self) -> Layout:
        network = self.network
        stages = self._stages()
        code = [instruction for stage in stages for instruction in stage]
        fields = list(Instruction.__annotations__.items())
        state = [
            (self.columns[delay.target] + unit, self.columns[delay.source] + unit, delay.reset)
            for delay in network.delays
            for unit in range(delay.size)
        ]
        places = [self.places[name] for name in network.trainable]
        uses = np.array(sorted(self._uses()), dtype=np.int64).reshape(-1, 4)
        program = Program(
            code=np.array(code, dtype=np.dtype(fields, align=True)),
            stages=np.cumsum([0, *map(len, stages)]),
            links=np.array(self.links, dtype=np.int64),
            state=np.array(state, dtype=np.int64).reshape(-1, 3),
            places=np.concatenate([np.empty((0, 2), dtype=np.int64), *places]),
            uses=uses,
            neurons=np.append(np.unique(uses[:, 0], return_index=True)[1], len(uses)),
            output=self.columns[network.output],
            outputs=network.outputs,
        )
        return Layout(program, self.width, self.packed_size, self.places)

    def _stages(self) -> list[list[Instruction]]:
        network = self.network
        remembered = {delay.target for delay in network.delays}
        for step in network.operations:
            if remembered.intersection(step.reads):
                remembered.add(step.target)
        recurrent = {delay.source for delay in network.delays}
        for step in reversed(network.operations):
            if step.target in recurrent:
                recurrent.update(step.reads)
        stages: list[list[Instruction]] = [[], [], []]
        for step in network.operations:
            late = RECURRENCE if step.target in recurrent else LAST_STAGE
            parts = [
                (late if remembered.intersection(reads) else FIRST_STAGE, instruction)
                for reads, instruction in self._translate(step)
            ]
            for order, (stage, instruction) in enumerate(sorted(parts)):
                stages[stage].append(instruction._replace(fresh=order == 0))
        stages[RECURRENCE] += [
            Instruction(LATCH, self.columns[delay.target], delay.size, self.columns[delay.source])
            for delay in network.delays
        ]
        return stages

    def _translate(self, step: Operation) -> Iterator[tuple[tuple[str, ...], Instruction]]:
        """Give the step's group its columns, and yield its instructions with what each reads."""
        columns, sizes = self.columns, self.network.sizes
        size = sizes[step.target]
        if isinstance(step, Copy):
            joined = [columns[name] + unit for name in step.sources for unit in range(sizes[name])]
            links = [joined[unit] for unit in step.units]
            if size % LANES == 0 and links == list(range(links[0], links[0] + size)):
                columns[step.target] = links[0]  # a slice of whole vectors needs no copy
                return
        columns[step.target] = target = self.width
        self.width += padded(size)
        match step:
            case Affine():
                for weight, name in step.terms:
                    if isinstance(weight, str):
                        yield (name,), self._matrix(weight, target, name)
                    else:
                        yield (name,), Instruction(ADD, target, size, columns[name], slope=weight)
                for bias in step.biases:
                    yield (), self._matrix(bias, target, None)
            case Activation():
                yield step.reads, _activation(step.function, target, size, columns[step.source])
            case Product():
                factors = columns[step.left], columns[step.right]
                yield step.reads, Instruction(PRODUCT, target, size, *factors)
            case Copy():
                yield step.reads, Instruction(GATHER, target, size, min(links), len(self.links))
                self.links += links

    def _pack(self, shape: tuple[int, ...]) -> Integers:
        """Reserve a tensor's two layouts: by columns to sweep forward, by rows to sweep back."""
        rows, columns = prod(shape[:1]), prod(shape[1:])
        row, column = np.indices((rows, columns)).reshape(2, -1)
        first, second = self.packed_size, self.packed_size + columns * padded(rows)
        self.packed_size = second + rows * padded(columns)
        return np.column_stack(
            [first + column * padded(rows) + row, second + row * padded(columns) + column]
        )

    def _matrix(self, name: str, target: int, source: str | None) -> Instruction:
        rows, *columns = self.network.weights[name].shape
        place, transposed = self.places[name][0]
        column = ONE if source is None else self.columns[source]
        back = 0 if source in (None, INPUT) else transposed
        return Instruction(MATRIX, target, rows, column, place, prod(columns), back)

    def _uses(self) -> Iterator[tuple[int, int, int, int]]:
        weights, trainable = self.network.weights, self.network.trainable
        firsts = dict(zip(trainable, np.cumsum([0, *(weights[name].size for name in trainable)])))
        for step in self.network.operations:
            if not isinstance(step, Affine):
                continue
            sources = [(weight, self.columns[name]) for weight, name in step.terms]
            for name, source in sources + [(bias, ONE) for bias in step.biases]:
                if isinstance(name, str) and name in firsts:
                    for unit, row in enumerate(weights[name]):
                        first = firsts[name] + unit * row.size
                        yield self.columns[step.target] + unit, source, first, row.size


def _activation(function: str, target: int, size: int, source: int) -> Instruction:
    if function not in RAMPS:
        return Instruction({"tanh": TANH, "logistic": LOGISTIC}[function], target, size, source)
    slope, offset, ceiling = RAMPS[function]
    shape = {"slope": float(slope), "offset": float(offset), "ceiling": ceiling or inf}
    return Instruction(RAMP, target, size, source)._replace(**shape)  # type: ignore[arg-type]


def flatten(network: Network) -> Floats:
    """The trainable weights as one vector."""
    return np.concatenate([[], *(network.weights[name].ravel() for name in network.trainable)])


def unflatten(network: Network, vector: Floats) -> dict[str, Floats]:
    """A vector like `flatten`'s, as tensors by name."""
    tensors, first = {}, 0
    for name in network.trainable:
        like = network.weights[name]
        tensors[name] = vector[first : first + like.size].reshape(like.shape)
        first += like.size
    return tensors
