"""Stability is the eigenvalues' answer or undecided, whatever the preconditioners do."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnproofs.certificates import ArbBalls, FloatBalls, stability
from rnnproofs.certificates.stability import check_stability, unstable_directions
from tests.certificates.loops import lagged, layer, rotation


def at_zero(loop, radius=1e-12):
    ends = np.full((1, loop.network.outputs), radius)
    return check_stability(loop, -ends, ends)[0]


def outside(matrices):
    return (abs(np.linalg.eigvals(matrices)) > 1).sum(axis=1)


@pytest.mark.parametrize("balls", [FloatBalls, ArbBalls])
@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        (layer(1 - 1e-8), ("attracting", 0)),
        (layer(-1 - 1e-8), ("repelling", 1)),
        (layer(1), ("undecided", None)),
        (layer(-1), ("undecided", None)),
        (layer(rotation(1, np.pi / 2)), ("undecided", None)),
        (layer(rotation(1.001, 1)), ("repelling", 2)),
        (layer([[0.9, 100], [0, 0.9]]), ("attracting", 0)),
        (layer(np.diag([60, 0, -2])), ("saddle", 2)),
        (layer(0.9, function="relu"), ("attracting", 0)),
        (layer(1.1, function="relu"), ("undecided", None)),
        (lagged(0.5, 0.4), ("attracting", 0)),
        (lagged(2.0), ("saddle", 1)),
        # On the diagonal this has slope 0.3, but the window spirals out.
        (lagged(1.5, -1.2), ("repelling", 2)),
        (lagged(0.6, 0.6, function="relu"), ("undecided", None)),
    ],
)
def test_known_points(loop, expected, balls):
    assert at_zero(replace(loop, balls=balls)) == expected


@pytest.mark.parametrize("loop", [layer(1.5), lagged(1.5)])
@pytest.mark.parametrize("radius", [1.0, np.inf, np.nan])
def test_a_box_with_points_of_both_kinds_is_undecided(loop, radius):
    assert at_zero(loop, radius).kind == "undecided"


@given(st.integers(1, 12), st.integers(0, 10**6))
def test_random_matrices(size, seed):
    matrices = np.random.default_rng(seed).normal(0, 1.3 / np.sqrt(size), (5, size, size))
    assert (unstable_directions(FloatBalls.exact(matrices)) == outside(matrices)).all()


@pytest.mark.parametrize("spoiled", ["lyapunov_matrices", "eigenbasis"])
def test_a_poor_preconditioner_never_gives_a_wrong_count(monkeypatch, spoiled):
    generator = np.random.default_rng(0)
    matrices = generator.normal(size=(3000, 2, 2))

    def noise(_):
        return generator.normal(size=matrices.shape)

    fakes = {
        "lyapunov_matrices": lambda _: (form := noise(_)) + form.mT,
        "eigenbasis": lambda _: (noise(_), noise(_)),
    }
    monkeypatch.setattr(stability, spoiled, fakes[spoiled])
    counts = unstable_directions(FloatBalls.exact(matrices))
    decided = counts >= 0
    assert 0.01 < decided.mean() < 0.9
    assert (counts == outside(matrices))[decided].all()
