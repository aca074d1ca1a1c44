"""Each theorem's false twin: the kernel rejects its proof, and the property refutes it."""

from dataclasses import replace

import pytest

from rnnproofs import networks
from rnnproofs.checks.paper import convergence, lemmas, oscillation, solutions
from rnnproofs.checks.paper.convergence import goes
from rnnproofs.checks.paper.lemmas import left, middle, right, root
from rnnproofs.checks.paper.solutions import ABOVE, BELOW, BETWEEN, ON_B_L, ON_B_R
from rnnproofs.checks.paper.trained import Region, on_trained_networks
from rnnproofs.claims import Effort, Eq, Implies, ascending, periodic, run, stays_in, theorem
from rnnproofs.claims.tanh_map import b, b_flip, b_l, b_r, f, theta, z0

SLACK = "0.1"
TOO_LOW, TOO_HIGH = [theta > 1, b > b_l(theta) - SLACK], [theta > 1, b < b_r(theta) + SLACK]
FIXED = Eq(f(left), left) & Eq(f(right), right) & (left < right)
THREE = FIXED & Eq(f(middle), middle) & ascending(left, middle, right)

# The theorem, a region to train in, and what is changed in its statement.
TWINS = {
    "1": (solutions.bounded, Region(), {"then": stays_in(f, z0, "-0.9", "0.9")}),
    "2": (lemmas.a_root_exists, Region(), {"then": Eq(f(root), root) & (root >= 0)}),
    "3": (solutions.one_if_gentle, solutions.UP_TO_ONE, {"given": [theta <= "1.1"]}),
    "4 three": (
        solutions.three_between,
        BETWEEN,
        {"given": [theta > 1, ascending(b_r(theta), b, b_l(theta) + SLACK)]},
    ),
    "4 two": (solutions.two_on_b_l, ON_B_L, {"then": FIXED & (left > 0)}),
    "4 one": (solutions.one_above, ABOVE, {"given": TOO_LOW}),
    "5": (convergence.above, ABOVE, {"given": TOO_LOW}),
    "6": (convergence.on_b_l, ON_B_L, {"then": FIXED & goes(z0 <= right, left)}),
    "7": (
        convergence.between,
        BETWEEN,
        {"then": THREE & goes(z0 < middle, right) & goes(z0 > middle, left)},
    ),
    "8": (convergence.on_b_r, ON_B_R, {"then": FIXED & goes(z0 <= right, left)}),
    "9": (convergence.below, BELOW, {"given": TOO_HIGH}),
    "10": (
        convergence.gentle,
        convergence.GENTLE,
        {"given": [theta >= 0, theta <= "1.1"]},
    ),
    "11": (
        convergence.contracting,
        convergence.CONTRACTING,
        {"given": [theta > "-1.5", theta < 0]},
    ),
    "12": (oscillation.settles_or_vibrates, oscillation.INSIDE, {"then": oscillation.SETTLES}),
    "12 cycle": (
        oscillation.cycle_inside,
        oscillation.INSIDE,
        {"given": [theta < -1, abs(b) < b_flip(theta) + SLACK]},
    ),
    "12 no cycle": (
        oscillation.convergence_outside,
        oscillation.OUTSIDE,
        {"given": [(theta >= -1) | (abs(b) >= b_flip(theta) - SLACK)]},
    ),
    "12 periods": (
        oscillation.no_other_period,
        Region(),
        {"then": Implies(periodic(f, z0), Eq(f(z0), z0))},
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_the_kernel_rejects_the_twin(name):
    original, _, changes = TWINS[name]
    evidence = theorem(replace(original.statement, **changes))(original.script).examine(Effort())
    # Any other summary would mean that the hypotheses were not shown to be satisfiable.
    assert evidence.summary.startswith("The kernel does not accept")
    assert evidence.verdict == "undecided"


@pytest.mark.parametrize("name", TWINS)
def test_the_property_refutes_the_twin(name):
    original, region, changes = TWINS[name]
    twin = on_trained_networks(replace(original.statement, **changes), region)
    assert twin.examine(Effort(examples=400)).verdict == "refuted"


def test_the_open_hypothesis_of_the_cycle_cannot_be_closed():
    closed = replace(
        oscillation.cycle_inside.statement, given=[theta < -1, abs(b) <= b_flip(theta)]
    )
    assert theorem(closed)(oscillation.cycle_inside.script).examine(Effort()).verdict == "undecided"
    on_the_curve = on_trained_networks(closed, Region(oscillation.FALLING, curve="b_flip"))
    assert on_the_curve.examine(Effort()).verdict == "refuted"


@pytest.mark.parametrize("claim", [convergence.theorem_6, convergence.theorem_10], ids=["6", "10"])
def test_a_wrong_sign_in_the_closed_loop_fails_a_theorem(claim, monkeypatch):
    carry = networks.carry
    monkeypatch.setattr(
        networks, "carry", lambda net: carry(net.with_weights({"w3": -net.weights["w3"]}))
    )
    (outcome,) = run([claim], examples=10)
    assert outcome.verdict == "undecided"
    assert "of the forecast is" in outcome.evidence[-1].steps[0]
