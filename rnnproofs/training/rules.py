"""The learning rules, in one form: set up once, then run from each start.

A run changes its vector of weights in place, and yields their loss at first and after each pass.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import cos, pi
from typing import Any

from rnnproofs.networks import Floats, Network
from rnnproofs.training import backpropagation
from rnnproofs.training.compiler import direct
from rnnproofs.training.descent import Descent, descend, start_descent
from rnnproofs.training.examples import Stream
from rnnproofs.training.kalman import kalman, start_filter
from rnnproofs.training.marquardt import marquardt, start_marquardt
from rnnproofs.training.sensitivities import real_time, start_tangents
from rnnproofs.training.sweeps import Machine, census, evaluate

Run = Callable[[Floats], Iterator[float]]


@dataclass(frozen=True)
class Lesson:
    """What every rule is given."""

    network: Network
    stream: Stream
    passes: int


@dataclass(frozen=True)
class Steps:
    """The options of the rules that descend a gradient. With no rate, the rule finds its own."""

    rate: float | None = None
    optimizer: str = "adam"
    decay: float = 0.0


def lm(lesson: Lesson, decay: float = 0.0, tolerance: float = 1e-8) -> Run:
    """Levenberg-Marquardt, until steps gain less than `tolerance` of the objective."""
    stream = lesson.stream
    memory = start_marquardt(lesson.network, stream, decay)

    def run(weights: Floats) -> Iterator[float]:
        loss, damping = evaluate(memory.tangents.machine, stream, weights, False), 0.0
        yield loss
        step, slow = direct(marquardt, memory, stream, weights, loss, damping), 0
        for _ in range(lesson.passes):
            loss, damping, gain = step(memory, stream, weights, loss, damping)
            if gain == 0:
                return
            yield loss
            # One small gain may only mean that the damping was too heavy.
            slow = slow + 1 if gain < tolerance else 0
            if slow == 2:
                return

    return run


def bptt(lesson: Lesson, **steps: Any) -> Run:
    """Epochwise backpropagation through time."""
    memory = backpropagation.start_epochwise(lesson.network, lesson.stream)

    def sweep(weights: Floats, descent: Descent) -> float:
        return backpropagation.epochwise(memory, lesson.stream, weights, descent.gradient)

    return partial(_by_passes, lesson, Steps(**steps), sweep)


def truncated(lesson: Lesson, ticks: int = 20, online: bool = True, **steps: Any) -> Run:
    """Each tick's error goes back through `ticks` ticks, its own included."""
    memory = backpropagation.start_truncated(lesson.network, lesson.stream, ticks)
    sweep = partial(backpropagation.truncated, memory, lesson.stream)
    return _from_ticks(lesson, Steps(**steps), online, memory.machine, sweep)


def rtrl(lesson: Lesson, online: bool = True, **steps: Any) -> Run:
    """Real-time recurrent learning."""
    memory = start_tangents(lesson.network, lesson.stream)
    sweep = partial(real_time, memory, lesson.stream)
    return _from_ticks(lesson, Steps(**steps), online, memory.machine, sweep)


def dekf(
    lesson: Lesson, covariance: float = 30.0, drift: float | None = None, decoupled: bool = True
) -> Run:
    """The extended Kalman filter, with a group per neuron or, if not `decoupled`, just one.

    With no drift given it falls from 1e-2 to 1e-5: much of it learns quickly, and little, finely.
    """
    stream = lesson.stream

    def run(weights: Floats) -> Iterator[float]:
        memory = start_filter(lesson.network, stream, covariance, decoupled)
        yield evaluate(memory.tangents.machine, stream, weights, False)
        for done in range(lesson.passes):
            annealed = 1e-2 * 1e-3 ** ((done + 1) / lesson.passes)
            kalman(memory, stream, weights, annealed if drift is None else float(drift))
            yield evaluate(memory.tangents.machine, stream, weights, False)

    return run


BY_NAME: dict[str, Callable[..., Run]] = {
    rule.__name__: rule for rule in (lm, bptt, truncated, rtrl, dekf)
}


def default_passes(rule: str, network: Network, stream: Stream, online: bool) -> int:
    """Enough passes to learn a short series well, and fewer where each pass does more."""
    ticks = len(stream.inputs)
    if rule == "lm":
        count = sum(network.weights[name].size for name in network.trainable)
        work = ticks * count * (count * network.outputs + 4 * network.state_size**2 + 100)
        return min(max(4 * 10**10 // work, 30), 200)
    if rule == "bptt" or not online:
        return min(max(10**7 // ticks, 200), 1000)
    return min(max((50_000 if rule == "dekf" else 100_000) // ticks, 5), 1000)


def penalised(decay: float, weights: Floats, loss: float) -> float:
    """The objective: the loss plus decay * |w|^2."""
    return loss + decay * float(weights @ weights) if decay else loss


def _from_ticks(
    lesson: Lesson,
    steps: Steps,
    online: bool,
    machine: Machine,
    sweep: Callable[[Floats, Descent, float], object],
) -> Run:
    """A rule that finds a gradient at each tick, and steps there and then or after the pass."""

    def loss(weights: Floats) -> float:
        return evaluate(machine, lesson.stream, weights, False)

    def frozen(weights: Floats, descent: Descent) -> float:
        sweep(weights, descent, 0.0)
        return loss(weights)

    if online:
        return partial(_online, lesson, steps, sweep, loss)
    return partial(_by_passes, lesson, steps, frozen)


def _by_passes(
    lesson: Lesson, steps: Steps, sweep: Callable[[Floats, Descent], float], weights: Floats
) -> Iterator[float]:
    adam = steps.optimizer == "adam"
    descent = start_descent(len(weights), adam, steps.decay)
    default = 0.05 if adam else 0.05 / census(lesson.stream.targets)[0]
    yield sweep(weights, descent)
    for done in range(lesson.passes):
        descend(descent, weights, float(steps.rate or default * _fade(done, lesson.passes)))
        yield sweep(weights, descent)


def _online(
    lesson: Lesson,
    steps: Steps,
    sweep: Callable[[Floats, Descent, float], object],
    loss: Callable[[Floats], float],
    weights: Floats,
) -> Iterator[float]:
    """Without a given rate, a pass that helps raises the rate, and one that harms is undone.

    No fixed rate suits all data: on a slow series, quick weights chase the signal, not its law.
    """
    adam = steps.optimizer == "adam"
    descent = start_descent(len(weights), adam, steps.decay / census(lesson.stream.targets)[0])
    rate, reached = 0.002 if adam else 0.01, loss(weights)
    best, least = weights.copy(), penalised(steps.decay, weights, reached)
    yield reached
    for done in range(lesson.passes):
        sweep(weights, descent, float(steps.rate or rate * _fade(done, lesson.passes)))
        yield (reached := loss(weights))
        objective = penalised(steps.decay, weights, reached)
        if objective < least:
            best, least, rate = weights.copy(), objective, min(1.2 * rate, 0.03)
        elif objective > 1.2 * least and steps.rate is None:
            weights[:], rate = best, rate / 2


def _fade(done: int, passes: int) -> float:
    return (1 + cos(pi * done / passes)) / 2
