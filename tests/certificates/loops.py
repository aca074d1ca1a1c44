"""Small loops for the tests of the fate's checkers, and their exact steps."""

import numpy as np
from flint import ctx

from rnnproofs.certificates import ArbBalls, FloatBalls
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.precise import Precisely
from rnnproofs.networks import INPUT, Sketch
from rnnproofs.networks.cells import Tensors, dense, gru_cell, lstm_cell, rnn_cell

CELLS = {
    "rnn": (rnn_cell,),
    "relu rnn": (rnn_cell, "relu"),
    "gru": (gru_cell,),
    "hard gru": (gru_cell, "tanh", "hard_sigmoid_keras2", False),
    "lstm": (lstm_cell,),
    "relu lstm": (lstm_cell, "relu", "hard_sigmoid"),
}


def layer(weights, bias=0.0, function="tanh"):
    """The loop x -> function(weights x + bias), whose output is the new x."""
    matrix = np.atleast_2d(weights) * 1.0
    sketch = Sketch(0, {"W": matrix, "b": np.broadcast_to(bias, len(matrix)) * 1.0})
    terms = {"W": sketch.previous("x", len(matrix))}
    return Loop(sketch.build(sketch.layer("x", len(matrix), function, terms, "b")), FloatBalls)


def rotation(gain, angle):
    return gain * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def tent(slope):
    """x -> slope min(x, 1 - x) on 0..1, which is chaotic for a slope above 1."""
    sketch = Sketch(0, {"W": np.ones((2, 1)), "b": np.array([0, -0.5])})
    sketch.weights["V"] = slope * np.array([[1.0, -2.0]])
    kinks = sketch.layer("kinks", 2, "relu", {"W": sketch.previous("x", 1)}, "b")
    return Loop(sketch.build(sketch.affine("x", 1, {"V": kinks})), FloatBalls)


def windowed(cell, window=4, series=1, seed=0, scale=1.5):
    """A random cell of three units with a linear head, in a window loop."""
    (build, *options), sketch = CELLS[cell], Sketch(series)
    hidden = build(sketch, "cell", INPUT, 3, Tensors.of_layer(0), *options)
    network = sketch.build(dense(sketch, "fc", hidden, series)).randomised(seed, scale)
    return Loop(network, FloatBalls, window)


def lagged(now, before=0.0, bias=0.0, function="tanh"):
    """The window loop y = function(now x + before x' + bias), where x' comes before x."""
    sketch = Sketch(1, {"a": np.array([[now]]), "c": np.array([[before]]), "b": np.array([bias])})
    terms = {"a": INPUT, "c": sketch.previous(INPUT, 1)}
    return Loop(sketch.build(sketch.layer("y", 1, function, terms, "b")), FloatBalls, 2)


def exact_run(loop, start, steps=1):
    """The last state and each step's output, as Arb numbers of far more bits than a float."""
    precisely, outputs = Precisely(loop.network), []
    state = precisely.constant(np.asarray(start, dtype=float))
    with ctx.workprec(200 + 4 * steps):
        for _ in range(steps):
            state, output = loop.advance(precisely, state)
            outputs.append(output)
    return state, np.array(outputs)


def within(exact, center, radius):
    """Whether each Arb number is surely within the radius of its centre."""
    with ctx.workprec(200):
        distance = np.abs(exact - ArbBalls.exact(center).entries)
        return bool((distance <= ArbBalls.exact(radius).entries).all())
