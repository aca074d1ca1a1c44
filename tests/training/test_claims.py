"""The claims about learning must fail when the trainer, or their own argument, is wrong."""

import pytest

from rnnproofs.checks.learning import kalman, real_time, simple_recurrent
from rnnproofs.claims import run
from rnnproofs.training import backpropagation, gradients, rules


def verdict(claim):
    return next(run([claim], examples=5)).verdict


def test_a_wrong_recursion_is_not_proved(monkeypatch):
    right = real_time.in_real_time
    monkeypatch.setattr(real_time, "in_real_time", lambda ticks: right(ticks[::-1]))
    assert verdict(real_time.symbolic) == "undecided"


@pytest.mark.parametrize("claim", [real_time.equal, simple_recurrent.ticks, simple_recurrent.reset])
def test_a_wrong_sign_in_the_gradient_is_noticed(monkeypatch, claim):
    def negated(memory, stream, weights, slopes):
        value = backpropagation.epochwise(memory, stream, weights, slopes)
        slopes *= -1
        return value

    assert verdict(claim) == "tested"
    monkeypatch.setattr(gradients, "epochwise", negated)
    assert verdict(claim) == "undecided"


def test_a_filter_without_its_drift_is_noticed(monkeypatch):
    assert verdict(kalman.dekf) == "tested"
    right = rules.kalman
    monkeypatch.setattr(rules, "kalman", lambda *arguments: right(*arguments[:-1], 0.0))
    assert verdict(kalman.dekf) == "undecided"


def test_a_real_time_network_of_tanh_units_is_noticed(monkeypatch):
    assert verdict(real_time.shape) == "tested"
    right = real_time.networks.rtrn
    monkeypatch.setattr(real_time.networks, "rtrn", lambda m, n: right(m, n, activation="tanh"))
    assert verdict(real_time.shape) == "undecided"
