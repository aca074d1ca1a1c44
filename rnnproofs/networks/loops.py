"""Ways to run a network without data. Each turns its operation list into a closed one.

A closed network's output at its k-th tick is step k of the forecast.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from rnnproofs.networks.network import INPUT, Delay, Network, check_closed
from rnnproofs.networks.sketch import Sketch, needed
from rnnproofs.support import InputError

MAX_WINDOW = 2000


def carry(network: Network) -> Network:
    """Feed each output back as the next input, and carry the state.

    The state is the network's own. Where it does not determine the last output, that is appended.
    """
    _check_closable(network)
    return _with_last_output(network, feed_back=True)


def lagged(network: Network) -> Network:
    """The network in the textbook's form, y(n) = g(x(n)): each tick outputs the last one's output.

    Its state is that of `carry(network)`.
    """
    return _with_last_output(network, feed_back=False)


def carried_state(network: Network, state: ArrayLike, last_output: ArrayLike) -> np.ndarray:
    """The state of `carry(network)` after the network has ended in this state with this output."""
    parts = [state] if _state_determines_output(network) else [state, last_output]
    return np.concatenate([np.asarray(part, dtype=float) for part in parts])


def hold(network: Network, input: ArrayLike) -> Network:
    """Hold the input constant."""
    values = np.atleast_1d(np.asarray(input, dtype=float))
    if values.shape != (network.inputs,):
        raise InputError(
            f"The network has {network.inputs} input(s), but {values.size} value(s) were given "
            "to hold. Give one for each input."
        )
    if not np.isfinite(values).all():
        raise InputError("The held input must be finite.")
    sketch = Sketch(0)
    names = sketch.inline(network, "", {INPUT: sketch.constant("input@held", values)})
    return sketch.build(names[network.output])


def window(network: Network, length: int) -> Network:
    """Rerun the last `length` values from the initial state at each step.

    The state is the window, oldest value first.
    """
    _check_closable(network, length)
    size, sketch = network.inputs, Sketch(0)
    values = sketch.previous("window", length * size)
    rows = [
        sketch.copy(f"row@{k}", [values], range(k * size, k * size + size)) for k in range(length)
    ]
    prediction = _unroll(sketch, network, rows)
    sketch.copy("window", [values, prediction], range(size, size + length * size))
    return sketch.build(prediction)


def window_diagonal(network: Network, length: int) -> Network:
    """The map x -> F(x, ..., x), which has the window loop's fixed points but not its dynamics."""
    _check_closable(network, length)
    sketch = Sketch(0)
    value = sketch.previous("value", network.inputs)
    return sketch.build(sketch.sum("value", _unroll(sketch, network, [value] * length)))


def compose(closed: Network, times: int) -> Network:
    """One tick for several of a closed network. Its output is theirs, laid end to end."""
    check_closed(closed)
    sketch = Sketch(0)
    state = {
        delay.target: sketch.add(replace(delay, source=f"{delay.target}@next"), delay.size)
        for delay in closed.delays
    }
    outputs = []
    for k in range(times):
        names = sketch.inline(closed, f"#{k}", state)
        state = {delay.target: names[delay.source] for delay in closed.delays}
        outputs.append(names[closed.output])
    for target, source in state.items():
        sketch.sum(f"{target}@next", source)
    return sketch.build(sketch.copy(f"outputs#{times}", outputs))


def _with_last_output(network: Network, feed_back: bool) -> Network:
    sketch = Sketch(0 if feed_back else network.inputs)
    state = {delay.target: sketch.add(delay, delay.size) for delay in network.delays}
    if _state_determines_output(network):
        # Only the operations from the remembered groups to the output survive `build`.
        remembered = {delay.source: delay.target for delay in network.delays}
        last = sketch.inline(network, "@last", state | remembered)[network.output]
    else:
        last = sketch.add(Delay("output@last", network.output, network.outputs), network.outputs)
    sketch.inline(network, "", state | {INPUT: last if feed_back else INPUT})
    return sketch.build(last)


def _unroll(sketch: Sketch, network: Network, rows: list[str]) -> str:
    """Run the network over these groups from its initial state. Return the last output."""
    state = {
        delay.target: sketch.constant(f"{delay.target}@start", np.full(delay.size, delay.initial))
        for delay in network.delays
    }
    for k, row in enumerate(rows):
        names = sketch.inline(network, f"@{k}", state | {INPUT: row})
        state = {delay.target: names[delay.source] for delay in network.delays}
    return names[network.output]


def _state_determines_output(network: Network) -> bool:
    remembered = {delay.source for delay in network.delays}
    used = needed(network.operations, [network.output], remembered) - remembered
    return used.isdisjoint([INPUT, *(delay.target for delay in network.delays)])


def _check_closable(network: Network, length: int = 1) -> None:
    if network.outputs != network.inputs:
        raise InputError(
            f"The loop cannot be closed: the network has {network.outputs} output(s) and "
            f"{network.inputs} input(s), so a prediction cannot be the next input. "
            "Hold the input instead (--loop hold --input ...)."
        )
    if not 1 <= length <= MAX_WINDOW:
        raise InputError(f"The window must be between 1 and {MAX_WINDOW} steps, not {length}.")
