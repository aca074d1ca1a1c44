from dataclasses import replace

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnproofs import networks, symbolic
from rnnproofs.networks import RAMPS, Activation, Affine, Copy, Delay, Network, Product, Wiring
from rnnproofs.training import (
    Example,
    backpropagation,
    flatten,
    gradient,
    gradient_function,
    loss,
    run,
)
from tests.networks.zoo import ARCHITECTURES, wirings
from tests.training.reference import examples_for, precise_slopes

every_architecture = pytest.mark.parametrize("network", ARCHITECTURES.values(), ids=ARCHITECTURES)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-10)


def slopes(network, examples, method, ticks=None, **options):
    return gradient_function(network, examples, method, ticks, **options)(flatten(network))[1]


def assert_exact(network, examples, methods=("bptt", "rtrl", "truncated"), directions=None):
    weights = flatten(network)
    ways = np.eye(len(weights))
    if directions:
        ways = np.random.default_rng(1).normal(size=(directions, len(weights)))
    value, expected = precise_slopes(network, examples, ways)
    for method in methods:
        ticks = 1000 if method == "truncated" else None
        found, vector = gradient_function(network, examples, method, ticks)(weights)
        assert_close(found, value)
        assert_close(ways @ vector, expected)


@every_architecture
def test_every_method_gives_the_precise_derivative(network):
    assert_exact(network, examples_for(network, 4, 2))


@given(wirings())
def test_any_wiring_gives_the_precise_derivative(network):
    assert_exact(network, examples_for(network, 5), directions=4)


@given(wirings(), st.lists(st.sampled_from([None, True, False]), min_size=3, max_size=3))
def test_error_crosses_examples_only_through_groups_that_do_not_reset(network, resets):
    examples = [
        Example(example.inputs, example.targets, reset)
        for example, reset in zip(examples_for(network, 3, 1, 3), resets)
    ]
    assert_exact(network, examples, ("rtrl", "truncated"), directions=2)
    assert_close(gradient(network, examples)[0], loss(network, examples))


@st.composite
def operation_lists(draw):
    """Any operations in any order, with sizes on both sides of a whole vector."""
    sizes = st.sampled_from([1, 3, 4, 8])
    inputs = draw(st.sampled_from([0, 1, 4]))
    known = ({"input": inputs} if inputs else {}) | {"old0": draw(sizes), "old1": draw(sizes)}
    steps = [Delay(f"old{k}", f"new{k}", known[f"old{k}"], 0.3) for k in range(2)]
    weights = {}

    def group(size=None):
        return draw(st.sampled_from([name for name in known if size in (None, known[name])]))

    def affine(name, size):
        source = group()
        weights[name], weights[f"{name}.b"] = np.ones((size, known[source])), np.ones(size)
        signed = [(draw(st.sampled_from([1, -1])), group(size))] if size in known.values() else []
        return Affine(name, ((name, source), *signed), (f"{name}.b",)), size

    for name in "abcdef"[: draw(st.integers(1, 6))]:
        kind, source, size = draw(st.integers(0, 4)), group(), draw(sizes)
        if kind == 0:
            step, size = affine(name, size)
        elif kind == 1:
            step, size = Activation(name, source, "tanh"), known[source]
        elif kind == 2:
            step, size = Product(name, source, group(known[source])), known[source]
        else:
            sources = (source, group()) if kind == 3 else tuple(known)
            total = sum(known[source] for source in sources)
            first = draw(st.integers(0, total - 1))
            step = Copy(name, sources, tuple(k % total for k in range(first, first + size)))
        steps.append(step)
        known[name] = size
    output = name
    for k in range(2):
        steps += [affine(f"net{k}", known[f"old{k}"])[0], Activation(f"new{k}", f"net{k}", "tanh")]
    return Network(inputs, tuple(steps), output, weights).randomised(0, 0.5)


@settings(max_examples=100)
@given(operation_lists())
def test_any_operation_list_gives_the_precise_derivative(network):
    assert_exact(network, examples_for(network, 3, 3), directions=1)


def test_a_join_that_starts_at_the_input_passes_error_on():
    network = networks.rtrn(4, 8).randomised(0)
    assert_exact(network, examples_for(network, 3), directions=2)


@pytest.mark.parametrize("function", RAMPS)
def test_clipped_lines(function):
    network = networks.elman(2, 3, 1, function).randomised(3, scale=4)
    assert_exact(network, examples_for(network, 5))


@pytest.mark.parametrize("units", [4, 5, 8, 13, 29, 45])
def test_every_shape_of_tile(units):
    network = networks.gru(5, units, 6).randomised(units)
    examples = examples_for(network, *[7] * 13)
    outputs = [networks.simulate(network, example.inputs)[0] for example in examples]
    errors = np.array(outputs) - [example.targets for example in examples]
    value, vector = gradient_function(network, examples)(flatten(network))
    assert_close(value, np.nansum(errors**2))
    assert_close(vector, sum(slopes(network, example, "bptt") for example in examples))
    assert_close(slopes(network, examples[0], "rtrl"), slopes(network, examples[0], "bptt"))


def test_shared_weights_and_a_closed_loop():
    network = networks.window(networks.lstm(1, 2, 1).randomised(0), 3)
    assert_exact(network, examples_for(network, 3), directions=3)


def test_frozen_weights_have_no_gradient_but_pass_error_on():
    whole = ARCHITECTURES["state-space"]
    network, examples = replace(whole, frozen=frozenset({"W_a", "C"})), examples_for(whole, 5)
    assert set(gradient(network, examples)[1]) == {"W_b", "b"}
    assert_exact(network, examples)


@pytest.mark.parametrize("lengths", [(128,), (200, 200, 200), (0, 70, 0, 1, 129)])
def test_long_examples_are_swept_in_pieces(monkeypatch, lengths):
    monkeypatch.setattr(backpropagation, "TAPE_NUMBERS", 1)
    network = ARCHITECTURES["lstm"]
    examples = examples_for(network, *lengths)
    assert_close(slopes(network, examples, "bptt"), slopes(network, examples, "rtrl"))


def test_one_sweep_per_example_carries_the_state_but_not_the_error():
    network = networks.scalar(0.7, -0.4, 0.9, 0.1, 0.2)
    first, second = examples_for(network, 4, 3)
    (delay,), (state,) = network.delays, run(network, first.inputs)[1]
    steps = tuple(replace(op, initial=state) if op is delay else op for op in network.operations)
    later = slopes(replace(network, operations=steps), second, "bptt")
    found = slopes(network, [first, second], "bptt", continuous=True)
    assert_close(found, slopes(network, first, "bptt") + later)


@pytest.mark.parametrize("ticks", [1, 2, 5])
def test_truncation_sends_each_error_back_so_far_and_no_farther(ticks):
    network = networks.scalar(0.7, -0.4, 0.9, 0.1, 0.2)
    (example,), (delay,) = examples_for(network, 60), network.delays
    expected = 0
    for end in range(1, 61):
        start = max(0, end - ticks)
        (state,) = run(network, example.inputs[:start])[1]
        steps = [replace(op, initial=state) if op is delay else op for op in network.operations]
        last_only = np.append(np.full(end - start - 1, np.nan), example.targets[end - 1])
        piece = Example(example.inputs[start:end], last_only)
        expected += slopes(replace(network, operations=tuple(steps)), piece, "bptt")
    assert_close(slopes(network, example, "truncated", ticks), expected)
    thirds = map(Example, np.split(example.inputs, 3), np.split(example.targets, 3))
    assert_close(slopes(network, thirds, "truncated", ticks, continuous=True), expected)


def test_the_papers_gradient_is_sympys():
    network, series = networks.scalar(0.7, -0.4, 0.9, 0.1, 0.2), [0.1, 0.5, -0.3, 0.8, 0.2]
    outputs = symbolic.run(network, series[:-1]).outputs
    error = sum((y[0] - x) ** 2 for y, x in zip(outputs, series[1:]))
    point = {sympy.Symbol(name): tensor.item() for name, tensor in network.weights.items()}
    found = gradient(network, Example(series[:-1], series[1:]))[1]
    for symbol in point:
        assert_close(found[symbol.name].item(), float(error.diff(symbol).xreplace(point)))


@pytest.mark.parametrize(
    ("builder", "module"), [("elman", "RNN"), ("gru", "GRU"), ("lstm", "LSTM")]
)
def test_outputs_and_gradients_are_pytorchs(builder, module):
    torch = pytest.importorskip("torch")
    network = getattr(networks, builder)(3, [5, 5], 2).randomised(0)
    parts = {"rnn": getattr(torch.nn, module)(3, 5, num_layers=2), "fc": torch.nn.Linear(5, 2)}
    model = torch.nn.ModuleDict(parts).double()
    model.load_state_dict({name: torch.tensor(w) for name, w in network.weights.items()})
    inputs, targets = np.split(np.random.default_rng(0).normal(size=(40, 5)), [3], axis=1)
    outputs = model.fc(model.rnn(torch.tensor(inputs))[0])
    ((outputs - torch.tensor(targets)) ** 2).sum().backward()
    assert_close(run(network, inputs)[0], outputs.detach().numpy())
    for method in ("bptt", "rtrl"):
        found = gradient(network, Example(inputs, targets), method)[1]
        for name, parameter in model.named_parameters():
            assert_close(found[name], parameter.grad.numpy())


@every_architecture
def test_the_compiled_run_is_the_plain_one(network):
    random = np.random.default_rng(0)
    inputs, state = random.normal(size=(70, network.inputs)), random.random(network.state_size)
    for found, expected in zip(
        run(network, inputs, state), networks.simulate(network, inputs, state)
    ):
        assert_close(found, expected)


def test_a_million_steps_in_closed_loop():
    closed = networks.carry(networks.scalar(1, -2, 0))
    outputs, _ = run(closed, np.empty((10**6, 0)), np.full(closed.state_size, 0.5))
    assert_close(sorted(outputs[-2:, 0]), [-0.9575040240772688, 0.9575040240772688])


@pytest.mark.parametrize(
    ("function", "exact"), [("tanh", np.tanh), ("logistic", lambda x: 1 / (1 + np.exp(-x)))]
)
def test_activations_are_right_to_a_few_units_in_the_last_place(function, exact):
    wiring = Wiring(1)
    wiring.group("y", 1, function, bias=False)
    wiring.connect("input", "y")
    network = wiring.build("y").with_weights({"input->y": 1})
    sizes = np.concatenate([np.geomspace(1e-300, 700, 5000), np.linspace(0, 25, 50_000)])
    x = np.concatenate([sizes, -sizes, [1e308]])
    found = run(network, x)[0][:, 0]
    np.testing.assert_array_max_ulp(found, exact(x), 6)
    assert abs(found).max() == 1
