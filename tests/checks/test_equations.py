"""False twins of the paper's equations and remarks: the same evidence must not accept them."""

from dataclasses import replace

import numpy as np
import pytest
import sympy

from rnnproofs.checks.paper import (
    closed_loop,
    conclusions,
    convergence,
    linearity,
    rates,
    series,
    symmetric,
    unrolling,
)
from rnnproofs.claims import Claim, Property, run, tanh, theorem
from rnnproofs.symbolic import Arma, fold_curves, to_arma
from rnnproofs.symbolic.notation import e, h, t, w1, w3


def verdict(evidence):
    (outcome,) = run([Claim("twin", "A false twin.", evidence)], examples=20)
    return outcome.verdict


def altered(original, **changes):
    """The same proof, offered for another statement."""
    return [theorem(replace(original.statement, **changes))(original.script)]


def test_an_equation_without_its_error_term_is_not_proved():
    twin = unrolling.PRINTED[7].subs(e(t), 0)
    assert verdict([unrolling.equals_the_network(twin, 1)]) == "undecided"


@pytest.mark.parametrize("twin", [{h(0): h(1)}, {w3**t: w3 ** (t - 1)}, {w1: 1}])
def test_a_wrong_general_form_is_not_proved(twin):
    printed = unrolling.PRINTED[11].subs(twin)
    assert verdict(lambda: unrolling.for_every_t(printed)) == "undecided"


def test_the_witness_against_13_spares_its_correction(monkeypatch):
    monkeypatch.setitem(unrolling.PRINTED, 13, unrolling.ERRORS)
    assert verdict(unrolling.wrong_first_error) == "undecided"


def test_a_wrong_series_is_not_proved(monkeypatch):
    monkeypatch.setattr(series, "TERM", series.TERM.subs(series.x, -series.x))
    assert verdict(series.open_interval) != "proved"
    monkeypatch.setattr(series, "tanh_series", lambda x, order: x - x**3 / 3)
    assert verdict(series.coefficients) != "proved"


def test_the_other_sign_of_the_ma_term_is_not_proved(monkeypatch):
    model = to_arma()
    monkeypatch.setattr(linearity, "to_arma", lambda: Arma(model.ar, -model.ma, model.constant))
    assert verdict(linearity.exactly_arma) == "undecided"


def test_exchanged_fold_curves_are_not_proved(monkeypatch):
    monkeypatch.setattr(closed_loop, "fold_curves", lambda: fold_curves()[::-1])
    assert verdict(closed_loop.opposite_branches) == "undecided"


def test_tighter_inequalities_are_not_proved():
    v, memory = linearity.v, linearity.memory
    output = conclusions.w1 * tanh(conclusions.u) + conclusions.b_y
    twins = [
        altered(linearity.cubic_error, then=abs(tanh(v) - v) <= abs(v) ** 3 / 4),
        altered(
            linearity.input_stays_within, given=linearity.input_stays_within.statement.given[1:]
        ),
        altered(unrolling.dropped_term_is_small, given=[memory < "0.1"]),
        altered(closed_loop.branches_differ, given=[closed_loop.THETA >= 1]),
        altered(conclusions.output_is_bounded, then=abs(output) < 1),
    ]
    assert [verdict(twin) for twin in twins] == ["undecided"] * len(twins)


def test_the_secant_is_not_refuted_where_it_fits():
    assert closed_loop.with_secant("-0.5", "0", "0").holds is None


def test_an_inexact_fit_of_case_7_neither_refutes_nor_proves(monkeypatch):
    monkeypatch.setitem(conclusions.EXACT_FIT, "w1", sympy.Rational("1.313"))
    assert verdict(conclusions.some_error_remains) == "undecided"
    assert verdict([next(conclusions.fitted_with_a_stable_cycle())]) == "undecided"


def test_wrong_rates_fail(monkeypatch):
    assert not rates.square_root_law(0.999, 0, 0, 0.5)
    b_l = rates.scalar.b_l
    monkeypatch.setattr(rates.scalar, "b_l", lambda theta: b_l(theta) - 1e-6)
    assert not rates.on_a_fold(2, 1, 0.5)


@pytest.mark.parametrize(
    "twin",
    [
        lambda matrix, seed: symmetric.settles(matrix, seed, period=1),
        lambda matrix, seed: symmetric.settles(matrix, seed, period=1, in_turn=True),
        lambda matrix, seed: symmetric.settles(np.triu(matrix) - np.tril(matrix), seed, period=2),
    ],
    ids=["not definite", "any diagonal", "not symmetric"],
)
def test_each_hypothesis_on_symmetric_networks_is_needed(twin, monkeypatch):
    monkeypatch.setattr(symmetric, "MOST_TICKS", 1000)

    def test(units, seed):
        return twin(symmetric.random_symmetric(units, seed), seed)

    assert verdict([Property("", test, symmetric.NETWORKS, shrink=False)]) == "undecided"


def test_updating_in_turn_breaks_a_cycle():
    swap = np.array([[0.0, -9], [-9, 0]])
    assert all(symmetric.settles(swap, seed, period=1, in_turn=True) for seed in range(5))


def test_altered_corrections_are_not_proved():
    p, q, zeta, f = closed_loop.p, closed_loop.q, closed_loop.zeta, closed_loop.f
    beyond, gap = convergence.beyond_the_critical_points, linearity.gap_stays_within
    inside = beyond.statement.then & (convergence.z_l < convergence.left)
    twins = [
        altered(beyond, then=inside),
        altered(
            closed_loop.mean_value_step,
            then=closed_loop.mean_value_step.statement.then & (zeta < p),
        ),
        altered(closed_loop.steps_shrink, then=abs(f(q) - f(p)) <= abs(q - p)),
        altered(gap, given=gap.statement.given[:2]),
    ]
    assert [verdict(twin) for twin in twins] == ["undecided"] * len(twins)
