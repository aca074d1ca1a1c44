"""Running an ONNX graph on labels instead of numbers, to learn what each output is made of.

Exporters wrap the layers in many transposes, slices and reshapes. Applied to arrays of labels,
these vanish, and what is left is a small expression for each vector.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rnnproofs.files.layers import GATES, MAX_WEIGHTS, SUPPORTED, check_size
from rnnproofs.networks import Floats
from rnnproofs.support import InputError

MAX_VECTORS = 500_000
_STRIDE = 2**24
_MOVES = {
    *("Concat", "Flatten", "Gather", "Identity", "Reshape", "Slice", "Split", "Squeeze"),
    *("Transpose", "Unsqueeze"),
}
_FOLDS = {
    *("Add", "Cast", "CastLike", "Constant", "ConstantOfShape", "Div", "Equal", "Expand", "Gemm"),
    *("MatMul", "Mul", "Shape", "Sub", "Where"),
}
_FUNCTIONS = {"Tanh": "tanh", "Sigmoid": "logistic", "Relu": "relu"}


@dataclass(frozen=True, eq=False)
class Given:
    """Some entries of a graph input: the input's name, and their flat positions."""

    name: str
    positions: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Sum:
    """function(sum of matrix @ vector, plus biases). A matrix of None is the identity."""

    terms: tuple[tuple[Floats | None, "Vector"], ...]
    biases: tuple[Floats, ...] = ()
    function: str = "identity"


@dataclass(frozen=True, eq=False)
class Run:
    """A recurrent node with its attributes and tensors, and the sequence that it reads."""

    kind: str
    attributes: dict[str, Any]
    tensors: dict[str, Floats]
    sequence: list["Vector"]
    state_inputs: set[str]


@dataclass(frozen=True, eq=False)
class Step:
    """A run's h, or an LSTM's c, after the step with this index."""

    run: Run
    index: int
    is_cell: bool = False


Vector = Given | Sum | Step


@dataclass(frozen=True)
class Traced:
    """A tensor that depends on the input. Each label is an entry's number and a unit of it."""

    labels: NDArray[np.int64]


@dataclass
class Tracer:
    """The tensors of a graph so far. `entries` holds the inputs' names and the vectors made."""

    onnx: Any
    opset: int
    values: dict[str, Any]
    entries: list[tuple[Vector | str, int]] = field(default_factory=list)
    folded: int = 0

    def add_input(self, name: str, shape: list[int]) -> None:
        """Declare a graph input."""
        check_size(math.prod(shape), _STRIDE, "input values")
        self.values[name] = self._traced([name], math.prod(shape), shape)

    def run(self, node: Any) -> None:
        """Apply one node."""
        kind, inputs = node.op_type, [self.values[name] if name else None for name in node.input]
        attributes = {a.name: self.onnx.helper.get_attribute_value(a) for a in node.attribute}
        traced = [isinstance(value, Traced) for value in inputs]
        if node.domain not in ("", "ai.onnx"):
            raise _refusal(f"{node.domain}.{kind}")
        if kind == "Shape" or not any(traced) and kind in _MOVES | _FOLDS:
            results = self._evaluate(node, inputs)
        elif kind in _MOVES and (all(traced) if kind == "Concat" else not any(traced[1:])):
            results = [Traced(labels) for labels in self._evaluate(node, inputs)]
        elif kind in GATES:
            results = self._recur(kind, attributes, inputs)
        else:
            results = [self._compute(kind, attributes, inputs)]
        self.values.update(zip(node.output, results))

    def vectors(self, labels: NDArray[np.int64]) -> list[Vector]:
        """The vector in each row. A row must be one whole vector, in order."""
        found: list[Vector] = []
        for numbers, units in zip(*np.divmod(labels.reshape(-1, labels.shape[-1]), _STRIDE)):
            entry, size = self.entries[numbers[0]]
            whole = isinstance(entry, str) or np.array_equal(units, np.arange(size))
            if not whole or (numbers != numbers[0]).any():
                raise InputError(
                    "A layer reads several steps at once, or part of another layer. If the "
                    "exporter unrolled a cell, give the .keras file or the state dict instead. "
                    + SUPPORTED
                )
            found.append(Given(entry, tuple(units)) if isinstance(entry, str) else entry)
        return found

    def whole_vectors(self, tensor: Traced) -> list[Vector]:
        """The vectors that a tensor is made of, whatever its shape."""
        _, size = self.entries[tensor.labels.flat[-1] // _STRIDE]
        return self.vectors(tensor.labels.reshape(-1, math.gcd(size, tensor.labels.size)))

    def _traced(self, made: list[Any], size: int, shape: Any) -> Traced:
        numbers = len(self.entries) + np.arange(len(made))
        check_size(len(self.entries) + len(made), MAX_VECTORS, "vectors in its example batch")
        self.entries += [(entry, size) for entry in made]
        return Traced((numbers[:, None] * _STRIDE + np.arange(size)).reshape(shape))

    def _evaluate(self, node: Any, inputs: list[Any]) -> list[Any]:
        from onnx.reference import ReferenceEvaluator

        if node.op_type in ("Expand", "ConstantOfShape"):
            check_size(math.prod(map(int, inputs[-1])), MAX_WEIGHTS, "values in one tensor")
        feeds = {name: getattr(value, "labels", value) for name, value in zip(node.input, inputs)}
        helper = self.onnx.helper
        ends = (
            [helper.make_empty_tensor_value_info(name) for name in names if name]
            for names in (feeds, node.output)
        )
        graph = helper.make_graph([node], "node", *ends)
        results = ReferenceEvaluator(graph, opsets={node.domain: self.opset}).run(None, feeds)
        self.folded += sum(np.size(result) for result in results)
        check_size(self.folded, 8 * MAX_WEIGHTS, "intermediate values")
        return [np.asarray(result) for result in results]

    def _map(self, tensor: Traced, size: int, make: Callable[[Vector], Vector]) -> Traced:
        made = [make(vector) for vector in self.vectors(tensor.labels)]
        return self._traced(made, size, (*tensor.labels.shape[:-1], size))

    def _compute(self, kind: str, attributes: dict[str, Any], inputs: list[Any]) -> Traced:
        plain = attributes.get("alpha", 1) == attributes.get("beta", 1) == 1
        match kind, inputs:
            case "Dropout", [Traced() as x, *rest] if not any(rest[1:]):
                return x
            case "Cast", [Traced() as x] if attributes["to"] in (1, 11):  # float and double
                return x
            case "Tanh" | "Sigmoid" | "Relu" | "HardSigmoid", [Traced() as x]:
                name = function_of(kind, attributes.get("alpha"), attributes.get("beta"))
                made = [replace(_open(v), function=name) for v in self.whole_vectors(x)]
                return self._traced(made, x.labels.size // len(made), x.labels.shape)
            case "MatMul" | "Gemm", [Traced() as x, np.ndarray(ndim=2) as weight, *bias] if (
                plain and not attributes.get("transA")
            ):
                matrix = (weight if attributes.get("transB") else weight.T).astype(float)
                product = self._map(x, len(matrix), lambda vector: Sum(((matrix, vector),)))
                biased = bias and bias[0] is not None
                return self._compute("Add", {}, [product, *bias]) if biased else product
            case "Add", [Traced() as x, np.ndarray() as b] | [np.ndarray() as b, Traced() as x]:
                labels, spread = np.broadcast_arrays(x.labels, b)
                rows = spread.reshape(-1, labels.shape[-1]).astype(float)
                if (rows == rows[0]).all() or not np.isfinite(rows).all():
                    extra = Sum((), (rows[0],) if rows.any() else ())
                    return self._map(Traced(labels), len(rows[0]), lambda v: _added(v, extra))
            case "Add", [Traced() as x, Traced() as y]:
                left, right = np.broadcast_arrays(x.labels, y.labels)
                sums = list(map(_added, self.vectors(left), self.vectors(right)))
                return self._traced(sums, left.shape[-1], left.shape)
        raise _refusal(kind)

    def _recur(self, kind: str, attributes: dict[str, Any], inputs: list[Any]) -> list[Traced]:
        names = ("X", "W", "R", "B", "sequence_lens", "initial_h", "initial_c", "P")
        given = {name: value for name, value in zip(names, inputs) if value is not None}
        if (direction := attributes.get("direction", b"forward").decode()) != "forward":
            raise InputError(f"The {kind} node is {direction}: it reads the future. {SUPPORTED}")
        batch_first = attributes.get("layout", 0)
        labels = given.pop("X").labels
        sequences = labels if batch_first else labels.swapaxes(0, 1)
        batch, steps, _ = sequences.shape
        if np.any(given.pop("sequence_lens", steps) != steps):
            raise InputError(f"The {kind} node has sequence_lens. Export it without packing.")
        starts = {n for name in names[5:7] if name in given for n in self._inputs(given.pop(name))}
        tensors = {name: values[0].astype(float) for name, values in given.items()}
        size = tensors["R"].shape[1]
        runs = [Run(kind, attributes, tensors, self.vectors(s), starts) for s in sequences]
        made = [Step(run, index) for run in runs for index in range(steps)]
        h = self._traced(made, size, (batch, steps, 1, size)).labels
        c = self._traced([Step(run, steps - 1, True) for run in runs], size, h[:, -1].shape).labels
        if batch_first:
            return [Traced(h), Traced(h[:, -1]), Traced(c)]
        return [Traced(np.moveaxis(labels, 0, -2)) for labels in (h, h[:, -1], c)]

    def _inputs(self, start: Any) -> set[str]:
        """The graph's inputs that give an initial state. If there are none, it must be zero."""
        if isinstance(start, Traced):
            vectors = self.vectors(start.labels)
            if all(isinstance(vector, Given) for vector in vectors):
                return {vector.name for vector in vectors if isinstance(vector, Given)}
        elif not start.any():
            return set()
        raise InputError(f"A recurrent node starts from a state that is not zero. {SUPPORTED}")


def function_of(name: str, alpha: float | None, beta: float | None) -> str:
    """Our name for an ONNX activation."""
    if name in _FUNCTIONS:
        return _FUNCTIONS[name]
    ramps = {np.float32(1 / 6): "hard_sigmoid", np.float32(0.2): "hard_sigmoid_keras2"}
    slope = np.float32(0.2 if alpha is None else alpha)
    if name == "HardSigmoid" and beta in (None, 0.5) and slope in ramps:
        return ramps[slope]
    raise InputError(
        f"The activation {name} (alpha {alpha}, beta {beta}) is not one that we model."
    )


def _open(vector: Vector) -> Sum:
    """The vector as a sum to which no function has been applied yet."""
    if isinstance(vector, Sum) and vector.function == "identity":
        return vector
    return Sum(((None, vector),))


def _added(left: Vector, right: Vector) -> Sum:
    first, second = _open(left), _open(right)
    check_size(len(first.terms + second.terms + first.biases + second.biases), 16, "summed terms")
    # In a fixed order, so that equal sums look equal.
    biases = sorted(first.biases + second.biases, key=np.ndarray.tobytes)
    return Sum(first.terms + second.terms, tuple(biases))


def _refusal(kind: str) -> InputError:
    return InputError(
        f"The graph uses the operator {kind} in a way that we do not model. {SUPPORTED}"
    )
