import json

import numpy as np
import pytest
from hypothesis import given

from rnnproofs import InputError, networks
from rnnproofs.networks import Activation, Affine, Copy, Delay, Network, Product, Wiring, simulate
from tests.networks.zoo import ARCHITECTURES, wirings


@given(wirings())
def test_a_network_survives_json_exactly(network):
    copy = networks.decode_network(json.loads(json.dumps(networks.encode_network(network))))
    assert copy.operations == network.operations
    assert all((copy.weights[name] == values).all() for name, values in network.weights.items())


@pytest.mark.parametrize(
    "damage", [{"inputs": "2"}, {"operations": [{"kind": "run"}]}, {"weights": 3}, {"output": "?"}]
)
def test_a_damaged_network_is_refused(damage):
    with pytest.raises(InputError):
        networks.decode_network(networks.encode_network(ARCHITECTURES["gru"]) | damage)


@pytest.mark.parametrize(
    ("operations", "cause"),
    [
        ([Affine("y", (("W", "input"),))], "W has shape"),
        ([Affine("y", (("V", "input"),))], "V is missing"),
        ([Affine("y", ((2, "input"),))], "2 is missing"),
        ([Affine("y", ((1, "input"),), ("b",))], "one size"),
        ([Product("y", "input", "later")], "before it is written"),
        ([Copy("y", ("input",), (1,))], "does not exist"),
        ([Copy("y", ("input",), (0,))] * 2, "written twice"),
        ([Activation("y", "input", "gelu")], "Unknown activation"),
        ([Delay("y", "input", 2)], "of 2 units"),
        ([], "never written"),
    ],
)
def test_an_ill_formed_list_names_its_fault(operations, cause):
    with pytest.raises(InputError, match=cause):
        Network(1, tuple(operations), "y", {"W": np.ones((2, 2)), "b": np.ones(2)})


def test_a_nan_weight_is_named():
    with pytest.raises(InputError, match="w3 holds NaN"):
        networks.scalar(w3=np.nan)


@pytest.mark.parametrize(("synchronous", "expected"), [(False, [1, 2, 3]), (True, [7, 1, 2])])
def test_synchronous_update_takes_a_tick_per_group(synchronous, expected):
    wiring = Wiring(1, synchronous=synchronous)
    wiring.group("first", 1, "identity", bias=False, initial=7)
    wiring.group("second", 1, "identity", bias=False)
    wiring.connect("input", "first", "second")
    network = wiring.build("second").with_weights({"input->first": 1, "first->second": 1})
    assert simulate(network, [1, 2, 3])[0].ravel().tolist() == expected


def test_a_context_sums_its_sources_and_inherits_their_start():
    wiring = Wiring(1)
    wiring.context("both", "a", "b")
    wiring.group("a", 1, "logistic", reset=False)
    wiring.group("b", 1, "tanh")
    network = wiring.build("both").with_weights({"b.bias": 1})
    assert simulate(network, [0, 0])[0].ravel() == pytest.approx([0.5, 0.5 + np.tanh(1)])
    assert [delay.reset for delay in network.delays] == [False, True]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda wiring: wiring.connect("input", "hiden"), "No group is named hiden"),
        (lambda wiring: wiring.connect("hidden", "input"), "Nothing can project"),
        (lambda wiring: wiring.group("hidden", 2), "already"),
        (lambda wiring: wiring.context("loop", "loop"), "its own source"),
    ],
)
def test_a_wiring_mistake_is_named(mistake, cause):
    wiring = Wiring(1)
    wiring.group("hidden", 2)
    with pytest.raises(InputError, match=cause):
        mistake(wiring)
        wiring.build("hidden")


def test_open_loop_narx_fed_its_own_outputs_is_closed_loop_narx():
    closed = networks.narx(2, 3, 1, 3, 2).randomised(0)
    opened = networks.narx(2, 3, 1, 3, 2, closed=False).with_weights(closed.weights)
    inputs = np.random.default_rng(0).normal(size=(8, 2))
    outputs = simulate(closed, inputs)[0]
    measured = np.vstack([[0], outputs[:-1]])
    np.testing.assert_allclose(simulate(opened, np.hstack([inputs, measured]))[0], outputs)
