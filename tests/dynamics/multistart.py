"""Small networks of every cell, and SciPy's unproved search as an independent witness."""

import numpy as np
from scipy.optimize import root

from rnnproofs import networks
from rnnproofs.networks import Arrays, tick
from rnnproofs.networks.cells import Tensors, dense, gru_cell, lstm_cell, rnn_cell
from rnnproofs.networks.sketch import Sketch

CELLS = {
    "tanh": (rnn_cell, {}),
    "logistic": (rnn_cell, {"activation": "logistic"}),
    "relu": (rnn_cell, {"activation": "relu"}),
    "hard-sigmoid": (rnn_cell, {"activation": "hard_sigmoid"}),
    "gru": (gru_cell, {}),
    "gru-reset-before": (gru_cell, {"reset_after": False}),
    "lstm": (lstm_cell, {}),
    "lstm-peepholes": (lstm_cell, {}),
}


def cell(kind, units, seed):
    """A random network whose units excite themselves, so that many have several fixed points."""
    (build, options), sketch = CELLS[kind], Sketch(1)
    peepholes = ("p_i", "p_f", "p_o") if "peepholes" in kind else None
    tensors = Tensors("W", "U", "b", peepholes=peepholes)
    hidden = build(sketch, "rnn", networks.INPUT, units, tensors, **options)
    network = sketch.build(dense(sketch, "fc", hidden, 1)).randomised(seed)
    recurrent, bias = network.weights["U"].copy(), network.weights["b"] / 2
    first = 0 if build is rnn_cell else 2 * units
    gain = {"logistic": 7, "hard-sigmoid": 10, "relu": 1.3}.get(kind, 3)
    recurrent[first : first + units] += gain * np.eye(units)
    bias -= {"logistic": 3.5, "hard-sigmoid": 5, "relu": 0.3}.get(kind, 0)
    return network.with_weights({"U": recurrent, "b": bias})


@np.errstate(all="ignore")
def multistart(closed, starts=12):
    """The fixed points that SciPy finds, with repeats."""
    floats, size = Arrays(closed.weights), closed.state_size

    def residual(state):
        return tick(closed, floats, state)[0] - state

    points = np.random.default_rng(0).uniform(-1.5, 1.5, (starts, size))
    ends = [root(residual, point, tol=1e-13, options={"maxfev": 150}).x for point in points]
    # Far out, a gate rounds to 1 and any state looks fixed.
    found = [end for end in ends if np.abs(residual(end)).max() < 1e-13 and np.abs(end).max() < 6]
    return np.reshape(found, (-1, size))
