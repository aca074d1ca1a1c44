import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from rnnproofs import networks
from rnnproofs.symbolic import gap_bound, gaps_along, run, tanh_series, to_arma, unroll
from rnnproofs.symbolic.notation import b_h, b_y, h, t, u, w1, w2, w3, x

SERIES = np.random.default_rng(0).normal(0, 0.4, 120)
numbers = st.floats(-1.5, 1.5, allow_subnormal=False)


def linear_outputs(network, inputs):
    arithmetic = networks.Arrays(network.weights, lambda _, values: values)
    state, outputs = network.initial_state, []
    for value in inputs:
        state, output = networks.tick(network, arithmetic, state, np.array([value]))
        outputs.append(output[0])
    return np.array(outputs)


def test_symbolic_coefficients():
    model = to_arma()
    assert (model.ar, model.ma) == (w1 * w2 + w3, -w3)
    assert sympy.expand(model.constant - w1 * b_h - (1 - w3) * b_y) == 0
    assert model.lags(3) == [w1 * w2, w1 * w2 * w3, w1 * w2 * w3**2]


@pytest.mark.parametrize("weights", [(0.9, 0.9, 0.09, 0.2, -0.08), (-1.2, 0.3, 0.6, 0.5, 0.4)])
def test_forecasts_and_lags_agree_with_statsmodels(weights):
    tsa = pytest.importorskip("statsmodels.tsa.api")
    network = networks.scalar(*weights)
    model = to_arma(network.weights)
    ar, ma, constant = map(float, (model.ar, model.ma, model.constant))
    peer = tsa.SARIMAX(SERIES, order=(1, 0, 1), trend="c")
    ours = linear_outputs(network, SERIES)[60:-1]  # by then the two starts are forgotten
    assert peer.filter([constant, ar, ma, 1]).predict()[61:] == pytest.approx(ours, abs=1e-8)
    assert peer.filter([constant, ar, -ma, 1]).predict()[61:] != pytest.approx(ours, abs=1e-3)
    lags = -tsa.ArmaProcess([1, -ar], [1, ma]).arma2ar(6)[1:]
    assert [float(lag) for lag in model.lags(5)] == pytest.approx(lags)


@given(st.tuples(*[numbers] * 5))
def test_gap_along_a_series_is_a_bound(weights):
    network, inputs = networks.scalar(*weights), SERIES[:20]
    gaps = abs(networks.simulate(network, inputs)[0].ravel() - linear_outputs(network, inputs))
    assert (gaps <= gaps_along(network, inputs) + 1e-11).all()


def test_gap_is_nearly_attained_by_small_inputs_of_one_sign():
    network, inputs = networks.scalar(2, 1, 0.5), np.full(10, 0.01)
    gaps = linear_outputs(network, inputs) - networks.simulate(network, inputs)[0].ravel()
    assert gaps == pytest.approx(gaps_along(network, inputs), rel=1e-3)


def test_gap_overflows_to_infinity_quietly():
    assert gaps_along(networks.scalar(1, 1, 50), np.ones(300))[-1] == np.inf


@pytest.mark.parametrize("order", [1, 3, 6])
@pytest.mark.parametrize("memory", ["-0.7", "1.4"])
def test_symbolic_gap_bounds_each_order(order, memory):
    weights = {"w1": 2, "w2": "0.8", "w3": memory, "b_y": 1, "b_h": "0.1"}
    inputs, state = [sympy.Rational(n, 10) for n in (3, -6, 9)], sympy.Rational(1, 5)
    seen = []

    def cut(value):
        seen.append(value)
        return tanh_series(value, order)

    run(networks.scalar(), inputs, [state], weights=weights, tanh=cut)
    values = {h(t - 3): state}
    for lag in range(3):
        values |= {x(t - lag): inputs[-1 - lag], u(t - lag): seen[-1 - lag]}
    gap = unroll(3, weights=weights) - unroll(3, weights=weights, order=order)
    bound = gap_bound(3, weights=weights, order=order)
    assert bound.xreplace(values) / 20 < abs(gap.xreplace(values).evalf()) < bound.xreplace(values)
