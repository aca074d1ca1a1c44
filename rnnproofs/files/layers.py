"""The stack of layers that every reader of foreign models produces, and the network it means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rnnproofs.networks import INPUT, Floats, Model, Sketch
from rnnproofs.networks.cells import Tensors, gru_cell, lstm_cell, rnn_cell
from rnnproofs.support import InputError

MAX_BYTES = 256 * 2**20
MAX_WEIGHTS = 16_000_000
MAX_LAYERS = 64
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
SUPPORTED = "Only a stack of RNN, GRU, LSTM and dense layers can be analysed."
_SPOKEN = {
    "identity": "linear",
    "hard_sigmoid": "hard sigmoid x/6 + 0.5",
    "hard_sigmoid_keras2": "hard sigmoid 0.2 x + 0.5",
}


@dataclass(frozen=True)
class Recurrent:
    """A layer of one of the kinds in GATES. Its tensors have PyTorch's layout and gate order."""

    name: str
    kind: str
    tensors: Tensors
    activation: str = "tanh"
    gate: str = "logistic"
    reset_after: bool = True


@dataclass(frozen=True)
class Dense:
    """activation(W x + b)."""

    name: str
    weight: str
    bias: str | None
    activation: str = "identity"


@dataclass(frozen=True)
class Pointwise:
    """An activation on its own."""

    activation: str


Layer = Recurrent | Dense | Pointwise


def check_size(amount: int, limit: int, unit: str) -> None:
    """Refuse a model that is past one of the size limits."""
    if amount > limit:
        raise InputError(
            f"The model is too large: {amount:,} {unit}, and the limit is {limit:,}. "
            "If the file holds more than the recurrent network, save that alone."
        )


def reordered(tensor: Floats, order: Sequence[int]) -> Floats:
    """The tensor with its equal blocks of rows, one for each gate, put in this order."""
    blocks = np.array_split(tensor, len(order))
    return np.concatenate([blocks[k] for k in order])


def widths(layer: Recurrent | Dense, weights: Mapping[str, Floats]) -> tuple[int, int]:
    """How many values the layer takes and gives."""
    if isinstance(layer, Dense):
        gives, takes = matrix_shape(layer.weight, weights)
        return takes, gives
    tensors = layer.tensors
    return matrix_shape(tensors.weight_ih, weights)[1], matrix_shape(tensors.weight_hh, weights)[1]


def matrix_shape(name: str, weights: Mapping[str, Floats]) -> tuple[int, int]:
    """The rows and columns of a tensor that must exist and be a matrix."""
    if name not in weights:
        raise InputError(f"The tensor {name} is missing. Save the whole model again.")
    if weights[name].ndim != 2 or not weights[name].size:
        raise InputError(f"The tensor {name} has shape {weights[name].shape}: it must be a matrix.")
    rows, columns = weights[name].shape
    return rows, columns


def assemble(
    layers: Sequence[Layer], weights: Mapping[str, Floats], window: int | None = None
) -> Model:
    """The model in which each layer feeds the next."""
    check_size(len(layers), MAX_LAYERS, "layers")
    if not any(isinstance(layer, Recurrent) for layer in layers):
        raise InputError(f"The model has no recurrent layer. {SUPPORTED}")
    inputs = next(widths(layer, weights)[0] for layer in layers if not isinstance(layer, Pointwise))
    sketch, source = Sketch(inputs, dict(weights)), INPUT
    words = [f"{inputs} input{'s' * (inputs != 1)}"]
    for index, layer in enumerate(layers):
        add = _add_recurrent if isinstance(layer, Recurrent) else _add_static
        source, phrase = add(sketch, f"layer{index}", source, layer)  # type: ignore[arg-type]
        words.append(phrase)
    return Model(sketch.build(source), " -> ".join(words), window)


def _add_static(
    sketch: Sketch, name: str, source: str, layer: Dense | Pointwise
) -> tuple[str, str]:
    if isinstance(layer, Pointwise):
        return sketch.activation(name, source, layer.activation), _spoken(layer.activation)
    size = widths(layer, sketch.weights)[1]
    _check_shapes(sketch, {layer.weight: (size, sketch.sizes[source]), layer.bias: (size,)})
    biases = [layer.bias] if layer.bias else []
    output = sketch.layer(name, size, layer.activation, {layer.weight: source}, *biases)
    return output, _phrase("dense", layer.name, size, [_spoken(layer.activation)])


def _add_recurrent(sketch: Sketch, name: str, source: str, layer: Recurrent) -> tuple[str, str]:
    tensors, gives = layer.tensors, widths(layer, sketch.weights)[1]
    size = matrix_shape(tensors.weight_hr, sketch.weights)[1] if tensors.weight_hr else gives
    rows = GATES[layer.kind] * size
    shapes: dict[str | None, tuple[int, ...]] = {
        tensors.weight_hh: (rows, gives),
        tensors.weight_ih: (rows, sketch.sizes[source]),
        tensors.weight_hr: (gives, size),
        **dict.fromkeys(tensors.biases, (rows,)),
    }
    _check_shapes(sketch, shapes)
    common = (sketch, name, source, size, tensors, layer.activation)
    traits = [_spoken(layer.activation)]
    if layer.gate != "logistic":
        traits.append(f"gates {_spoken(layer.gate)}")
    if layer.kind == "LSTM":
        output = lstm_cell(*common, layer.gate, gives)
        traits += [f"projected to {gives}"] if tensors.weight_hr else []
    elif layer.kind == "GRU":
        output = gru_cell(*common, layer.gate, layer.reset_after)
        traits.append(f"reset {'after' if layer.reset_after else 'before'} the product")
    else:
        output = rnn_cell(*common)
    return output, _phrase(layer.kind, layer.name, size, traits)


def _check_shapes(sketch: Sketch, shapes: Mapping[str | None, tuple[int, ...]]) -> None:
    for name, shape in shapes.items():
        if name is not None and sketch.weights[name].shape != shape:
            raise InputError(
                f"The tensor {name} has shape {sketch.weights[name].shape}, but the layers around "
                f"it need {shape}. Each layer must read one step of the layer before it."
            )


def _phrase(kind: str, name: str, size: int, traits: list[str]) -> str:
    return f"{kind} {name}".strip() + f" ({size} unit{'s' * (size != 1)}, {', '.join(traits)})"


def _spoken(function: str) -> str:
    return _SPOKEN.get(function, function)
