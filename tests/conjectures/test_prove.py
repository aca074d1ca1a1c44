import json
import signal

import pytest

import rnnproofs
from rnnproofs.conjectures import facts
from tests.command import run


def prove(given, then, *options):
    return run("prove", "--given", given, "--then", then, "--budget", 200, *options)


@pytest.mark.parametrize(
    ("given", "options", "verdict", "code"),
    [
        ("-2 < theta and abs(b) > 2.2956", (), "proved", 0),
        ("-2 < theta and abs(b) > 2.2955", (), "refuted", 1),
        ("-2 < theta and abs(b) > 2.2956", ("--budget", 1e-9), "undecided", 3),
    ],
)
def test_the_verdict_opens_the_text_and_sets_the_exit_code(given, options, verdict, code):
    text, data = prove(given, "converges", *options), prove(given, "converges", *options, "--json")
    assert text.exit_code == data.exit_code == code
    assert text.stdout.startswith(verdict)
    fields = json.loads(data.stdout)
    assert (fields["format"], fields["verdict"]) == (1, verdict)
    assert (bool(fields["witness"]), bool(fields["open_region"])) == (code == 1, code == 3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("theta >", "converges"), "character 8"),
        (("theta > 1", "diverges"), "Write converges"),
        (("theta > 1", "solutions == 1.5"), "whole number"),
        (("theta < 0 and b > b_l", "converges"), "only theta >= 1"),
        (("theta > 1", "converges", "--budget", "nan"), "positive number"),
    ],
)
def test_bad_input_gets_a_message(arguments, words):
    done = prove(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_witness_is_classified_in_the_report(tmp_path):
    result = rnnproofs.prove("b >= b_l", "solutions == 1", budget=200, report=tmp_path / "r.html")
    assert result.at_witness.solutions == 2
    assert "two fixed points" in (tmp_path / "r.html").read_text("utf-8")


def test_a_proof_says_what_the_condition_leaves_out():
    assert "only theta >= 1" in str(
        rnnproofs.prove("theta < 0 or b > b_l", "converges", budget=200)
    )


def test_an_interrupt_reports_what_is_open(monkeypatch):
    def interrupt(side, a, height):
        signal.raise_signal(signal.SIGINT)
        return [height > 0]

    monkeypatch.setattr(facts, "linear_bounds", interrupt)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    done = prove("theta > 1 and abs(b) >= theta", "solutions == 1")
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert done.exit_code == 130
    assert "interrupted" in done.stdout
