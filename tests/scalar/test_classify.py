import json

import numpy as np
import pytest

import rnnproofs
from tests.command import run, run_json


def test_json_has_the_documented_fields():
    data = run_json("classify", "--theta", "1.3", "--b", "b_l", "--z0", "-0.9", "--digits", 8)
    assert data == rnnproofs.classify("1.3", "b_l", "-0.9", digits=8).to_dict()
    assert (data["b_l"], data["b_r"], data["b_flip"]) == ("0.10101584", "-0.10101584", None)
    assert [(p["z"], p["multiplier"], p["stability"]) for p in data["fixed_points"]] == [
        ("-0.48038446", "1.0", "semistable"),
        ("0.82567581", "0.41373729", "attracting"),
    ]
    assert (data["cycle"], data["limit"], data["theorem"]) == (None, ["-0.48038446"], "theorem-6")


def test_a_cycle_is_listed_in_ascending_order():
    data = run_json("classify", "--theta", -2, "--b", 0, "--z0", "0.5", "--digits", 6)
    assert data["cycle"] == data["limit"] == ["-0.957504", "0.957504"]


@pytest.mark.parametrize(
    ("theta", "b", "words"),
    [
        ("0.9", "0.1", "Every start tends to 0.50"),
        ("2", "0.1", "three fixed points"),
        ("-2", "-b_flip", "/ sqrt(n)"),
        ("-1e12", "1", "Every start but the fixed point tends to the cycle"),
        ("0", "0", "at most one step"),
    ],
)
def test_the_text_gives_the_answer(theta, b, words):
    assert words in run("classify", "--theta", theta, "--b", b).stdout


@pytest.mark.parametrize(
    "arguments", [("x", 0), (0.5, "b_l"), (2, 0, "--digits", 0), (2, 0, "--z0", "up")]
)
def test_bad_input_gets_one_message(arguments):
    done = run("classify", "--theta", arguments[0], "--b", *arguments[1:])
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_report_has_figures_unless_the_point_is_too_far_out(tmp_path):
    for theta, figures in (("1.3", 1), ("1e400", 0)):
        rnnproofs.classify(theta, "b_l", "0.2", report=tmp_path / "map.html")
        assert (tmp_path / "map.html").read_text("utf-8").count("<figure") == figures


def test_arrays_give_one_result():
    result = rnnproofs.classify(np.array([0.5, 2, -2]), "0.1", z0=0.3)
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert data["solutions"] == [1, 3, 1]
    assert data["limit"][0][1] is None
    assert "Points classified: 3." in str(result)
