"""Recurrent and dense layers, with PyTorch's tensor layout and gate order.

Each adds its operations to a sketch, reads the group `source`, and returns its output group.
"""

from dataclasses import dataclass, field
from typing import Self

from rnnproofs.networks.sketch import Sketch


@dataclass(frozen=True)
class Tensors:
    """The names of a recurrent layer's tensors. None stands for one that the layer lacks."""

    weight_ih: str
    weight_hh: str
    bias_ih: str | None = None
    bias_hh: str | None = None
    weight_hr: str | None = None
    peepholes: tuple[str, str, str] | None = field(default=None, kw_only=True)

    @classmethod
    def of_layer(cls, index: int, module: str = "rnn") -> Self:
        """The names in a PyTorch RNN, GRU or LSTM module that has biases."""
        kinds = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        return cls(*(f"{module}.{kind}_l{index}" for kind in kinds))

    @property
    def biases(self) -> tuple[str, ...]:
        return _present(self.bias_ih, self.bias_hh)


def rnn_cell(
    sketch: Sketch, name: str, source: str, size: int, tensors: Tensors, activation: str = "tanh"
) -> str:
    """h = activation(W x + U h + b)."""
    terms = {tensors.weight_ih: source, tensors.weight_hh: sketch.previous(f"{name}.h", size)}
    return sketch.layer(f"{name}.h", size, activation, terms, *tensors.biases)


def gru_cell(
    sketch: Sketch,
    name: str,
    source: str,
    size: int,
    tensors: Tensors,
    activation: str = "tanh",
    gate: str = "logistic",
    reset_after: bool = True,
) -> str:
    """h = n + z (h - n), with rows in the order r, z, n.

    The reset gate r scales U h + b if `reset_after` is set, as in PyTorch, and otherwise h.
    """
    h = sketch.previous(f"{name}.h", size)

    def blocks(label: str, weight: str, group: str, bias: str | None) -> list[str]:
        whole = sketch.affine(f"{name}.{label}", 3 * size, {weight: group}, *_present(bias))
        return _split(sketch, whole, "rzn")

    def activated(label: str, function: str, *parts: str) -> str:
        net_input = sketch.sum(f"{name}.{label}.net", *parts)
        return sketch.activation(f"{name}.{label}", net_input, function)

    x_r, x_z, x_n = blocks("x", tensors.weight_ih, source, tensors.bias_ih)
    h_r, h_z, h_n = blocks("u", tensors.weight_hh, h, tensors.bias_hh)
    r, z = activated("r", gate, x_r, h_r), activated("z", gate, x_z, h_z)
    gated = sketch.product(f"{name}.gated", r, h_n if reset_after else h)
    if not reset_after:
        _, _, gated = blocks("gated.u", tensors.weight_hh, gated, tensors.bias_hh)
    n = activated("n", activation, x_n, gated)
    kept = sketch.product(f"{name}.kept", z, sketch.difference(f"{name}.change", h, n))
    return sketch.sum(f"{name}.h", n, kept)


def lstm_cell(
    sketch: Sketch,
    name: str,
    source: str,
    size: int,
    tensors: Tensors,
    activation: str = "tanh",
    gate: str = "logistic",
    projection: int | None = None,
) -> str:
    """c = f c + i g and h = o activation(c), with rows in the order i, f, g, o.

    With `weight_hr`, h is then projected to `projection` units. The matrices in `peepholes` let the
    gates i and f see the old c, and o the new one.
    """
    h_size = projection or size
    h, c = sketch.previous(f"{name}.h", h_size), sketch.previous(f"{name}.c", size)
    terms = {tensors.weight_ih: source, tensors.weight_hh: h}
    whole = sketch.affine(f"{name}.net", 4 * size, terms, *tensors.biases)
    net_inputs = dict(zip("ifgo", _split(sketch, whole, "ifgo")))
    peepholes = dict(zip("ifo", tensors.peepholes or ()))

    def activated(label: str, cell: str) -> str:
        net_input = net_inputs[label]
        if label in peepholes:
            seen = sketch.affine(f"{name}.{label}.seen", size, {peepholes[label]: cell})
            net_input = sketch.sum(f"{name}.{label}.net", net_input, seen)
        return sketch.activation(f"{name}.{label}", net_input, activation if label == "g" else gate)

    i, f, g = (activated(label, c) for label in "ifg")
    kept, written = sketch.product(f"{name}.kept", f, c), sketch.product(f"{name}.written", i, g)
    cell = sketch.sum(f"{name}.c", kept, written)
    o, squashed = activated("o", cell), sketch.activation(f"{name}.squashed", cell, activation)
    if tensors.weight_hr is None:
        return sketch.product(f"{name}.h", o, squashed)
    full = sketch.product(f"{name}.full", o, squashed)
    return sketch.affine(f"{name}.h", h_size, {tensors.weight_hr: full})


def dense(
    sketch: Sketch,
    name: str,
    source: str,
    size: int,
    activation: str = "identity",
    bias: bool = True,
) -> str:
    """activation(W x + b), with tensors NAME.weight and NAME.bias."""
    biases = [f"{name}.bias"] if bias else []
    return sketch.layer(name, size, activation, {f"{name}.weight": source}, *biases)


def _present(*names: str | None) -> tuple[str, ...]:
    return tuple(name for name in names if name is not None)


def _split(sketch: Sketch, whole: str, labels: str) -> list[str]:
    size = sketch.sizes[whole] // len(labels)
    return [
        sketch.copy(f"{whole}.{label}", [whole], range(k * size, k * size + size))
        for k, label in enumerate(labels)
    ]
