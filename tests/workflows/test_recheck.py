"""`recheck` accepts what `analyze` proved, and nothing that was changed afterwards."""

import json
import random
import subprocess
import sys
from functools import reduce
from operator import getitem

import numpy as np
import pytest

import rnnproofs
from rnnproofs.networks import encode_network
from rnnproofs.networks.sketch import Sketch
from tests.command import run
from tests.workflows.forecasters import BISTABLE, CARRY, SWINGING, TANH, WINDOW, WINDOWED

CASES = {
    "carry": (BISTABLE, CARRY),
    "hold": (BISTABLE, {"input": 0.25, **TANH}),
    "cycle": (SWINGING, CARRY),
    "window": (WINDOWED, WINDOW),
}


@pytest.fixture(scope="module", params=CASES)
def genuine(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("certificates") / "proof.json"
    weights, options = CASES[request.param]
    rnnproofs.analyze(weights, **options, certificate=path)
    return path


def changed(genuine, place, change):
    data = json.loads(genuine.read_text())
    parent = reduce(getitem, place[:-1], data)
    parent[place[-1]] = change(parent[place[-1]])
    path = genuine.with_name("changed.json")
    path.write_text(json.dumps(data))
    return path


def shifted(values):
    return (np.array(values) + 1e-6).tolist()


def test_a_genuine_certificate_is_accepted(genuine):
    finished = run("recheck", genuine)
    assert finished.exit_code == 0 and finished.stdout.startswith("Accepted")


@pytest.mark.parametrize(
    ("place", "change"),
    [
        (["fixed_points"], lambda points: points[1:]),
        (["fixed_points"], lambda points: points + points[:1]),
        (["fixed_points"], lambda points: None),
        (["fixed_points", 0, "state"], shifted),
        (["fixed_points", 0, "state", 0], lambda ends: ends[::-1]),
        (["fixed_points", 0, "state", 0], lambda ends: [ends[0], ends[0]]),
        (["fixed_points", 0, "state", 0], lambda ends: [ends[1], ends[1]]),
        (["fixed_points", 0, "state", 0], lambda ends: [float("nan"), "9"]),
        (["fixed_points", 0, "output"], shifted),
        (["fixed_points", 0, "stability"], lambda kind: "saddle"),
        (["fixed_points", 0, "stability"], lambda kind: "undecided"),
        (["fixed_points", 0, "unstable_directions"], lambda count: count + 1),
        (["fixed_points", 0], lambda point: point | {"period": 2}),
        (["complete"], lambda complete: False),
        (["complete"], lambda complete: 1),
        (["contraction"], lambda contraction: not contraction),
        (["complete_within"], lambda box: [[-1, 1]]),
        (["fate"], lambda fate: None),
        (["fate", "kind"], lambda kind: "cycle" if kind != "cycle" else "fixed-point"),
        (["fate", "period"], lambda period: 2 * period),
        (["fate", "limit"], shifted),
        (["fate", "settles_after"], lambda step: step - 1),
        (["fate", "settles_after"], lambda step: step + 1),
        (["network", "weights", "rnn.weight_hh_l0"], shifted),
        (["network", "weights", "fc.bias"], shifted),
        (["scaling", "offset"], shifted),
        (["tolerance"], lambda values: [values[0] / 1000]),
        (["start"], lambda state: [-0.9] * len(state) if len(state) > 1 else [0.9]),
        (["proof", "fixed_points"], lambda evidence: None),
        (["proof", "fate"], lambda evidence: None),
        (["proof", "no_stability"], lambda skipped: [0]),
    ],
)
def test_a_changed_certificate_is_rejected(genuine, place, change):
    finished = run("recheck", changed(genuine, place, change))
    assert finished.exit_code == 1 and finished.stdout.startswith("Rejected")


def test_an_earlier_step_claimed_in_both_places_is_rejected(genuine):
    path = changed(genuine, ["fate", "settles_after"], lambda step: step - 1)
    path = changed(path, ["proof", "settles_after"], lambda step: step - 1)
    assert "not shown to be settled" in rnnproofs.recheck(path).reason


def test_an_incomplete_list_cannot_be_called_complete(tmp_path):
    path = tmp_path / "proof.json"
    continuum = BISTABLE | {"rnn.weight_hh_l0": np.eye(2), "rnn.bias_ih_l0": np.zeros(2)}
    rnnproofs.analyze(continuum, input=0, activation="relu", budget=0.2, certificate=path)
    assert rnnproofs.recheck(path).accepted
    assert not rnnproofs.recheck(changed(path, ["complete"], lambda complete: True)).accepted
    assert not rnnproofs.recheck(changed(path, ["undecided_regions"], lambda boxes: [])).accepted
    wider = changed(path, ["complete_within", 0], lambda ends: [2 * end for end in ends])
    assert not rnnproofs.recheck(wider).accepted


@pytest.mark.parametrize("genuine", ["hold"], indirect=True)
def test_only_numbers_of_the_right_kind_are_accepted(genuine):
    path = changed(genuine, ["fixed_points", 0, "output", 0, 1], lambda end: True)
    assert "is reported as" in rnnproofs.recheck(path).reason
    path = changed(genuine, ["fate", "settles_after"], lambda step: step + 0.5)
    assert not rnnproofs.recheck(
        changed(path, ["proof", "settles_after"], lambda step: step + 0.5)
    ).accepted


@pytest.mark.parametrize("genuine", ["hold"], indirect=True)
def test_a_network_without_state_is_refused(genuine):
    sketch = Sketch(1)
    stateless = encode_network(sketch.build(sketch.activation("y", "input", "tanh")))
    with pytest.raises(rnnproofs.InputError, match="no state"):
        rnnproofs.recheck(changed(genuine, ["network"], lambda network: stateless))


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"kind": "rnnproofs-certificate", "format": 2}', "[" * 10**5], ids=len
)
def test_a_malformed_file_is_bad_input(tmp_path, text):
    (tmp_path / "proof.json").write_text(text)
    finished = run("recheck", tmp_path / "proof.json")
    assert finished.exit_code == 2 and "not a usable certificate" in finished.stderr


def test_no_search_code_is_loaded(genuine):
    script = (
        "import sys, rnnproofs; result = rnnproofs.recheck(sys.argv[1]); str(result);"
        "print(result.accepted, {'numba', 'scipy', 'rnnproofs.dynamics'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, genuine], text=True)
    assert output.strip() == "True set()"


def places(data, place=()):
    items = (
        data.items() if isinstance(data, dict) else enumerate(data if type(data) is list else [])
    )
    for key, value in items:
        yield (*place, key)
        yield from places(value, (*place, key))


def mutated(value, generator):
    odd = [None, True, "", "x", [], {}, [[]], -1, 0, 2, 10**6, 10**400, 1e308, 5e-324, float("nan")]
    if isinstance(value, str | list) and value and generator.random() < 0.6:
        cut = generator.randrange(len(value))
        return generator.choice(
            [value[:cut], value[:cut] + value[cut + 1 :], value * 2, value[::-1]]
        )
    if isinstance(value, float | int) and generator.random() < 0.4:
        return generator.choice([-value, value + 1, value * 1000, [value]])
    return generator.choice(odd)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [60, pytest.param(800, marks=pytest.mark.slow)])
def test_any_mutation_gets_an_answer_or_a_clean_refusal(genuine, count):
    generator, data = random.Random(count), json.loads(genuine.read_text())
    parts = [[(key,), *places(data[key], (key,))] for key in [*data, *["proof"] * 8, "network"]]
    outcomes = set()
    for _ in range(count):
        place = generator.choice(generator.choice(parts))
        path = changed(genuine, place, lambda value: mutated(value, generator))
        try:
            result = rnnproofs.recheck(path)
        except rnnproofs.InputError:
            outcomes.add("refused")
            continue
        outcomes.add(result.accepted)
        json.dumps([str(result), result.to_dict()], allow_nan=False)
        if result.accepted and place[0] in ("proof", "fixed_points"):
            assert len(result.census.fixed_points) == len(data["fixed_points"]), place
    assert outcomes >= {"refused", False}


@pytest.mark.parametrize("genuine", ["hold", "window"], indirect=True)
@pytest.mark.parametrize(("end", "value"), [(0, None), (1, 1.0)])
def test_a_box_widened_past_where_its_point_is_alone_is_rejected(genuine, end, value):
    path = changed(genuine, ["fixed_points", 0, "state", 0, end], lambda old: value)
    assert "not shown alone" in rnnproofs.recheck(path).reason


@pytest.mark.parametrize("genuine", ["hold"], indirect=True)
@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["kind"], "model", "kind"),
        (["format"], 2, "format 2"),
        (["loop", "window"], 3, "alone has a length"),
        (["loop", "kind"], "carry", "alone an input"),
        (["loop", "input"], [0, 0], "input must be 1 finite"),
        (["start", 0], float("inf"), "start must be 2 finite"),
        (["scaling", "factor"], [0], "must not be zero"),
        (["tolerance"], [0], "must be positive"),
    ],
)
def test_an_ill_formed_setting_is_refused(genuine, place, value, cause):
    with pytest.raises(rnnproofs.InputError, match=cause):
        rnnproofs.recheck(changed(genuine, place, lambda old: value))


@pytest.mark.parametrize("genuine", ["hold"], indirect=True)
@pytest.mark.parametrize(
    "limit", ["certificate.MAX_BYTES", "setting.MAX_STATE", "setting.MAX_UNITS"]
)
def test_a_certificate_past_a_limit_is_refused(genuine, monkeypatch, limit):
    monkeypatch.setattr(f"rnnproofs.certificates.{limit}", 1)
    with pytest.raises(rnnproofs.InputError, match="limit"):
        rnnproofs.recheck(genuine)


ONE_UNIT = {"rnn.weight_ih_l0": [[1.0]], "rnn.weight_hh_l0": [[2.0]], "fc.weight": [[1.0]]}


def is_accepted(data, path):
    path.write_text(json.dumps(data))
    return run("recheck", path).exit_code == 0


@pytest.mark.parametrize("window", [True, 1, 1.0, [], "1"])
def test_a_windows_proof_does_not_pass_for_another_loops(tmp_path, window):
    path = tmp_path / "proof.json"
    rnnproofs.analyze(ONE_UNIT, window=1, only="fixed-points", certificate=path, **TANH)
    data = json.loads(path.read_text())
    assert is_accepted(data, path)
    assert not is_accepted(data | {"loop": {"kind": "hold", "window": window, "input": [0]}}, path)


def test_a_tensor_cannot_stand_in_for_the_held_input_or_the_scaling(tmp_path):
    path = tmp_path / "proof.json"
    rnnproofs.analyze(ONE_UNIT, input=[5], certificate=path, **TANH)
    text = path.read_text()
    held, scaled = json.loads(text), json.loads(text.replace("fc.weight", "scaling.factor"))
    assert is_accepted(held, path) and is_accepted(scaled, path)
    held["loop"]["input"], held["network"]["weights"]["input@held"] = [0], [5]
    scaled["scaling"]["factor"] = [7]
    assert not is_accepted(held, path) and not is_accepted(scaled, path)


def test_a_window_point_on_a_kink_is_alone_in_its_box():
    weights = {"weight_ih_l0": [[1.0]], "weight_hh_l0": [[0.0]], "fc.weight": [[0.9]]}
    analysis = rnnproofs.analyze(weights, window=1, activation="relu")
    assert len(analysis.fixed_points) == 1 and rnnproofs.recheck(analysis).accepted
