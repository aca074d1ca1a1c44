"""`analyze` from end to end."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnproofs
from rnnproofs.networks import forecast
from rnnproofs.workflows import solving
from tests.command import run, run_json
from tests.workflows.forecasters import (
    BISTABLE,
    CARRY,
    ROTATING,
    SWINGING,
    TANH,
    WINDOW,
    WINDOWED,
    elman,
    saved,
)

OPTIONS = ("--loop", "carry", "--activation", "tanh", "--budget", 600)


def assert_fate_matches_simulation(result):
    fate, setting = result.fate, result.setting
    values = forecast(setting.closed, fate.settles_after + 300 * fate.period, setting.start)
    limit = np.mean(fate.limit, axis=-1)[np.arange(len(values)) % fate.period]
    assert values[-fate.period :] == pytest.approx(limit[-fate.period :], abs=1e-9)
    assert (abs(values - limit)[fate.settles_after - 1 :] <= setting.tolerance).all()


@settings(max_examples=12)
@given(st.integers(-40, 40), st.integers(-15, 15))
def test_one_unit_agrees_with_classify(theta, b):
    theta, b = theta / 8 + 1 / 64, b / 8
    ours = rnnproofs.analyze(elman(theta, b), **CARRY, only="fixed-points")
    theirs = rnnproofs.classify(theta, b).to_dict()["fixed_points"]
    assert ours.complete
    for point, expected in zip(ours.fixed_points, theirs, strict=True):
        ((lower, upper),) = point.state
        assert lower <= float(expected["z"]) <= upper < lower + 1e-8
        assert point.stability == expected["stability"]


def test_the_json_has_the_documented_fields(tmp_path):
    data = run_json("analyze", saved(BISTABLE, tmp_path), *OPTIONS)
    stabilities = [point["stability"] for point in data["fixed_points"]]
    assert stabilities == ["attracting", "saddle", "attracting"]
    assert (data["format"], data["complete"]) == (1, True)
    assert (data["fate"]["kind"], data["fate"]["period"]) == ("fixed-point", 1)
    limit, output = data["fate"]["limit"][0], data["fixed_points"][2]["output"]
    assert np.array(limit) == pytest.approx(np.array(output))
    assert sum(filter(None, data["estimates"]["basins"]["fixed_points"])) == pytest.approx(1)


def test_a_cycle():
    result = rnnproofs.analyze(SWINGING, **CARRY)
    assert (result.fate.kind, result.fate.period) == ("cycle", 2)
    assert_fate_matches_simulation(result)
    assert "cycle of period 2" in str(result)


@pytest.mark.parametrize("scale", ["minmax=-1:1", "0:100=1:-1"])
def test_a_window_is_answered_in_the_users_units(scale):
    result = rnnproofs.analyze(WINDOWED, **WINDOW | {"scale": scale})
    assert result.complete and len(result.fixed_points) == 3
    assert_fate_matches_simulation(result)
    for point in result.fixed_points:
        expected = result.setting.scaling.to_data(np.mean(point.state, axis=1))
        assert np.mean(point.output) == pytest.approx(expected[0])
    assert ("outside the data's range" in str(result)) == (scale != "minmax=-1:1")


def test_the_output_begins_with_what_was_understood(tmp_path):
    lines = run("analyze", saved(SWINGING, tmp_path), *OPTIONS).stdout.splitlines()
    assert "RNN rnn (1 unit, tanh) -> dense fc (1 unit, linear)" in lines[0]
    assert "carry" in lines[1] and "Scaling: none" in lines[2]
    assert f": 0, {np.tanh(0.3):.6g}, " in lines[3]


def test_a_held_input_gives_each_rest_state_its_settling_time():
    result = rnnproofs.analyze(BISTABLE, input=[0.5], **TANH)
    assert [time is not None for time in result.estimates.settling_times] == [True, False, True]
    assert "The output settles at" in str(result)


def test_a_forecast_that_keeps_moving_is_described_and_not_proved():
    result = rnnproofs.analyze(ROTATING, **CARRY)
    assert result.fate.kind == "undecided" and result.fate.limit == ()
    assert "keeps moving" in str(result) and "No fixed point attracts (proved)" in str(result)


@pytest.mark.parametrize(("weights", "options"), [(BISTABLE, CARRY), (WINDOWED, WINDOW)])
def test_no_budget_is_never_a_wrong_answer(weights, options):
    result = rnnproofs.analyze(weights, **options | {"budget": 0})
    assert len(result.fixed_points) == 3 or not result.complete
    assert rnnproofs.recheck(result.certificate).accepted


@pytest.mark.slow
def test_two_jobs_give_one_certificate():
    generator = np.random.default_rng(0)
    weights = elman(generator.normal(0, 0.75, (16, 16)), generator.normal(0, 0.1, 16))
    result = rnnproofs.analyze(weights, **CARRY, only="fixed-points", jobs=2)
    assert result.complete and len(result.fixed_points) == 3
    assert rnnproofs.recheck(result.certificate).accepted


def test_each_half_alone():
    assert rnnproofs.analyze(BISTABLE, **CARRY, only="fixed-points").to_dict()["fate"] is None
    result = rnnproofs.analyze(BISTABLE, **CARRY, only="fate")
    assert result.to_dict()["fixed_points"] is None and not result.complete
    assert rnnproofs.recheck(result.certificate).accepted


def test_ctrl_c_prints_and_saves_what_is_proved(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(solving.FixedPointSearch, "complete", interrupt)
    proof = tmp_path / "proof.json"
    finished = run("analyze", saved(BISTABLE, tmp_path), *OPTIONS, "--certificate", proof)
    assert finished.exit_code == 130
    assert "Interrupted" in finished.stdout and "settles at" in finished.stdout
    assert json.loads(proof.read_text())["complete"] is False
    assert run("recheck", proof).exit_code == 0


def test_outputs_never_overwrite_inputs(tmp_path):
    model = saved(BISTABLE, tmp_path)
    finished = run("analyze", model, *OPTIONS, "--certificate", model)
    assert finished.exit_code == 2 and "overwrite" in finished.stderr


@pytest.mark.parametrize(("weights", "options"), [(SWINGING, CARRY), (WINDOWED, WINDOW)])
def test_the_report_has_its_three_pictures(tmp_path, weights, options):
    rnnproofs.analyze(weights, **options, report=tmp_path / "report.md")
    assert len(list(tmp_path.glob("*.svg"))) == 3


def test_a_forecast_that_runs_away_is_described_and_drawn(tmp_path):
    options = CARRY | {"activation": "relu", "report": tmp_path / "report.md"}
    result = rnnproofs.analyze(elman(2.0, bias=1.0), **options)
    assert result.fate.kind == "undecided" and "grows without bound (not proved)" in str(result)
    assert len(list(tmp_path.glob("*.svg"))) == 2
