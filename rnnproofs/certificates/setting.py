"""What a certificate is about: a network, its loop, its units, and where the forecast starts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rnnproofs import networks
from rnnproofs.networks import Floats, Network, Scaling, decode_network, encode_network
from rnnproofs.support import InputError

LOOPS = ("carry", "window", "hold")
MAX_UNITS = 2_000_000
MAX_STATE = 4096


@dataclass(frozen=True, eq=False)
class Setting:
    """A network run in one of LOOPS, with its `window` length or its held `input`.

    `start` is a state of the closed network. It and `input` are in the model's units, and
    `tolerance`, one for each output, is in the data's.
    """

    network: Network
    loop: str
    window: int | None
    input: Floats | None
    scaling: Scaling
    start: Floats
    tolerance: Floats

    @cached_property
    def closed(self) -> Network:
        """The loop as a network with no inputs, and with its output in the data's units."""
        return self.scaling.applied(close(self.network, self.loop, self.window, self.input))

    def encode(self) -> dict[str, Any]:
        """The setting as JSON data, exactly."""
        held = None if self.input is None else self.input.tolist()
        return {
            "loop": {"kind": self.loop, "window": self.window, "input": held},
            "scaling": {name: values.tolist() for name, values in vars(self.scaling).items()},
            "start": self.start.tolist(),
            "tolerance": self.tolerance.tolist(),
            "network": encode_network(self.network),
        }

    @classmethod
    def decode(cls, data: Any) -> Self:
        """The inverse of `encode`. Damaged data raise KeyError, TypeError or ValueError."""
        network, loop = decode_network(data["network"]), data["loop"]
        kind, window = loop["kind"], loop["window"]
        held = None if loop["input"] is None else _vector(loop, "input", network.inputs)
        windowed = type(window) is int if kind == "window" else window is None
        if not windowed or (kind == "hold") == (held is None):
            raise ValueError("a window loop alone has a length, and a hold loop alone an input")
        offset, factor = (
            _vector(data["scaling"], key, network.outputs) for key in ("offset", "factor")
        )
        start = _vector(data, "start", close(network, kind, window, held).state_size)
        tolerance = _vector(data, "tolerance", network.outputs)
        if not factor.all() or tolerance.min() <= 0:
            raise ValueError(
                "the scaling's factor must not be zero, and the tolerance must be positive"
            )
        return cls(network, kind, window, held, Scaling(offset, factor), start, tolerance)


def close(network: Network, loop: str, window: int | None, input: Floats | None) -> Network:
    """The network in the named loop, in the model's units."""
    state = network.inputs * window if window else network.state_size
    units = sum(network.sizes.values()) * (window or 1)
    for what, size, limit in (("remembers", state, MAX_STATE), ("computes", units, MAX_UNITS)):
        if size > limit:
            raise InputError(
                f"One step of this loop {what} {size:,} values, and the limit is {limit:,}. "
                "Analyse a smaller network or a shorter window."
            )
    if not state and loop == "hold":
        raise InputError(
            "The network has no state, so holding its input leaves nothing to analyse."
        )
    if loop == "carry":
        return networks.carry(network)
    if loop == "window" and window is not None:
        return networks.window(network, window)
    if loop == "hold" and input is not None:
        return networks.hold(network, input)
    raise InputError(f"Unknown loop {loop!r:.40}. Give --loop carry, window or hold.")


def _vector(data: Any, key: str, size: int) -> Floats:
    values = np.array(data[key], dtype=float)
    if values.shape != (size,) or not np.isfinite(values).all():
        raise ValueError(f"{key} must be {size} finite number(s)")
    return values
