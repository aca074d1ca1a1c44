import numpy as np
import pytest
import sympy

from rnnproofs import InputError, networks
from rnnproofs.symbolic import general_form, lag_form, run, unroll, weight_symbols
from rnnproofs.symbolic.notation import b_h, b_y, e, h, t, w1, w2, w3, x

NETWORKS = {
    "scalar": networks.scalar(),
    "relu": networks.elman(2, 2, 2, "relu"),
    "hard sigmoid": networks.elman(1, 2, 1, "hard_sigmoid"),
    "jordan": networks.jordan(1, 2, 1),
    "narx": networks.narx(1, 2, 1, 2, 2),
    "second order": networks.second_order(2, 2, 1),
    "gru": networks.gru(1, 1, 1),
    "lstm": networks.lstm(1, 1, 1),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_exact_run_matches_floats(name):
    network = NETWORKS[name].randomised(3)
    inputs = np.random.default_rng(0).normal(size=(2, network.inputs))
    trace = run(network, inputs, weights=network.weights)
    outputs, state = networks.simulate(network, inputs)
    assert not trace.outputs[-1].has(sympy.Float)
    assert [float(value) for value in trace.outputs[-1]] == pytest.approx(outputs[-1])
    assert [float(value) for value in trace.states[-1]] == pytest.approx(state)


def test_unrolled_symbols_take_the_networks_values():
    network = networks.elman(2, 2, 2).randomised(1)
    inputs, state = np.array([[0.1, -0.4], [0.7, 0.2]]), [0.3, -0.6]
    values = {
        symbol: value
        for name, symbols in weight_symbols(network).items()
        for symbol, value in zip(symbols.flat, network.weights[name].flat)
    }
    for unit in range(2):
        values[sympy.Function(f"h_{unit}")(t - 2)] = state[unit]
        values |= {sympy.Function(f"x_{unit}")(t - lag): inputs[1 - lag, unit] for lag in (0, 1)}
    found = [float(value) for value in unroll(2, network).xreplace(values)]
    assert found == pytest.approx(networks.simulate(network, inputs, state)[0][-1])


def test_paper_network_unrolls_to_nested_tanh():
    inner = sympy.tanh(w2 * x(t - 1) + w3 * h(t - 2) + b_h)
    assert unroll(2) == w1 * sympy.tanh(w2 * x(t) + w3 * inner + b_h) + b_y


@pytest.mark.parametrize("depth", [1, 2, 6])
@pytest.mark.parametrize("biases", [True, False])
@pytest.mark.parametrize("errors", [True, False])
def test_closed_form_equals_unrolling_tick_by_tick(depth, biases, errors):
    options = {"order": 1, "biases": biases, "errors": errors}
    assert unroll(depth, **options) == unroll(depth, networks.scalar(), **options)


def test_general_form_sums_to_each_depth():
    n = sympy.Symbol("n")
    assert sympy.expand(general_form(n).subs(n, 4).doit()) == general_form(4)
    assert general_form().has(h(0))


def test_error_terms_make_a_higher_order_exact_again():
    u = w2 * x(t) + w3 * h(t - 1) + b_h
    cut = unroll(1, order=3, errors=True)
    assert sympy.expand(cut.subs(e(t), sympy.tanh(u) - u + u**3 / 3) - unroll(1)) == 0


def test_each_unit_has_an_error_of_its_own():
    names = {
        str(term)
        for term in unroll(1, networks.elman(1, 2, 1), order=1, errors=True).atoms(sympy.Function)
    }
    assert {"e_0(t)", "e_1(t)"} <= names


def test_lag_form_has_only_inputs():
    assert lag_form(2, biases=False) == w1 * w2 * x(t) + w1 * w2 * w3 * x(t - 1)
    assert lag_form(3, weights={"w1": "0.1", "w3": 0}, biases=False) == w2 * x(t) / 10


@pytest.mark.parametrize(
    "options, message",
    [
        ({"depth": 0}, "at least 1"),
        ({"errors": True}, "order"),
        ({"weights": {"w4": 1}}, "No weight is named w4"),
        ({"weights": {"w1": [1, 2]}}, "shape"),
        ({"weights": {"w1": "1 + 1"}}, "neither"),
        ({"weights": {"w1": float("inf")}}, "neither"),
    ],
)
def test_bad_requests_are_named(options, message):
    with pytest.raises(InputError, match=message):
        unroll(**options)
