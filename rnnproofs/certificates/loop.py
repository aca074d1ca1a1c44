"""A closed loop as a map of its state, run in floats or enclosed on boxes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rnnproofs.certificates.balls import Balls
from rnnproofs.certificates.float_balls import keep_memory
from rnnproofs.certificates.form_arithmetic import Forms
from rnnproofs.certificates.forms import Form
from rnnproofs.networks import Arrays, Floats, Network, tick


@dataclass(eq=False)
class Loop:
    """A closed network, or an open one that reruns its last `window` outputs at each step.

    A window's state is its values, oldest first. `interrupted` records that a search met Ctrl-C.
    """

    network: Network
    balls: type[Balls]
    window: int | None = None
    interrupted: bool = field(default=False, init=False)

    @property
    def size(self) -> int:
        """How many numbers the state has."""
        return self.window * self.network.inputs if self.window else self.network.state_size

    @cached_property
    def forms(self) -> Forms:
        """The network's arithmetic on affine forms."""
        keep_memory()
        return Forms(self.network, self.balls)

    @property
    def symbols(self) -> int:
        """How many old error symbols a window's forms keep from tick to tick."""
        return max(64, self.network.state_size)

    def batch(self, symbols: int) -> int:
        """How many sets with so many symbols to enclose at once in a few megabytes an array."""
        held = symbols + (self.network.state_size if self.window else 0)
        width = max(self.size, *self.network.sizes.values())
        return int(np.clip(2**19 // (held * width), 1, 256))

    def enclose(self, state: Form, threshold: float = 0.0) -> tuple[Form, Form]:
        """The next state and the output, in the symbols of the given state.

        Within a window, errors get symbols of their own once they pass the threshold.
        """
        leading, limit = len(state.generators), 0 if threshold else self.symbols

        def tidy(hidden: Form) -> Form:
            due = hidden.error.max(initial=0) > threshold
            return hidden.condensed(leading, limit, threshold) if due else hidden

        following, output = self.advance(self.forms, state, tidy)
        return following.collapsed(leading), output.collapsed(leading)

    def advance(
        self, arithmetic: Any, state: Any, tidy: Callable[[Any], Any] = lambda hidden: hidden
    ) -> tuple[Any, Any]:
        """The next state and the output, in an arithmetic that can also make a `constant`.

        In a window, `tidy` sees the network's own state before each tick.
        """
        network, series = self.network, self.network.inputs
        if not self.window:
            return tick(network, arithmetic, state)
        hidden = arithmetic.constant(network.initial_state)
        for first in range(0, self.size, series):
            row = arithmetic.gather([state], range(first, first + series))
            hidden, output = tick(network, arithmetic, tidy(hidden), row)
        return arithmetic.gather([state, output], range(series, series + self.size)), output

    def step(self, states: Floats) -> tuple[Floats, Floats]:
        """The next states and the outputs of a batch of states, in floats. Nothing is proved."""
        network, floats = self.network, Arrays(self.network.weights)
        if not self.window:
            following, outputs = tick(network, floats, states)
            return _rows(following, len(states)), _rows(outputs, len(states))
        hidden = network.initial_state
        for rows in np.split(states, self.window, axis=1):
            hidden, outputs = tick(network, floats, hidden, rows)
        outputs = _rows(outputs, len(states))
        return np.hstack([states[:, network.inputs :], outputs]), outputs

    def run(self, start: Floats, steps: int) -> tuple[Floats, Floats]:
        """The states from the start on, and each step's output, in floats. Nothing is proved."""
        network, floats = self.network, Arrays(self.network.weights)
        if not self.window:
            states, outputs = np.tile(start, (steps + 1, 1)), np.empty((steps, network.outputs))
            for k in range(steps):
                states[k + 1], outputs[k] = tick(network, floats, states[k])
            return states, outputs
        # All windows that hold a value read it together, so a step costs one tick of a batch.
        length, initial = self.window, network.initial_state
        values = np.vstack([start.reshape(length, -1), np.empty((steps, network.inputs))])
        hidden = np.tile(initial, (length, 1))
        for k in range(length + steps - 1):
            hidden[k % length] = initial
            following, outputs = tick(network, floats, hidden, values[k])
            hidden = _rows(following, length)
            if k + 1 >= length:
                values[k + 1] = _rows(outputs, length)[(k + 1) % length]
        windows = np.lib.stride_tricks.sliding_window_view(values.ravel(), self.size)
        return windows[:: network.inputs], values[length:]


def _rows(values: Floats, count: int) -> Floats:
    """One row for each member of a batch, also where the values depend on none of them."""
    return np.broadcast_to(values, (count, values.shape[-1])).copy()
