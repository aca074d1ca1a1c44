"""The lecture's checks can fail."""

import numpy as np

from rnnproofs import networks
from rnnproofs.checks.lecture import automata, control, narx
from rnnproofs.checks.lens import contexts

# Its second unit is neither driven nor seen.
DEFICIENT = networks.state_space(1, 2, 1).with_weights(
    {"W_a": np.eye(2) / 2, "W_b": [[1], [0]], "C": [[1, 0]]}
)
STATE = np.full(2, control.NEAR)


def test_a_deficient_network_is_neither_steered_nor_recovered():
    assert not control.steers(DEFICIENT, STATE, -STATE)
    seen = control.outputs(DEFICIENT, STATE, np.zeros(2))
    assert not control.same(control.recovered(DEFICIENT, seen, np.zeros(2)), STATE)


def test_a_bracket_without_a_collision_refutes_nothing():
    assert narx.two_pasts_collide("0.7", "0.8").holds is None
    assert narx.two_pasts_collide("0.2999", "0.3001").holds is None


def test_a_square_that_holds_the_collision_is_not_one_to_one():
    assert narx.one_to_one_within("0.9").holds is None


def test_a_small_marker_breaks_the_simulation(monkeypatch):
    monkeypatch.setattr(narx, "MARKER", 0.5)
    assert not all(narx.simulates(3, seed) for seed in range(5))


def test_strong_weights_are_not_refuted_and_weak_ones_not_proved():
    assert automata.runs(automata.PARITY, 5).holds is True
    assert automata.runs(automata.PARITY, 4).holds is not True


def test_a_mixed_order_gives_other_lags():
    assert contexts.lags((2, 1, 3)) == [1, 2, 2]
