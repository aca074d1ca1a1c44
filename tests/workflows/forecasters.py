"""Small networks with known answers, as state dicts."""

import numpy as np


def elman(recurrent, bias=0.0, entering=0.0, head=1.0):
    """h = tanh(recurrent h + entering x + bias), with one input and one output."""
    matrix = np.atleast_2d(np.asarray(recurrent, dtype=float))
    size = len(matrix)
    return {
        "rnn.weight_ih_l0": np.broadcast_to(entering, size).reshape(size, 1) * 1.0,
        "rnn.weight_hh_l0": matrix,
        "rnn.bias_ih_l0": np.broadcast_to(bias, size) * 1.0,
        "rnn.bias_hh_l0": np.zeros(size),
        "fc.weight": np.broadcast_to(head, (1, size)) * 1.0,
        "fc.bias": np.zeros(1),
    }


BISTABLE = elman([[2.0, 0.1], [0.0, 0.5]], bias=[0.1, 0.2], entering=0.1, head=[1.0, 0.3])
SWINGING = elman(-2.0, bias=0.3)
ROTATING = elman(1.3 * np.array([[np.cos(0.3), -np.sin(0.3)], [np.sin(0.3), np.cos(0.3)]]), 0.01)
WINDOWED = elman(0.4, bias=0.05, entering=1.5)
# No test comes near this budget, so none depends on the machine's speed.
TANH = {"activation": "tanh", "budget": 600}
CARRY = {"loop": "carry", **TANH}
WINDOW = {
    "window": 3,
    **TANH,
    "series": [12.0, 30, 18, 26, 28],
    "scale": "minmax=-1:1",
}


def saved(weights, folder):
    np.savez(folder / "net.npz", **weights)
    return folder / "net.npz"
