"""The learning rules, in one form: set up once, then run from each start.

A run changes its vector of weights in place, and yields their loss at first and after each pass.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import cos, pi
from typing import Any

from rnnproofs.networks import Floats, Network
from rnnproofs.training import backpropagation
from rnnproofs.training.descent import descend, start_descent
from rnnproofs.training.examples import Stream
from rnnproofs.training.kalman import kalman, start_filter
from rnnproofs.training.marquardt import marquardt, start_marquardt
from rnnproofs.training.sensitivities import real_time, start_tangents
from rnnproofs.training.sweeps import Machine, evaluate

Run = Callable[[Floats], Iterator[float]]
TICKS = 10


def lm(
    network: Network, stream: Stream, passes: int, *, decay: float = 0.0, tolerance: float = 1e-8
) -> Run:
    """Levenberg-Marquardt, until a step gains less than `tolerance` of the objective."""
    memory = start_marquardt(network, stream, decay)

    def run(weights: Floats) -> Iterator[float]:
        loss, damping = evaluate(memory.tangents.machine, stream, weights, False), 0.0
        yield loss
        slow = 0
        for _ in range(passes):
            loss, damping, gain = marquardt(memory, stream, weights, loss, damping)
            if gain == 0:
                return
            yield loss
            # One small gain may only mean that the damping was too heavy.
            slow = slow + 1 if gain < tolerance else 0
            if slow == 2:
                return

    return run


def bptt(
    network: Network,
    stream: Stream,
    passes: int,
    *,
    rate: float | None = None,
    optimizer: str = "adam",
    decay: float = 0.0,
) -> Run:
    """Epochwise backpropagation through time, with one step per pass."""
    memory = backpropagation.start_epochwise(network, stream)

    def run(weights: Floats) -> Iterator[float]:
        descent = start_descent(len(weights), optimizer == "adam", decay)
        for step in _rates(rate, optimizer, passes, len(stream.inputs)):
            yield backpropagation.epochwise(memory, stream, weights, descent.gradient)
            descend(descent, weights, step)
        yield evaluate(memory.machine, stream, weights, False)

    return run


def truncated(
    network: Network,
    stream: Stream,
    passes: int,
    *,
    ticks: int = TICKS,
    online: bool = True,
    rate: float | None = None,
    optimizer: str = "adam",
    decay: float = 0.0,
) -> Run:
    """Each tick's error goes back through `ticks` ticks, its own included."""
    memory = backpropagation.start_truncated(network, stream, ticks)
    sweep = partial(backpropagation.truncated, memory)
    return partial(_by_ticks, sweep, memory.machine, stream, passes, online, rate, optimizer, decay)


def rtrl(
    network: Network,
    stream: Stream,
    passes: int,
    *,
    online: bool = True,
    rate: float | None = None,
    optimizer: str = "adam",
    decay: float = 0.0,
) -> Run:
    """Real-time recurrent learning."""
    memory = start_tangents(network, 1)
    sweep = partial(real_time, memory)
    return partial(_by_ticks, sweep, memory.machine, stream, passes, online, rate, optimizer, decay)


def dekf(
    network: Network,
    stream: Stream,
    passes: int,
    *,
    covariance: float = 1.0,
    drift: float = 1e-5,
    decoupled: bool = True,
) -> Run:
    """The extended Kalman filter, with a group per neuron or, if not `decoupled`, just one."""

    def run(weights: Floats) -> Iterator[float]:
        memory = start_filter(network, covariance, drift, decoupled)
        yield evaluate(memory.tangents.machine, stream, weights, False)
        for _ in range(passes):
            kalman(memory, stream, weights)
            yield evaluate(memory.tangents.machine, stream, weights, False)

    return run


BY_NAME: dict[str, Callable[..., Run]] = {
    rule.__name__: rule for rule in (lm, bptt, truncated, rtrl, dekf)
}


def _by_ticks(
    sweep: Callable[..., Any],
    machine: Machine,
    stream: Stream,
    passes: int,
    online: bool,
    rate: float | None,
    optimizer: str,
    decay: float,
    weights: Floats,
) -> Iterator[float]:
    """A run of a rule that finds a gradient at each tick, and steps then or after the pass."""
    steps = stream.scored if online else 1
    descent = start_descent(len(weights), optimizer == "adam", decay / steps)
    yield evaluate(machine, stream, weights, False)
    for step in _rates(rate, optimizer, passes, 1 if online else len(stream.inputs)):
        sweep(stream, weights, descent, step if online else 0.0)
        if not online:
            descend(descent, weights, step)
        yield evaluate(machine, stream, weights, False)


def _rates(rate: float | None, optimizer: str, passes: int, ticks: int) -> Iterator[float]:
    """Each pass's rate: the one given, or a default for steps of `ticks` ticks that fades away."""
    start = (0.01 if ticks == 1 else 0.05) if optimizer == "adam" else 0.05 / ticks
    for done in range(passes):
        yield start * (1 + cos(pi * done / passes)) / 2 if rate is None else float(rate)


def default_passes(rule: str, network: Network, stream: Stream, online: bool) -> int:
    """Enough passes to learn a short series well, and fewer where each pass does more."""
    ticks = len(stream.inputs)
    if rule == "lm":
        count = sum(network.weights[name].size for name in network.trainable)
        work = ticks * count * (count * network.outputs + 4 * network.state_size**2 + 100)
        return min(max(2 * 10**10 // work, 30), 200)
    if rule == "bptt" or not online:
        return min(max(10**7 // ticks, 200), 1000)
    return min(max(50_000 // stream.scored, 3), 1000)
