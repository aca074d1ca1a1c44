"""The abstract: "an RNN in which all connections are symmetric guarantees that it will converge".

The networks here have no input: x -> tanh(W x + c), with W symmetric.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from rnnproofs import networks
from rnnproofs.claims import Claim, Method, Property

from . import SOURCE
from .conclusions import oscillating_orbit

MARGIN = 0.05  # from the edge of a hypothesis, where convergence is too slow to observe
TOLERANCE = 1e-6
MOST_TICKS = 20_000
BATCH = 20

symmetric = Claim(
    "symmetric-converges",
    "A recurrent tanh network whose connections are symmetric converges from every start.",
    [
        replace(
            oscillating_orbit,
            summary="One unit has the symmetric 1 x 1 matrix (theta), and with theta = -2 it "
            "oscillates.",
        )
    ],
    title="A symmetric network converges",
    source=SOURCE,
    place="abstract",
    expected="refuted",
    notes=["The known theorem needs more: continuous time, or the conditions of the correction."],
)


def loop(matrix: networks.Floats, biases: networks.Floats, in_turn: bool) -> networks.Network:
    """The network, with its units updated all at once, or each seeing those before it."""
    sketch = networks.Sketch(0)
    old = [sketch.previous(f"x{unit}", 1) for unit in range(len(matrix))]
    new: list[str] = []
    for unit, row in enumerate(matrix):
        sketch.weights |= {f"W{unit}": row[None], f"c{unit}": biases[unit, None]}
        seen = sketch.copy(f"seen{unit}", new + old[unit:] if in_turn else old)
        new.append(sketch.layer(f"x{unit}", 1, "tanh", {f"W{unit}": seen}, f"c{unit}"))
    return sketch.build(sketch.copy("x", new))


def settles(matrix: networks.Floats, seed: int, period: int, in_turn: bool = False) -> bool:
    """Whether, with random biases and start, the state comes to repeat with this period."""
    generator = np.random.default_rng([seed, 1])
    network = loop(matrix, generator.normal(0, 0.5, len(matrix)), in_turn)
    state = generator.uniform(-1, 1, len(matrix))
    for _ in range(MOST_TICKS // BATCH):
        orbit, state = networks.simulate(network, np.empty((BATCH, 0)), state)
        if np.abs(orbit[-1] - orbit[-1 - period]).max() < TOLERANCE:
            return True
    return False


def random_symmetric(units: int, seed: int) -> networks.Floats:
    """Weights large enough for most such networks to have several attractors or a cycle."""
    matrix = np.random.default_rng(seed).normal(size=(units, units))
    return matrix + matrix.T


def period_one_or_two(units: int, seed: int) -> bool:
    return settles(random_symmetric(units, seed), seed, period=2)


def definite_converges(units: int, seed: int) -> bool:
    values, vectors = np.linalg.eigh(random_symmetric(units, seed))
    matrix = vectors * np.maximum(values, MARGIN - 1) @ vectors.T
    return settles((matrix + matrix.T) / 2, seed, period=1)


def in_turn_converges(units: int, seed: int) -> bool:
    matrix = random_symmetric(units, seed)
    np.fill_diagonal(matrix, np.maximum(matrix.diagonal(), MARGIN - 1))
    return settles(matrix, seed, period=1, in_turn=True)


NETWORKS = {"units": st.integers(2, 6), "seed": st.integers(0, 2**32)}


def three_forms() -> Iterator[Method]:
    yield Property("Updated at once: period 1 or 2.", period_one_or_two, NETWORKS, shrink=False)
    yield Property("W + I positive definite: period 1.", definite_converges, NETWORKS, shrink=False)
    yield Property("In turn, each W_ii > -1: period 1.", in_turn_converges, NETWORKS, shrink=False)


corrected = Claim(
    "symmetric-converges/corrected",
    "With W symmetric, every orbit of x -> tanh(W x + c) tends to a fixed point or a 2-cycle. It "
    "tends to a fixed point if W + I is positive definite, or if the units are updated in turn and "
    "each W_ii > -1.",
    three_forms,
    title="A symmetric network tends to period 1 or 2",
    source=SOURCE,
    place="abstract",
    expected="tested",
    notes=["Tested in floats on networks of 2 to 6 units, until the state repeats to within 1e-6."],
)
