"""A saved Keras model as a stack of layers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rnnproofs.files.keras_archive import Archive
from rnnproofs.files.layers import (
    SUPPORTED,
    Dense,
    Layer,
    Pointwise,
    Recurrent,
    assemble,
    reordered,
)
from rnnproofs.networks import Floats, Model
from rnnproofs.networks.cells import Tensors
from rnnproofs.support import InputError

_CELLS = {"SimpleRNN": "RNN", "GRU": "GRU", "LSTM": "LSTM"}
# Keras orders a GRU's blocks z, r, h. Its LSTM's i, f, c, o is PyTorch's order already.
_BLOCKS = {"RNN": (0,), "GRU": (1, 0, 2), "LSTM": (0, 1, 2, 3)}
_FUNCTIONS = {"tanh": "tanh", "relu": "relu", "sigmoid": "logistic", "linear": "identity"}
_TRAINING_ONLY = (
    *("Dropout", "SpatialDropout1D", "AlphaDropout", "GaussianDropout", "GaussianNoise"),
    *("ActivityRegularization", "InputLayer", "Identity"),
)
# Options that we read, or that have no effect on a prediction. Any other must be off.
_UNDERSTOOD = {
    *(
        "name",
        "trainable",
        "dtype",
        "batch_input_shape",
        "batch_shape",
        "input_dim",
        "input_length",
    ),
    *("units", "activation", "recurrent_activation", "use_bias", "reset_after", "cell", "layer"),
    *("return_sequences", "return_state", "stateful", "unroll", "implementation", "use_cudnn"),
    *("unit_forget_bias", "dropout", "recurrent_dropout", "seed", "zero_output_for_mask"),
}


def from_keras(archive: Archive) -> Model:
    """The model in a Keras archive. Its window is known if it maps a fixed length to one step."""
    major = int(archive.version.partition(".")[0])
    if major not in (2, 3):
        raise InputError(f"This file is from Keras {archive.version}. Save it from Keras 2 or 3.")
    entries = _chain(archive.config)
    reader = _Reader(archive, major)
    for entry in entries:
        reader.add(entry)
    if archive.groups:
        raise InputError(
            f"The file has tensors that no layer uses: {', '.join(archive.groups)}. {SUPPORTED}"
        )
    if len(reader.stateful) > 1:
        raise InputError(
            "Some recurrent layers are stateful and others are not, which no loop here models."
        )
    first = entries[0]["config"]
    shape = first.get("batch_shape") or first.get("batch_input_shape") or [None] * 3
    if len(shape) != 3:
        raise InputError(f"The model's input has shape {shape}, not (batch, steps, features).")
    one_step = not reader.sequence or shape[1] == 1
    window = int(shape[1]) if shape[1] and one_step and not any(reader.stateful) else None
    return assemble(reader.layers, reader.weights, window)


def _chain(model: dict[str, Any]) -> list[dict[str, Any]]:
    """The layers' entries, provided that each reads the one before and nothing else."""
    kind, config = model["class_name"], model["config"]
    if kind == "Sequential":
        return config if isinstance(config, list) else config["layers"]
    if kind not in ("Functional", "Model") or "layers" not in config:
        raise InputError(
            f"The model is a subclass, {kind}, whose code is not in the file. "
            "Rebuild it as a Sequential model with the same weights."
        )
    entries = config["layers"]
    names = [entry["config"]["name"] for entry in entries]
    readers = [entry["inbound_nodes"] for entry in entries[1:]] + [config["output_layers"]]
    for source, name, inbound in zip(names, [*names[1:], "output"], readers):
        if list(_references(inbound)) != [(source, 0)]:
            kind = next((e["class_name"] for e in entries if e["config"]["name"] == name), "model")
            raise InputError(
                f"The {kind} {name} does not simply read the output of {source}. {SUPPORTED}"
            )
    return entries


def _references(node: Any) -> Iterator[tuple[str, int]]:
    """The (layer, output number) pairs that a node of the configuration mentions."""
    match node:
        case [str(layer), int(), int(output), *rest]:
            yield layer, output
            yield from _references(rest)
        case {"training": True}:
            raise InputError("A layer is called with training=True, so predictions are random.")
        case list() | dict():
            for child in node.values() if isinstance(node, dict) else node:
                yield from _references(child)


@dataclass
class _Reader:
    archive: Archive
    major: int
    layers: list[Layer] = field(default_factory=list)
    weights: dict[str, Floats] = field(default_factory=dict)
    sequence: bool = True
    stateful: set[bool] = field(default_factory=set)

    def add(self, entry: dict[str, Any]) -> None:
        stored_as, name = entry["class_name"], entry["config"]["name"]
        kind, config = _unwrapped(entry)
        if kind in _TRAINING_ONLY or kind == "Flatten" and not self.sequence:
            return
        if kind not in (*_CELLS, "Dense", "Activation", "ReLU"):
            raise InputError(f"The layer {name} is a {kind}, which we do not model. {SUPPORTED}")
        for option, value in config.items():
            trains = option.endswith(("_initializer", "_regularizer", "_constraint"))
            is_set = value is not None if option == "max_value" else value
            if is_set and option not in _UNDERSTOOD and not trains:
                raise InputError(
                    f"The layer {name} has {option}={value!r:.60}, which we do not model."
                )
        activation = "relu" if kind == "ReLU" else self._function(name, config["activation"])
        if kind in ("Activation", "ReLU"):
            self.layers.append(Pointwise(activation))
            return
        tensors = self.archive.take(stored_as, name)
        expected = 1 + (kind != "Dense") + bool(config.get("use_bias", True))
        if len(tensors) != expected:
            raise InputError(
                f"The layer {name} has {len(tensors)} tensors in the file, and needs {expected}. "
                "Save the model again, built and with plain floating-point weights."
            )
        if kind == "Dense":
            weight, *bias = self._keep(name, ("weight", "bias"), [each.T for each in tensors])
            self.layers.append(Dense(name, weight, bias[0] if bias else None, activation))
        else:
            self._add_recurrent(name, _CELLS[kind], config, tensors, activation)

    def _add_recurrent(
        self, name: str, kind: str, config: dict[str, Any], tensors: list[Floats], activation: str
    ) -> None:
        # Before Keras had reset_after, it always reset first.
        reset_after = bool(config.get("reset_after", False))
        biases = list(np.atleast_2d(tensors[2])) if len(tensors) > 2 else []
        if biases and len(biases) != 1 + reset_after:
            raise InputError(f"The bias of {name} has shape {tensors[2].shape}, which is wrong.")
        blocks = [reordered(each, _BLOCKS[kind]) for each in (tensors[0].T, tensors[1].T, *biases)]
        names = self._keep(name, ("weight_ih", "weight_hh", "bias_ih", "bias_hh"), blocks)
        gate = "logistic" if kind == "RNN" else self._function(name, config["recurrent_activation"])
        self.layers.append(Recurrent(name, kind, Tensors(*names), activation, gate, reset_after))
        self.sequence = bool(config.get("return_sequences"))
        self.stateful.add(bool(config.get("stateful")))

    def _keep(self, layer: str, labels: tuple[str, ...], tensors: list[Floats]) -> list[str]:
        named = {f"{layer}.{label}": values for label, values in zip(labels, tensors)}
        if not named.keys().isdisjoint(self.weights):
            raise InputError(f"Two layers are named {layer}. Give each its own name.")
        self.weights |= named
        return list(named)

    def _function(self, layer: str, name: Any) -> str:
        if name == "hard_sigmoid":
            return "hard_sigmoid_keras2" if self.major == 2 else "hard_sigmoid"
        if not isinstance(name, str | None) or (name or "linear") not in _FUNCTIONS:
            shown = name if isinstance(name, str) else f"{name['class_name']} {name['config']}"
            raise InputError(
                f"The layer {layer} has the activation {shown:.60}. We model tanh, sigmoid, relu, "
                "hard_sigmoid and linear."
            )
        return _FUNCTIONS[name or "linear"]


def _unwrapped(entry: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A layer's class and options, seen through TimeDistributed(layer) and RNN(cell)."""
    kind, config = entry["class_name"], entry["config"]
    if not (entry.get("module") or "keras").startswith(("keras", "tf_keras")):
        return f"custom {entry['module']}.{kind}", config
    if kind == "TimeDistributed":
        inner, options = _unwrapped(config["layer"])
        return (f"TimeDistributed {inner}" if inner in _CELLS else inner), options
    if kind == "RNN":
        inner, options = _unwrapped(config["cell"])
        return inner.removesuffix("Cell"), config | options
    return kind, config
