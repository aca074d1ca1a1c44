"""An ONNX graph as a stack of layers, found by following its output back to its input."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from rnnproofs.files.layers import (
    MAX_LAYERS,
    MAX_WEIGHTS,
    SUPPORTED,
    Dense,
    Layer,
    Pointwise,
    Recurrent,
    assemble,
    check_size,
    reordered,
)
from rnnproofs.files.onnx_trace import Given, Run, Step, Sum, Tracer, Vector, function_of
from rnnproofs.networks import Floats, Model
from rnnproofs.networks.cells import Tensors
from rnnproofs.support import InputError, require

MAX_NODES = 20_000
_ANY_LENGTH = 3
# ONNX orders a GRU's blocks z, r, h and an LSTM's i, o, f, c.
_BLOCKS = {"RNN": (0,), "GRU": (1, 0, 2), "LSTM": (0, 2, 3, 1)}
_ACTIVATIONS = {"RNN": [b"Tanh"], "GRU": [b"Sigmoid", b"Tanh"], "LSTM": [b"Sigmoid", b"Tanh"]}


def read_onnx(path: Path) -> Model:
    """The model in an ONNX file. Its window is known if it maps a fixed length to one step."""
    onnx = require("onnx", "models")
    proto = onnx.load(path, format="protobuf", load_external_data=False)
    graph = proto.graph
    check_size(len(graph.node), MAX_NODES, "nodes")
    check_size(sum(math.prod(tensor.dims) for tensor in graph.initializer), MAX_WEIGHTS, "weights")
    for tensor in graph.initializer:
        for name in (item.value for item in tensor.external_data if item.key == "location"):
            if not (path.parent / name).is_file():
                raise InputError(f"{path} keeps its weights in {name}. Put that file beside it.")
    onnx.load_external_data_for_model(proto, str(path.parent))
    opset = next(item.version for item in proto.opset_import if item.domain in ("", "ai.onnx"))
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    shapes = {
        item.name: [axis.dim_value for axis in item.type.tensor_type.shape.dim]
        for item in graph.input
        if item.name not in constants
    }
    tracer = Tracer(onnx, opset, constants)
    for name, shape in shapes.items():
        tracer.add_input(name, [length or _ANY_LENGTH for length in shape])
    for node in graph.node:
        tracer.run(node)
    outputs = {item.name: tracer.whole_vectors(tracer.values[item.name]) for item in graph.output}
    return _model(_prediction(outputs), shapes)


def _prediction(outputs: dict[str, list[Vector]]) -> list[Vector]:
    """The one output that is not just a recurrent layer's state, or else the first."""
    heads = [
        name
        for name, (*_, last) in outputs.items()
        if isinstance(last, Sum) and len(last.terms) == 1
    ]
    if len(heads) > 1:
        raise InputError(f"The graph has several heads: {', '.join(heads)}. Export one of them.")
    return outputs[(heads or list(outputs))[0]]


def _model(vectors: list[Vector], shapes: dict[str, list[int]]) -> Model:
    stack = _Stack()
    rows = stack.descend(vectors[-1:])
    _require(rows[0].name not in stack.state_inputs, "takes its initial state from the data")
    shape = shapes[rows[0].name]
    lengths = [length or _ANY_LENGTH for length in shape]
    positions = np.arange(math.prod(lengths)).reshape(lengths)
    by_step = positions if len(rows[0].positions) == lengths[-1] else positions[..., None]
    read = [list(row.positions) for row in rows if row.name == rows[0].name]
    for axis in range(by_step.ndim - 1):
        sequences = np.moveaxis(by_step, axis, -2).reshape(-1, lengths[axis], by_step.shape[-1])
        if sequences[-1].tolist() == read and len(read) == len(rows):
            break
    else:
        raise InputError(f"The graph does not read its whole input in order. {SUPPORTED}")
    if len(rows) == len(vectors) == 1 < len(sequences):
        raise InputError(
            f"The graph runs its {len(sequences)} values as separate sequences of one step, and "
            "keeps only the last, so it has no memory. Is the layer's batch_first wrong?"
        )
    one_step = len(vectors) == len(sequences)
    if not all(_alike(vector, vectors[-1]) for vector in vectors) and isinstance(vectors[-1], Sum):
        _require(len(vectors[-1].terms) == 2, "joins several layers in its output")
    fixed = one_step and shape[axis] > 1 and not stack.state_inputs
    return assemble(stack.layers[::-1], stack.weights, shape[axis] if fixed else None)


@dataclass
class _Stack:
    """The layers met so far, last first."""

    layers: list[Layer] = field(default_factory=list)
    weights: dict[str, Floats] = field(default_factory=dict)
    state_inputs: set[str] = field(default_factory=set)

    def descend(self, sequence: list[Vector]) -> list[Given]:
        """Peel layers off the last steps of a sequence, until it is the graph's input."""
        while not all(isinstance(vector, Given) for vector in sequence):
            check_size(len(self.layers), MAX_LAYERS, "layers")
            match sequence[-1]:
                case Step(run, is_cell=False):
                    last = range(len(run.sequence))[-len(sequence) :]
                    steps = [(v.run, v.index, v.is_cell) for v in sequence if isinstance(v, Step)]
                    _require(steps == [(run, k, False) for k in last], "skips or reorders steps")
                    sequence = self._node(run)
                case Sum(terms=(_, _)) as step:
                    sequence = self._unrolled(step, sequence)
                case Sum(terms=(_,)) as step:
                    sequence = self._static(step, sequence)
                case _:
                    _require(False, "adds up layers, or reads an LSTM's cell state")
        return [vector for vector in sequence if isinstance(vector, Given)]

    def _keep(self, kind: str, output: Vector, **tensors: Floats) -> tuple[str, list[str]]:
        name = f"{kind.lower()}_{_depth(output)}"
        self.weights |= {f"{name}.{label}": values for label, values in tensors.items()}
        return name, [f"{name}.{label}" for label in tensors]

    def _static(self, step: Sum, sequence: list[Vector]) -> list[Vector]:
        _require(all(_alike(vector, step) for vector in sequence), "treats steps differently")
        matrix = step.terms[0][0]
        if matrix is None:
            _require(not step.biases, "adds a constant to a layer")
            self.layers.append(Pointwise(step.function))
        else:
            _require(len(step.biases) < 2, "adds a constant to a layer")
            name, names = self._keep(
                "dense", step, weight=matrix, **dict(zip(["bias"], step.biases))
            )
            bias = names[1] if step.biases else None
            self.layers.append(Dense(name, names[0], bias, step.function))
        return [vector.terms[0][1] for vector in sequence if isinstance(vector, Sum)]

    def _unrolled(self, last: Sum, sequence: list[Vector]) -> list[Vector]:
        """A plain RNN written out step by step, as PyTorch's newer exporter does."""
        (recurrent, _), (entering, _) = last.terms
        if recurrent is None or entering is None or len(last.biases) > 2:
            raise _unmodelled("has a skip connection")
        steps: list[Sum] = []
        step: Vector = last
        while isinstance(step, Sum) and _alike(step, last):
            steps.append(step)
            step = step.terms[0][1]
        if isinstance(step, Given):
            self.state_inputs.add(step.name)
        elif isinstance(step, Sum) and _alike(
            step, Sum(last.terms[1:], last.biases, last.function)
        ):
            steps.append(step)
        else:
            raise _unmodelled("adds up two layers, or starts from a state that is not zero")
        _require(steps[: len(sequence)] == sequence[::-1], "skips or reorders steps")
        biases = dict(zip(("bias_ih", "bias_hh"), last.biases))
        name, names = self._keep("RNN", last, weight_ih=entering, weight_hh=recurrent, **biases)
        self.layers.append(Recurrent(name, "RNN", Tensors(*names), last.function))
        return [step.terms[-1][1] for step in reversed(steps)]

    def _node(self, run: Run) -> list[Vector]:
        for option in ("clip", "input_forget"):
            _require(not run.attributes.get(option), f"sets {option} on its {run.kind} node")
        parts = [run.tensors["W"], run.tensors["R"]]
        parts += np.split(run.tensors["B"], 2) if "B" in run.tensors else []
        labels = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        blocks = {label: reordered(part, _BLOCKS[run.kind]) for label, part in zip(labels, parts)}
        name, names = self._keep(run.kind, Step(run, 0), **blocks)
        tensors = Tensors(*names)
        if np.any(run.tensors.get("P", 0)):
            i, o, f = map(np.diag, np.split(run.tensors["P"], 3))
            _, (to_i, to_f, to_o) = self._keep(
                run.kind, Step(run, 0), peephole_i=i, peephole_f=f, peephole_o=o
            )
            tensors = replace(tensors, peepholes=(to_i, to_f, to_o))
        functions = _functions(run)
        gate, *inner = ["logistic", *functions[:1]] if run.kind == "RNN" else functions
        _require(len(set(inner)) == 1, "gives an LSTM two different activations")
        reset_after = bool(run.attributes.get("linear_before_reset"))
        self.layers.append(Recurrent(name, run.kind, tensors, inner[0], gate, reset_after))
        self.state_inputs |= run.state_inputs
        return run.sequence


def _depth(vector: Vector) -> int:
    """How many layers lie between the input and this vector."""
    depth = 0
    while not isinstance(vector, Given):
        vector = vector.run.sequence[0] if isinstance(vector, Step) else vector.terms[-1][1]
        depth += 1
    return depth


def _functions(run: Run) -> list[str]:
    # Only the functions that have parameters take the next alpha and beta.
    alphas, betas = (iter(run.attributes.get(f"activation_{p}", ())) for p in ("alpha", "beta"))
    return [
        function_of(name, None, None)
        if name != "HardSigmoid"
        else function_of(name, next(alphas, None), next(betas, None))
        for name in map(bytes.decode, run.attributes.get("activations", _ACTIVATIONS[run.kind]))
    ]


def _alike(vector: Vector, other: Vector) -> bool:
    """Whether both are sums with the same weights and function."""

    def weights(total: Sum) -> list[Any]:
        return [len(total.terms), *(matrix for matrix, _ in total.terms), *total.biases]

    if not isinstance(vector, Sum) or not isinstance(other, Sum):
        return False
    ours, theirs = weights(vector), weights(other)
    same = (a is b or np.array_equal(a, b) for a, b in zip(ours, theirs))
    return vector.function == other.function and len(ours) == len(theirs) and all(same)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise _unmodelled(problem)


def _unmodelled(problem: str) -> InputError:
    return InputError(f"The graph {problem}, which we do not model. {SUPPORTED}")
