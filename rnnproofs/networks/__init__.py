"""What a network is, a builder per architecture, and the ways to close its loop."""

from rnnproofs.networks.architectures import (
    context_chain,
    elman,
    gru,
    jordan,
    lstm,
    narx,
    rmlp,
    rtrn,
    scalar,
    second_order,
    state_space,
)
from rnnproofs.networks.encoding import decode_network, encode_network
from rnnproofs.networks.evaluate import Arithmetic, Arrays, forecast, groups, simulate, tick
from rnnproofs.networks.loops import carried_state, carry, compose, hold, window, window_diagonal
from rnnproofs.networks.model import Model, Scaling
from rnnproofs.networks.network import (
    FUNCTIONS,
    INPUT,
    RAMPS,
    Activation,
    Affine,
    Copy,
    Delay,
    Floats,
    Network,
    Operation,
    Product,
)
from rnnproofs.networks.sketch import Sketch
from rnnproofs.networks.wiring import Wiring

__all__ = [
    "Activation",
    "Affine",
    "Arithmetic",
    "Arrays",
    "Copy",
    "Delay",
    "FUNCTIONS",
    "Floats",
    "INPUT",
    "Model",
    "Network",
    "Operation",
    "Product",
    "RAMPS",
    "Scaling",
    "Sketch",
    "Wiring",
    "carried_state",
    "carry",
    "compose",
    "context_chain",
    "decode_network",
    "elman",
    "encode_network",
    "forecast",
    "groups",
    "gru",
    "hold",
    "jordan",
    "lstm",
    "narx",
    "rmlp",
    "rtrn",
    "scalar",
    "second_order",
    "simulate",
    "state_space",
    "tick",
    "window",
    "window_diagonal",
]
