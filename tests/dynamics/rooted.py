"""Networks with known fixed points, and a whole search in one call."""

import numpy as np

from rnnproofs.dynamics.fixed_points import FixedPointSearch
from rnnproofs.networks import hold, state_space

NEVER = 1e18


def plain(weights, bias, function="tanh"):
    """The closed network z -> function(W z + b)."""
    matrix = np.atleast_2d(weights)
    network = state_space(1, len(matrix), 1, function)
    return hold(network.with_weights({"W_a": matrix, "b": bias, "C": 1}), [0])


def random_weights(units, seed):
    random = np.random.default_rng(seed)
    weights = 3 * random.standard_normal((units, units)) / np.sqrt(units)
    return weights, 0.1 * random.standard_normal(units)


def many_roots(units, seed):
    random = np.random.default_rng(seed)
    weights = 2 * np.eye(units) + 0.1 * random.standard_normal((units, units))
    return weights, 0.05 * random.standard_normal(units)


def searched(closed, deadline=NEVER, executor=None):
    search = FixedPointSearch(closed)
    search.find(deadline)
    search.complete(deadline, executor)
    return search
