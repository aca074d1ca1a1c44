"""A unit is pinned only if one step leaves it exactly where it is, whatever the others are."""

import numpy as np
import pytest

from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.pinned import stays
from tests.dynamics.rooted import plain


@pytest.mark.parametrize(
    ("function", "row", "bias", "start", "expected"),
    [
        ("tanh", [2, 0], 0, 0, True),
        ("tanh", [2, 0], 1e-300, 0, False),
        ("tanh", [2, 1e-300], 0, 0, False),
        ("tanh", [60, 0], 0, 1, False),  # fixed in floats only
        ("logistic", [8, 0], -4, 0.5, True),
        ("relu", [2, 0], -1, 1, True),
        ("relu", [2, 0], -1, 0, True),
        ("relu", [0.1, 0], 0.9, 1, False),  # fixed in floats only
        ("clip", [2, 0], 0, 1, True),
    ],
)
def test_only_an_exact_rest_counts(function, row, bias, start, expected):
    loop = Loop(plain([row, [1, 1]], [bias, 0], function), FloatBalls)
    pinned = stays(loop, np.array([start, 0.0]), np.array([True, False]))
    assert pinned.tolist() == [expected, False]
