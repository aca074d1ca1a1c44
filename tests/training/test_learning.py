import numpy as np
import pytest

from rnnproofs import networks
from rnnproofs.training import RULES, Example, flatten, gradient_function, loss, run, train
from tests.training.reference import examples_for

FORECASTERS = {
    "scalar": networks.scalar(),
    "state-space": networks.state_space(1, 4, 1),
    "elman": networks.elman(1, 4, 1),
    "jordan": networks.jordan(1, 4, 1),
    "context-chain": networks.context_chain(1, 4, 1),
    "narx": networks.narx(1, 4, 1),
    "rmlp": networks.rmlp(1, 4, 1),
    "second-order": networks.second_order(1, 4, 1, "tanh", first_order=True),
    "rtrn": networks.rtrn(1, 4),
    "gru": networks.gru(1, 4, 1),
    "lstm": networks.lstm(1, 4, 1),
}


def two_sines(first=0.3, second=0.71, length=200):
    series = np.sin(first * np.arange(length)) + 0.5 * np.sin(second * np.arange(length))
    return (series - series.mean()) / series.std()


def assert_halves_the_naive_error(name, rule, series, goal):
    if name == "rtrn":
        series = 0.5 + 0.4 * series / abs(series).max()  # its outputs are logistic
    half = np.sum(np.diff(series) ** 2) / 2
    example = Example(series[:-1], series[1:])
    result = train(FORECASTERS[name], example, rule, goal=half if goal else None)
    assert result.loss <= half and not result.diverged
    assert result.loss == pytest.approx(loss(result.network, example))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", FORECASTERS)
def test_the_defaults_halve_the_error_of_repeating_the_last_value(name, rule):
    assert_halves_the_naive_error(name, rule, two_sines(), goal=True)


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", FORECASTERS)
@pytest.mark.parametrize("shape", [(0.157, 0.37, 400), (0.063, 0.17, 2000), (0.25, 0.9, 120)])
def test_the_defaults_also_suit_slow_and_quick_series(name, rule, shape):
    assert_halves_the_naive_error(name, rule, two_sines(*shape), goal=False)


def recall(seed):
    """After two ticks of noise, report the first input. Nothing else has a target."""
    inputs = np.random.default_rng(seed).choice([-1.0, 1.0], size=(64, 3, 1))
    return [Example(row, [np.nan, np.nan, row[0, 0]]) for row in inputs]


def test_recall_is_learned_at_depth_three_but_not_at_depth_one():
    def errors(ticks):
        network = networks.elman(1, 2, 1)
        result = train(network, recall(0), "truncated", ticks=ticks, restarts=9, passes=30)
        return np.median([loss(learned, recall(1)) / 64 for learned in result.networks])

    assert 10 * errors(3) < 0.03 < errors(1)


def plant(seed):
    u, y = np.random.default_rng(seed).uniform(-1, 1, 400), np.zeros(401)
    for t in range(400):
        y[t + 1] = y[t] / (1 + y[t] ** 2) + u[t] ** 3
    return u, y


def test_narx_identifies_a_plant_in_open_loop_and_follows_it_in_closed_loop():
    u, y = plant(0)
    open_loop = networks.narx(1, 8, 1, input_lags=1, output_lags=1, closed=False)
    result = train(open_loop, Example(np.column_stack([u, y[:-1]]), y[1:]), restarts=2)
    closed = networks.narx(1, 8, 1, 1, 1).with_weights(result.network.weights)
    u, y = plant(1)
    assert np.std(run(closed, u)[0][:, 0] - y[1:]) < 0.01 * np.std(y)


@pytest.mark.parametrize("seed", range(5))
def test_the_kalman_filter_needs_fewer_passes_than_rtrl(seed):
    series = two_sines()
    example = Example(series[:-1], series[1:])

    def passes(rule):
        result = train(FORECASTERS["elman"], example, rule, seed=seed, goal=2)
        return len(result.history) - 1 if result.loss <= 2 else np.inf

    assert passes("dekf") < passes("rtrl")


def test_levenberg_marquardt_recovers_a_network_exactly():
    teacher, inputs = networks.scalar(0.8, 1.1, -0.6, 0.2, 0.3), two_sines()
    result = train(networks.scalar(), Example(inputs, run(teacher, inputs)[0]), restarts=4)
    assert result.loss < 1e-24
    assert result.network.weights["w3"].item() == pytest.approx(-0.6, abs=1e-10)
    assert np.all(np.diff(result.history) < 0)


@pytest.mark.parametrize("rule", ["lm", "bptt"])
def test_decay_ends_where_the_penalised_gradient_vanishes(rule):
    network = networks.state_space(2, 3, 2)
    examples = examples_for(network, 40, 7, 0, 33)
    weights = flatten(train(network, examples, rule, decay=6).network)
    slopes = gradient_function(network, examples)(weights)[1]
    assert abs(slopes).max() > 0.3
    assert abs(slopes + 2 * 6 * weights).max() < 0.01


def test_adam_is_pytorchs():
    torch = pytest.importorskip("torch")
    network = networks.elman(1, 3, 1).randomised(0)
    examples = examples_for(network, 20)
    function, weights = gradient_function(network, examples), torch.tensor(flatten(network))
    optimizer = torch.optim.Adam([weights], lr=0.01)
    for _ in range(20):
        weights.grad = torch.tensor(function(weights.numpy())[1])
        optimizer.step()
    result = train(network, examples, "bptt", rate=0.01, passes=20)
    np.testing.assert_allclose(flatten(result.best.last), weights.numpy(), atol=1e-12)


@pytest.mark.parametrize("decoupled", [True, False])
def test_the_kalman_filter_fits_many_masked_linear_outputs_by_least_squares(decoupled):
    wiring = networks.Wiring(5)
    wiring.group("y", 9, "identity", bias=False)
    wiring.connect("input", "y")
    network = wiring.build("y").randomised(0)
    (example,) = examples_for(network, 300)
    result = train(network, example, "dekf", passes=1, covariance=1, drift=0, decoupled=decoupled)
    rows = zip(network.weights["input->y"], result.best.last.weights["input->y"], example.targets.T)
    for prior, learned, targets in rows:
        x, y = example.inputs[~np.isnan(targets)], targets[~np.isnan(targets)]
        expected = np.linalg.solve(x.T @ x + np.eye(5), x.T @ y + prior)
        np.testing.assert_allclose(learned, expected, atol=1e-12)
