"""Networks with known fixed points, and a whole search in one call."""

import numpy as np

from rnnproofs.dynamics.fixed_points import FixedPointSearch
from rnnproofs.networks import hold, state_space

NEVER = 1e18
FOLD = np.sqrt(2) - np.arccosh(np.sqrt(2))  # the bias at which tanh(2 z + b) has a double root


def driven(weights, bias, function="tanh"):
    """The network z -> function(W z + b), with an input that it ignores."""
    matrix = np.atleast_2d(weights)
    network = state_space(1, len(matrix), 1, function)
    return network.with_weights({"W_a": matrix, "b": bias, "C": 1})


def plain(weights, bias, function="tanh"):
    """The closed network z -> function(W z + b)."""
    return hold(driven(weights, bias, function), [0])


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
