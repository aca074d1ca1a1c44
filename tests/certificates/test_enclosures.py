"""A box's image and slope matrix hold those of every pair of its points."""

import numpy as np
import pytest

from rnnproofs import networks
from rnnproofs.certificates import linearise
from rnnproofs.networks import Arrays, tick
from tests.certificates.exact import BOTH
from tests.dynamics.multistart import CELLS, cell


@pytest.mark.parametrize("balls", BOTH)
@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("radius", [1e-4, 0.5])
def test_differences_follow_the_jacobian(balls, kind, radius):
    closed, random = networks.carry(cell(kind, 3, 0)), np.random.default_rng(0)
    centre = random.uniform(-0.5, 0.5, closed.state_size)
    pairs = centre + random.uniform(-radius, radius, (2, 30, closed.state_size))
    following, output, *jacobians = linearise(closed, balls.around(centre, radius))
    sampled = tick(closed, Arrays(closed.weights), pairs)
    for values, image, jacobian in zip(sampled, (following, output), jacobians):
        moves = (pairs[1] - pairs[0]) @ jacobian.mT
        for inner, outer in ((values, image), (values[1] - values[0], moves)):
            assert ((outer.lower - 1e-14 <= inner) & (inner <= outer.upper + 1e-14)).all()
        assert (jacobian.upper - jacobian.lower).max() < 1000 * radius
