import numpy as np
import pytest
import sympy

import rnnproofs
from rnnproofs import networks
from rnnproofs.symbolic import unroll
from rnnproofs.symbolic.notation import t, u, w1, w2, w3
from tests.command import run, run_json

WEIGHTS = "0.9,0.9,0.09,0.2,-0.08"


def test_json_reads_back_into_sympy():
    found = run_json("arma", "--depth", 3)
    assert found["format"] == 1
    assert sympy.sympify(found["unrolled"]) == unroll(3, order=1)
    assert sympy.sympify([found["ar"], found["ma"]]) == [w1 * w2 + w3, -w3]
    assert sympy.sympify(found["lags"]) == [w1 * w2 * w3**lag for lag in range(3)]
    assert sympy.sympify(found["bound"]).has(abs(u(t - 2)) ** 3)


def test_higher_order_reads_back_too():
    found = run_json("arma", "--depth", 2, "--order", 3)
    assert sympy.expand(sympy.sympify(found["unrolled"]) - unroll(2, order=3)) == 0
    assert sympy.sympify(found["bound"]).has(abs(u(t)) ** 5)
    assert "P(u) = u - u**3/3" in run("arma", "--order", 3).stdout


@pytest.mark.parametrize(
    "weights",
    [
        WEIGHTS,
        "0.9, 9e-1, 9/100, .2, \N{MINUS SIGN}0.08",
        [0.9, 0.9, 0.09, 0.2, -0.08],
        np.array([0.9, 0.9, 0.09, 0.2, -0.08]),
        networks.scalar(0.9, 0.9, 0.09, 0.2, -0.08),
    ],
)
def test_weights_are_exact_decimals_however_they_come(weights):
    found = rnnproofs.arma(weights=weights).to_dict()
    assert (found["ar"], found["ma"], found["constant"]) == ("9/10", "-9/100", "11/100")


def test_some_weights_may_stay_symbols():
    assert rnnproofs.arma(weights={"w3": 0}).ar == w1 * w2


def test_text_lists_the_lags_in_order():
    assert "y(t) = 0.81*x(t) + 0.0729*x(t - 1) +" in run("arma", "--weights", WEIGHTS).stdout
    assert "y(t) = w1*w2*x(t) + w1*w3*h(t - 1)\n" in run("arma", "--depth", 1, "--no-biases").stdout


def test_latex():
    assert r"w_{1} w_{2} w_{3} x{\left(t - 1 \right)}" in run("arma", "--latex").stdout
    assert run_json("arma", "--latex")["latex"]["ma"] == "- w_{3}"


def test_a_large_w3_is_explained():
    assert "never fade" in run("arma", "--weights", "1,1,-1.5,0,0").stdout
    assert "never fade" not in run("arma", "--weights", WEIGHTS).stdout


@pytest.mark.parametrize(
    "options", [("--weights", "0,0,0,0,0"), ("--weights", "1,0,0,1,1", "--order", 5)]
)
def test_zero_weights_are_no_special_case(options):
    assert run("arma", *options).exit_code == 0


def test_report(tmp_path):
    assert run("arma", "--report", tmp_path / "arma.html").exit_code == 0
    assert "<math" in (tmp_path / "arma.html").read_text()


@pytest.mark.parametrize(
    "options, message",
    [
        (("--depth", 0), "from 1 to 100"),
        (("--depth", 10**9), "from 1 to 100"),
        (("--order", 10**9), "from 1 to 25"),
        (("--order", 3, "--depth", 13), "at most 12"),
        (("--weights", "1,2,3"), "five weights"),
        (("--weights", "0,9,0,9,0,09,0,2,0,1"), "with a point"),
        (("--weights", "1,2,nan,4,5"), "w3 must be a finite"),
        (("--weights", "1,2,print(1),4,5"), "w3 must be a finite"),
        (("--weights", "1,2,1e999999999,4,5"), "out of range"),
        (("--weights", "1,2,1e-900,4,5"), "digits"),
        (("--weights", WEIGHTS, "--no-biases"), "--no-biases"),
    ],
)
def test_bad_input_gets_one_message(options, message):
    result = run("arma", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("weights", [networks.elman(1, 2, 1), {"w9": 1}, 3])
def test_other_weights_are_refused(weights):
    with pytest.raises(rnnproofs.InputError):
        rnnproofs.arma(weights=weights)
