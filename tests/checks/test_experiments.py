import json
from dataclasses import replace

import numpy as np
import pytest

from rnnproofs import networks
from rnnproofs.checks.paper.experiments import (
    EXPERIMENTS,
    as_corrected,
    as_printed,
    recomputed_cases,
)
from rnnproofs.checks.paper.rounding import WEIGHTS

CASES = {case.id: case for case in EXPERIMENTS}


def results(data, weights):
    """A case's results by plain simulation, with no use of theta and b in the orbit."""
    network = networks.scalar(*weights)
    _, start = networks.simulate(network, list(map(float, data)))
    forecasts = networks.forecast(networks.carry(network), 200, start).ravel()
    w1, w2, w3, b_y, b_h = weights
    found = {"theta": w1 * w2 + w3, "b": b_h + w2 * b_y, "z0": start[0]}
    return found | {"z40": (forecasts[40] - b_y) / w1, "limit": forecasts[-1]}


def half_unit(text):
    return 0.5 * 10.0 ** -len(text.partition(".")[2])


def test_what_is_out_of_reach():
    found = {(case.id, v.name): v.mark for case in EXPERIMENTS for v in case.marks}
    assert "undecided" not in found.values()
    assert {key for key, mark in found.items() if mark == "out of reach"} == {
        ("4.1.1", "z0"),
        ("4.2.1", "z40"),
        ("4.2.1", "limit"),
        ("4.3.1", "z40"),
        ("4.6", "theta"),
        ("4.6", "b"),
        ("4.6", "limit"),
    }


def test_the_weights_shown_round_to_the_printed_ones_and_give_the_value():
    shown = [(c, v) for c in EXPERIMENTS for v in c.marks if v.weights and v.name != "solutions"]
    assert len(shown) == 8
    for case, value in shown:
        weights = [float(value.weights[name]) for name in WEIGHTS]
        for weight, printed in zip(weights, case.weights.split()):
            assert abs(weight - float(printed)) <= half_unit(printed)
        found = results(case.data.split(), weights)[value.name]
        assert abs(found - float(value.value)) <= half_unit(value.value)


@pytest.mark.parametrize("case", EXPERIMENTS, ids=CASES)
def test_results_of_weights_in_the_box_are_never_excluded(case):
    printed = case.weights.split()
    generator = np.random.default_rng(0)
    for offsets in (generator.uniform(-1, 1, 5), generator.choice([-0.999, 0.999], 5)):
        weights = [float(text) + step * half_unit(text) for text, step in zip(printed, offsets)]
        row = {name: f"{v:.5f}" for name, v in results(case.data.split(), weights).items()}
        assert case.rounding.explain(row, most_pieces=40).holds is not False


@pytest.mark.parametrize(
    "printed", ["theta=0.21 limit=1.02", "theta=0.25", "solutions=3", "solutions=2", "z40=-0.70"]
)
def test_false_twins_of_a_proved_case_are_refuted(printed):
    assert as_printed(replace(CASES["4.5"], printed=printed)).holds is False


def test_two_solutions_need_a_fold_within_the_box():
    assert CASES["4.2.1"].rounding.explain({"solutions": "2"}).holds
    assert not CASES["4.1.2"].rounding.explain({"solutions": "2"}, most_pieces=40).holds


def test_the_narrow_miss_closes_without_b_and_is_undecided_when_starved():
    rounding, row = CASES["4.3.2"].rounding, {"z40": "-0.86", "limit": "1.03"}
    assert rounding.explain(row | {"b": "0.1"}, most_pieces=5).holds is None
    assert rounding.explain(row, most_pieces=500).holds is not False


def test_a_cycle_has_no_limit_to_agree_with():
    swinging = replace(CASES["4.7"], weights="1.00 -2.00 0.00 0.00 0.00")
    assert not any(swinging.rounding.agrees({"limit": value}) for value in ("0", "1", "-1"))


def test_a_wrong_last_digit_in_a_correction_is_not_proved():
    case = CASES["4.1.1"]
    assert as_corrected(case).holds
    assert not as_corrected(replace(case, corrected=case.corrected.replace("3748", "3749"))).holds


def test_recomputed_rows_and_retraining():
    cases = recomputed_cases()
    for case in cases:
        expected = results(case.data, [case.weights[name] for name in WEIGHTS])
        row = json.loads(json.dumps(case.to_dict(), allow_nan=False))
        assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert [case.solutions for case in cases] == [1, 1, 3, 3, 3, 3, 1, 1, 1, 1]
    assert [case.id for case in cases if case.retraining.loss >= 1e-20] == ["4.5", "4.6"]
    low, high = cases[2].retraining.limits
    assert high - low > 0.001, "exact fits of the same data should disagree on the forecast"


def test_the_notes_on_a_slip_of_z40_for_z0():
    assert CASES["4.2.1"].rounding.explain({"z0": "0.71"}).holds
    printed = {"theta": "2", "b": "0.1", "solutions": "3", "z0": "-0.86", "limit": "1.03"}
    assert CASES["4.3.2"].rounding.explain(printed).holds
