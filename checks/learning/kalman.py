"""The decoupled extended Kalman filter, against the textbook's filters."""

import numpy as np
from hypothesis import strategies as st

from rnnproofs import networks
from rnnproofs.claims import Claim, Property
from rnnproofs.networks import Floats, Network

from ..lecture import SOURCE
from ._tasks import lengths, random_examples, same, seeds

COVARIANCE, DRIFT = 0.5, 0.01


def extended_filter(network: Network, inputs: Floats, targets: Floats, kept: Floats) -> Floats:
    """The full filter for x = tanh(W_a x + W_b u + b), y = C x, with 2 units, inputs and outputs.

    After each update only the covariances marked in `kept` survive.
    """
    w = np.concatenate([network.weights[name].ravel() for name in ("W_a", "W_b", "b", "C")])
    x, x_by_w, p, eye = np.zeros(2), np.zeros((2, 14)), COVARIANCE * np.eye(14), np.eye(2)
    for u, target in zip(inputs, targets):
        w_a, w_b, b, c = w[:4].reshape(2, 2), w[4:8].reshape(2, 2), w[8:10], w[10:].reshape(2, 2)
        direct = np.hstack([_by_matrix(x), _by_matrix(u), eye, np.zeros((2, 4))])
        x = np.tanh(w_a @ x + w_b @ u + b)
        x_by_w = (1 - x**2)[:, None] * (w_a @ x_by_w + direct)
        h = c @ x_by_w + np.hstack([np.zeros((2, 10)), _by_matrix(x)])
        gain = p @ h.T @ np.linalg.inv(eye + h @ p @ h.T)
        w = w + gain @ (target - c @ x)
        p = kept * (p - gain @ h @ p) + DRIFT * np.eye(14)
    return w


def _by_matrix(vector: Floats) -> Floats:
    """The derivative of M vector with respect to the entries of M."""
    return (np.eye(2)[:, :, None] * vector).reshape(2, 4)


def is_the_extended_filter(seed: int, length: int) -> None:
    from rnnproofs.training import flatten, train

    network = networks.state_space(2, 2, 2).randomised(seed)
    (example,) = random_examples(network, seed, length)
    neuron = np.array([0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 2, 2, 3, 3])
    for decoupled, kept in ((False, np.ones((14, 14))), (True, neuron == neuron[:, None])):
        trained = train(
            network,
            example,
            "dekf",
            passes=1,
            covariance=COVARIANCE,
            drift=DRIFT,
            decoupled=decoupled,
        )
        expected = extended_filter(network, example.inputs, example.targets, kept)
        assert same(flatten(trained.best.last), expected)


def is_least_squares(inputs: int, seed: int, length: int) -> None:
    from rnnproofs.training import flatten, train

    wiring = networks.Wiring(inputs)
    wiring.group("y", 1, "identity", bias=False)
    wiring.connect("input", "y")
    network = wiring.build("y").randomised(seed)
    (example,) = random_examples(network, seed, length)
    trained = train(network, example, "dekf", passes=1, covariance=COVARIANCE, drift=0)
    x, y = example.inputs, example.targets[:, 0]
    normal, right = x.T @ x + np.eye(inputs) / COVARIANCE, x.T @ y + flatten(network) / COVARIANCE
    assert same(flatten(trained.best.last), np.linalg.solve(normal, right))


dekf = Claim(
    "dekf",
    "With all weights in one group, the decoupled extended Kalman filter is the full filter. On a "
    "linear network it is recursive least squares.",
    [
        Property(
            "One group gives the full filter's weights; a group per neuron gives those of the "
            "filter that drops the covariances between neurons.",
            is_the_extended_filter,
            {"seed": seeds, "length": lengths},
        ),
        Property(
            "On a linear unit, one pass ends at the least-squares weights for the filter's prior.",
            is_least_squares,
            {"inputs": st.integers(1, 6), "seed": seeds, "length": lengths},
        ),
    ],
    title="The decoupled extended Kalman filter",
    source=SOURCE,
    expected="tested",
)
