"""Real-time recurrent learning: its gradient, and the network that it was made for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import sympy
from hypothesis import strategies as st

from rnnproofs import networks
from rnnproofs.claims import Claim, Identity, Method, Property
from rnnproofs.symbolic import run

from ..lecture import SOURCE
from ._tasks import architectures, lengths, random_examples, random_network, same, seeds, slopes


class Tick(NamedTuple):
    """The partial derivatives of one tick's next state and error."""

    state_by_state: sympy.Matrix
    state_by_weights: sympy.Matrix
    error_by_state: sympy.Matrix
    error_by_weights: sympy.Matrix


def through_time(ticks: Sequence[Tick]) -> sympy.Matrix:
    """BPTT: carry the later errors' derivative with respect to the state backward."""
    later, total = 0 * ticks[0].error_by_state, 0 * ticks[0].error_by_weights
    for tick in reversed(ticks):
        total += tick.error_by_weights + later * tick.state_by_weights
        later = tick.error_by_state + later * tick.state_by_state
    return total


def in_real_time(ticks: Sequence[Tick]) -> sympy.Matrix:
    """RTRL: carry the state's derivative with respect to the weights forward."""
    sensitivity, total = 0 * ticks[0].state_by_weights, 0 * ticks[0].error_by_weights
    for tick in ticks:
        total += tick.error_by_weights + tick.error_by_state * sensitivity
        sensitivity = tick.state_by_weights + tick.state_by_state * sensitivity
    return total


def both_recursions_give_the_gradient() -> Iterator[Method]:
    shapes = {"A": (2, 2), "B": (2, 1), "c": (1, 2), "d": (1, 1)}
    ticks = [
        Tick(*(sympy.Matrix(sympy.symarray(f"{name}{t}", shape)) for name, shape in shapes.items()))
        for t in range(4)
    ]
    yield Identity(
        "For any weight of any network with two state units, the recursions agree over four ticks.",
        through_time(ticks),
        in_real_time(ticks),
    )

    network, x, h = networks.scalar(), sympy.symbols("x:4"), sympy.Symbol("h")
    weights = list(map(sympy.Symbol, network.weights))
    trace = run(network, x[:-1])
    ticks = []
    for t, before in enumerate([sympy.S.Zero, *(state[0] for state in trace.states[:-1])]):
        (output,), (state,) = run(network, [x[t]], [h])
        error = sympy.Matrix([(output[0] - x[t + 1]) ** 2])
        partials = (f.jacobian(by) for f in (state, error) for by in ([h], weights))
        ticks.append(Tick(*(partial.xreplace({h: before}) for partial in partials)))
    total = sum((output[0] - target) ** 2 for output, target in zip(trace.outputs, x[1:]))
    named = {state[0]: sympy.Symbol(f"h{t}") for t, state in enumerate(trace.states, 1)}
    exact = sympy.Matrix([total]).jacobian(weights).xreplace(named)
    for name, rule in (("BPTT", through_time), ("RTRL", in_real_time)):
        summary = f"{name} gives the derivative of E for the paper's network over three ticks."
        yield Identity(summary, rule(ticks).xreplace(named), exact)


symbolic = Claim(
    "bptt-equals-rtrl/symbolic",
    "For the one-unit network over three ticks, and all weights and data, backpropagation through "
    "time and real-time recurrent learning both give the gradient of the squared error.",
    both_recursions_give_the_gradient,
    title="BPTT and RTRL are one gradient, for a small network",
    source=SOURCE,
)


def frozen_gradients_agree(architecture: str, seed: int, length: int) -> None:
    network = random_network(architecture, seed)
    examples = random_examples(network, seed, length, 4)
    exact = slopes(network, examples, "bptt")
    assert same(slopes(network, examples, "rtrl"), exact)
    assert not same(slopes(network, examples, "truncated", ticks=1), exact)


def online_updates_differ(architecture: str, seed: int, length: int) -> None:
    from rnnproofs.training import flatten, train

    network = random_network(architecture, seed)
    examples = random_examples(network, seed, length)
    gradient = slopes(network, examples, "bptt")
    rate = 0.01 / (1 + abs(gradient).max())
    one_step = flatten(network) - rate * gradient
    for online in (False, True):
        trained = train(
            network, examples, "rtrl", passes=1, optimizer="descent", rate=rate, online=online
        )
        assert same(flatten(trained.best.last), one_step) != online


TASKS = {"architecture": architectures, "seed": seeds, "length": lengths}

equal = Claim(
    "bptt-equals-rtrl",
    "With the weights frozen during a sequence, real-time recurrent learning and backpropagation "
    "through time compute the same gradient. Truncation and online updates each break this.",
    [
        Property(
            "The gradients agree to 1e-10, and the one truncated at a tick does not.",
            frozen_gradients_agree,
            TASKS,
        ),
        Property(
            "A pass of frozen RTRL is a step of BPTT, and a pass of online RTRL is not.",
            online_updates_differ,
            TASKS,
        ),
    ],
    title="BPTT and RTRL are one gradient",
    source=SOURCE,
    expected="tested",
)


def follows_the_printed_equations(m: int, hidden: int, seed: int) -> None:
    from rnnproofs import training

    n = m + hidden
    network = networks.rtrn(m, n).randomised(seed)
    (matrix,) = network.weights.values()
    assert matrix.shape == (n, m + n)
    (example,) = random_examples(network, seed, 6)
    y = network.initial_state
    for x, output in zip(example.inputs, training.run(network, example.inputs)[0], strict=True):
        y = 1 / (1 + np.exp(-matrix @ np.concatenate([x, y])))
        assert output.shape == (m,) and same(output, y[:m])
    assert np.all(training.gradient(network, example, "rtrl")[1]["W"] != 0)


shape = Claim(
    "rtrn-shape",
    "The real-time network has N logistic units, M of them outputs. One N x (M + N) matrix weighs "
    "the M inputs and the N last outputs, and real-time recurrent learning trains all of it.",
    [
        Property(
            "The network follows (8.15) and (8.16), and every weight has a gradient.",
            follows_the_printed_equations,
            {"m": st.integers(1, 4), "hidden": st.integers(0, 5), "seed": seeds},
        )
    ],
    title="The fully connected real-time network",
    source="Chon, Park, Kwak and Cha, section 8.3.3, the fully connected recurrent network",
    expected="tested",
)
