"""Bounds on a window's output for all real inputs. They hold every fixed point of its loop."""

import numpy as np

from rnnproofs.certificates.loop import Loop
from rnnproofs.networks import Activation, Affine, Delay, Floats, Network, Product, tick

GATES = ("logistic", "clip", "hard_sigmoid", "hard_sigmoid_keras2")  # Each lies in 0..1.


def output_range(loop: Loop) -> Floats:
    """The lower and the upper ends (2, series), which are infinite where ReLU allows that."""
    network, balls = loop.network, loop.balls
    caps = np.repeat(
        [1.0 if is_blend(network, delay) else np.inf for delay in network.delays],
        [delay.size for delay in network.delays],
    )
    hidden = balls.exact(network.initial_state)
    anything = balls.around(np.zeros(network.inputs), np.inf)
    for _ in range(loop.size // network.inputs):
        hidden, output = tick(network, loop.forms.centers, hidden, anything)
        hidden = balls.between(*np.clip(hidden.bounds(), -caps, caps))
    return np.array(output.bounds())


def is_blend(network: Network, delay: Delay) -> bool:
    """Whether the state is a GRU's h = n + z (h - n), which never leaves -1..1.

    Intervals alone lose that, and widen at every tick.
    """
    steps = {step.target: step for step in network.operations}
    match steps.get(delay.source):
        case Affine(terms=((1, fresh), (1, kept)), biases=()):
            match steps.get(fresh), steps.get(kept):
                case Activation(function="tanh"), Product(left=z, right=change):
                    gate = steps.get(z)
                    return (
                        isinstance(gate, Activation)
                        and gate.function in GATES
                        and steps.get(change) == Affine(change, ((1, delay.target), (-1, fresh)))
                        and abs(delay.initial) <= 1
                    )
    return False
