"""A builder per architecture. Weights start at zero: train them, or use `with_weights`."""

from collections.abc import Callable, Sequence

from rnnproofs.networks.cells import Tensors, dense, gru_cell, lstm_cell, rnn_cell
from rnnproofs.networks.network import INPUT, Network
from rnnproofs.networks.sketch import Sketch
from rnnproofs.networks.wiring import Wiring, initial_output
from rnnproofs.support import InputError

Sizes = int | Sequence[int]


def scalar(w1: float = 0, w2: float = 0, w3: float = 0, b_y: float = 0, b_h: float = 0) -> Network:
    """The paper's network: h = tanh(w2 x + w3 h + b_h) and y = w1 h + b_y."""
    sketch = Sketch(1)
    h = sketch.layer("h", 1, "tanh", {"w2": INPUT, "w3": sketch.previous("h", 1)}, "b_h")
    network = sketch.build(sketch.affine("y", 1, {"w1": h}, "b_y"))
    return network.with_weights({"w1": w1, "w2": w2, "w3": w3, "b_y": b_y, "b_h": b_h})


def state_space(inputs: int, hidden: int, outputs: int, activation: str = "tanh") -> Network:
    """The textbook model x(n+1) = activation(W_a x + W_b u + b). Each tick outputs C x(n+1)."""
    sketch = Sketch(inputs)
    terms = {"W_a": sketch.previous("x", hidden), "W_b": INPUT}
    state = sketch.layer("x", hidden, activation, terms, "b")
    return sketch.build(sketch.affine("y", outputs, {"C": state}))


def elman(
    inputs: int,
    hidden: Sizes,
    outputs: int,
    activation: str = "tanh",
    output_activation: str = "identity",
    head: Sequence[int] = (),
) -> Network:
    """Hidden layers that each see their own last value: PyTorch's RNN with a dense head.

    `hidden` is one size or a size per layer; `head` gives the sizes of extra dense tanh layers.
    """

    def cell(sketch: Sketch, name: str, source: str, size: int, tensors: Tensors) -> str:
        return rnn_cell(sketch, name, source, size, tensors, activation)

    return _stack(cell, inputs, hidden, head, outputs, output_activation)


def gru(
    inputs: int,
    hidden: Sizes,
    outputs: int,
    output_activation: str = "identity",
    head: Sequence[int] = (),
) -> Network:
    """Stacked gated recurrent units as in PyTorch, with a dense head. Sizes are as in `elman`."""
    return _stack(gru_cell, inputs, hidden, head, outputs, output_activation)


def lstm(
    inputs: int,
    hidden: Sizes,
    outputs: int,
    output_activation: str = "identity",
    head: Sequence[int] = (),
) -> Network:
    """Stacked LSTM layers as in PyTorch, with a dense head. Sizes are as in `elman`."""
    return _stack(lstm_cell, inputs, hidden, head, outputs, output_activation)


def jordan(
    inputs: int,
    hidden: int,
    outputs: int,
    activation: str = "tanh",
    output_activation: str = "identity",
) -> Network:
    """A hidden layer that sees the last output."""
    wiring = Wiring(inputs)
    wiring.context("context", "output")
    wiring.group("hidden", hidden, activation)
    wiring.group("output", outputs, output_activation)
    wiring.connect([INPUT, "context"], "hidden", "output")
    return wiring.build("output")


def context_chain(
    inputs: int, hidden: int, outputs: int, depth: int = 3, activation: str = "tanh"
) -> Network:
    """A hidden layer that sees its last `depth` values, through chained context groups."""
    wiring = Wiring(inputs)
    chain = ["hidden", *(f"context{lag}" for lag in range(1, depth + 1))]
    for lag in range(depth, 0, -1):
        wiring.context(chain[lag], chain[lag - 1])
    wiring.group("hidden", hidden, activation)
    wiring.group("output", outputs, "identity")
    wiring.connect([INPUT, *chain[1:]], "hidden", "output")
    return wiring.build("output")


def narx(
    inputs: int,
    hidden: int,
    outputs: int,
    input_lags: int = 4,
    output_lags: int = 4,
    closed: bool = True,
    activation: str = "tanh",
) -> Network:
    """y(n+1) = F(y(n), y(n-1), ..., u(n), u(n-1), ...), with F a perceptron of one hidden layer.

    In closed loop the past y are the network's own. In open loop they are measured: each input
    row is u(n) followed by y(n). Both forms have the same tensors, so weights carry over.
    """
    if min(input_lags, output_lags) < 1:
        raise InputError("A NARX network needs at least one lag of its input and of its output.")
    sketch = Sketch(inputs if closed else inputs + outputs)
    if closed:
        u, y = INPUT, sketch.previous("output", outputs)
    else:
        y = sketch.copy("measured", [INPUT], range(inputs, inputs + outputs))
        u = sketch.copy("exogenous", [INPUT], range(inputs))
    terms = {"W_y": _tapped(sketch, "y", y, output_lags)}
    if inputs:
        terms["W_u"] = _tapped(sketch, "u", u, input_lags)
    layer = sketch.layer("hidden", hidden, activation, terms, "b")
    return sketch.build(dense(sketch, "output", layer, outputs))


def rmlp(
    inputs: int,
    hidden: Sizes,
    outputs: int,
    activation: str = "tanh",
    output_activation: str = "identity",
) -> Network:
    """The recurrent multilayer perceptron: feedback around every layer, the output included."""
    sketch, source = Sketch(inputs), INPUT
    for index, size in enumerate(_as_list(hidden)):
        source = rnn_cell(
            sketch, f"layer{index}", source, size, Tensors.of_layer(index), activation
        )
    tensors = Tensors("output.weight_ih", "output.weight_hh", "output.bias")
    return sketch.build(rnn_cell(sketch, "output", source, outputs, tensors, output_activation))


def second_order(
    inputs: int,
    hidden: int,
    outputs: int,
    activation: str = "logistic",
    output_activation: str = "identity",
    first_order: bool = False,
    start: Sequence[float] | None = None,
) -> Network:
    """x_k = activation(b_k + sum of w_kij x_i u_j), with w_kij at W[k, i * inputs + j].

    `first_order` adds terms in x and u alone, which real-valued inputs need: without them an
    input of zero erases the state. `start` gives each unit an initial output of its own.
    """
    sketch = Sketch(inputs)
    if start is None:
        state = sketch.previous("x", hidden, initial_output(activation))
    else:
        units = [sketch.previous(f"x{k}", 1, float(value)) for k, value in enumerate(start)]
        state = sketch.copy("x.previous", units)
    pairs = range(hidden * inputs)
    left = sketch.copy("x.repeated", [state], (pair // inputs for pair in pairs))
    right = sketch.copy("u.repeated", [INPUT], (pair % inputs for pair in pairs))
    terms = {"W": sketch.product("pairs", left, right)}
    if first_order:
        terms |= {"W_x": state, "W_u": INPUT}
    layer = sketch.layer("x", hidden, activation, terms, "b")
    if start is not None:
        layer = sketch.copy("units", [sketch.copy(f"x{k}", [layer], [k]) for k in range(hidden)])
    return sketch.build(dense(sketch, "output", layer, outputs, output_activation))


def rtrn(
    inputs: int, units: int, outputs: int | None = None, activation: str = "logistic"
) -> Network:
    """The fully connected real-time network: y = activation(W [x; y]), with no bias.

    Its first `outputs` units, by default as many as there are inputs, are the output.
    """
    visible = inputs if outputs is None else outputs
    if visible > units:
        raise InputError(f"{visible} outputs need at least {visible} units, not {units}.")
    sketch = Sketch(inputs)
    joined = sketch.copy("u", [INPUT, sketch.previous("y", units, initial_output(activation))])
    layer = sketch.layer("y", units, activation, {"W": joined})
    return sketch.build(sketch.copy("output", [layer], range(visible)))


def _stack(
    cell: Callable[[Sketch, str, str, int, Tensors], str],
    inputs: int,
    hidden: Sizes,
    head: Sequence[int],
    outputs: int,
    output_activation: str,
) -> Network:
    sketch, source = Sketch(inputs), INPUT
    for index, size in enumerate(_as_list(hidden)):
        source = cell(sketch, f"layer{index}", source, size, Tensors.of_layer(index))
    for index, size in enumerate(head):
        source = dense(sketch, f"head{index}", source, size, "tanh")
    return sketch.build(dense(sketch, "fc", source, outputs, output_activation))


def _tapped(sketch: Sketch, name: str, newest: str, lags: int) -> str:
    """A group and its earlier values, newest first."""
    if lags == 1:
        return newest
    older = sketch.sizes[newest] * (lags - 1)
    taps = sketch.copy(f"{name}.taps", [newest, sketch.previous(f"{name}.line", older)])
    sketch.copy(f"{name}.line", [taps], range(older))
    return taps


def _as_list(sizes: Sizes) -> list[int]:
    return list(sizes) if isinstance(sizes, Sequence) else [sizes]
