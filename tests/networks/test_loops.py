import numpy as np
import pytest
from hypothesis import given

from rnnproofs import InputError, networks
from rnnproofs.networks import forecast, simulate
from tests.networks.zoo import ARCHITECTURES, wirings

every_architecture = pytest.mark.parametrize("network", ARCHITECTURES.values(), ids=ARCHITECTURES)


def history(network, length=5):
    return np.random.default_rng(0).normal(size=(length, network.inputs))


def assert_carry_feeds_back(network):
    outputs, state = simulate(network, history(network))
    start = networks.carried_state(network, state, outputs[-1])
    expected = [outputs[-1]]
    for _ in range(5):
        outputs, state = simulate(network, [expected[-1]], state)
        expected.append(outputs[0])
    np.testing.assert_allclose(forecast(networks.carry(network), 6, start), expected)


@every_architecture
def test_carry_feeds_each_output_back(network):
    assert_carry_feeds_back(network)


@given(wirings().filter(lambda network: network.inputs == network.outputs))
def test_carry_feeds_back_in_any_wiring(network):
    assert_carry_feeds_back(network)


def test_the_papers_loop_is_the_scalar_map():
    closed = networks.carry(networks.scalar(w1=0.5, w2=3, w3=-0.25, b_y=0.125, b_h=-1))
    theta, b = 0.5 * 3 - 0.25, -1 + 3 * 0.125
    assert simulate(closed, np.empty((1, 0)), [0.3])[1] == pytest.approx([np.tanh(theta * 0.3 + b)])


@every_architecture
def test_window_reruns_the_last_values_from_a_reset_state(network):
    rows = list(history(network, 4))
    for _ in range(3):
        rows.append(simulate(network, rows[-4:])[0][-1])
    closed = networks.window(network, 4)
    np.testing.assert_allclose(forecast(closed, 3, np.ravel(rows[:4])), rows[4:])


@every_architecture
def test_the_diagonal_is_the_window_on_a_repeated_value(network):
    value = history(network)[0]
    expected = forecast(networks.window(network, 3), 1, np.tile(value, 3))
    np.testing.assert_allclose(forecast(networks.window_diagonal(network, 3), 1, value), expected)


@every_architecture
def test_hold_repeats_the_input(network):
    value = history(network)[0]
    expected = simulate(network, [value] * 4)[0]
    np.testing.assert_allclose(forecast(networks.hold(network, value), 4), expected)


@every_architecture
def test_composing_takes_several_steps_at_once(network):
    closed = networks.carry(network)
    thrice = forecast(networks.compose(closed, 3), 2)
    np.testing.assert_allclose(thrice.reshape(6, -1), forecast(closed, 6))


def test_scaling_puts_the_output_in_the_datas_units():
    closed = networks.carry(ARCHITECTURES["gru"])
    scaling = networks.Scaling(np.array([100.0, -3]), np.array([7.0, 0.5]))
    expected = scaling.to_data(forecast(closed, 3))
    np.testing.assert_allclose(forecast(scaling.applied(closed), 3), expected)


@pytest.mark.parametrize(
    ("close", "cause"),
    [
        (lambda: networks.carry(networks.elman(2, 3, 1)), "cannot be closed"),
        (lambda: networks.window(networks.scalar(), 0), "between 1 and"),
        (lambda: networks.hold(networks.scalar(), [1, 2]), "1 input"),
        (lambda: networks.hold(networks.scalar(), [np.nan]), "finite"),
    ],
)
def test_an_impossible_loop_names_its_cause(close, cause):
    with pytest.raises(InputError, match=cause):
        close()


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda net: networks.forecast(net, 3), "Close it"),
        (lambda net: networks.compose(net, 2), "Close it"),
        (lambda net: networks.simulate(net, [1, 2, 3]), "2 input"),
        (lambda net: networks.forecast(networks.carry(net), 3, [0]), "The state needs 3"),
        (lambda net: networks.gru(1, 0, 1), "at least one unit"),
    ],
)
def test_a_likely_mistake_is_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake(networks.gru(2, 3, 2))
