"""A contraction is claimed only where the map really shrinks distances."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnproofs import networks
from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.contraction import Change, Changes, is_contraction, spectral_norm
from rnnproofs.networks import Arrays, tick
from rnnproofs.networks.sketch import Sketch
from tests.certificates.exact import BOTH
from tests.dynamics.rooted import plain
from tests.networks.zoo import ARCHITECTURES

TURN = np.array([[1, -1], [1, 1]]) / np.sqrt(2)


@pytest.mark.parametrize("balls", BOTH)
@pytest.mark.parametrize("function", ["tanh", "relu"])
@pytest.mark.parametrize("matrix", [np.eye(1), -np.eye(1), TURN, np.array([[1, 50], [0, 1]])])
def test_the_threshold_is_at_gain_one(balls, function, matrix):
    assert is_contraction(plain(0.98 * matrix, 0, function), balls)
    assert not is_contraction(plain(1.001 * matrix, 0, function), balls)


def test_every_unit_must_shrink():
    assert not is_contraction(plain(np.diag([0.5, 2]), 0), FloatBalls)


@given(st.integers(1, 6), st.integers(1, 6), st.sampled_from([0.2, 1, 30]))
def test_the_spectral_norm_is_a_close_upper_bound(rows, columns, scale):
    matrix = scale * np.random.default_rng(rows).standard_normal((rows, columns))
    exact = np.linalg.norm(matrix, 2)
    assert exact <= spectral_norm(FloatBalls.exact(matrix)) <= 1.02 * exact + 0.1


def built(last):
    """A one-unit state that passes through tanh, and then through `last`."""
    sketch = Sketch(0)
    squashed = sketch.activation("squashed", sketch.previous("x", 1), "tanh")
    return sketch.build(last(sketch, squashed, sketch.constant("three", [3.0])))


def repeat_and_add(sketch, group, three):
    sketch.weights["ones"] = np.ones((1, 6))
    return sketch.affine("x", 1, {"ones": sketch.copy("six", [group] * 3, [0, 0, 1, 1, 2, 2])})


NETWORKS = [
    *(networks.carry(network) for network in ARCHITECTURES.values() if network.inputs),
    built(lambda sketch, group, three: sketch.product("x", group, three)),
    built(lambda sketch, group, three: sketch.product("x", three, group)),
    built(lambda sketch, group, three: sketch.sum("x", group, group)),
    built(repeat_and_add),
]


@pytest.mark.parametrize("closed", NETWORKS)
def test_the_gain_bounds_every_sampled_ratio_of_distances(closed):
    size = closed.state_size
    start = Change(FloatBalls.around(np.zeros(size), 1), FloatBalls.exact(np.eye(size)), 0.0)
    pairs = np.random.default_rng(0).uniform(-1, 1, (2, 500, size))
    images = tick(closed, Arrays(closed.weights), pairs)[0]
    after, before = (np.linalg.norm(ends[1] - ends[0], axis=1) for ends in (images, pairs))
    assert (after / before).max() <= tick(closed, Changes(closed, FloatBalls), start)[0].gain
