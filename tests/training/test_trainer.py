import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from rnnproofs import networks
from rnnproofs.support import InputError
from rnnproofs.training import (
    RULES,
    Example,
    compiler,
    flatten,
    gradient,
    gradient_function,
    loss,
    rules,
    run,
    starting_points,
    sweeps,
    train,
)
from tests.networks.zoo import wirings
from tests.training.reference import examples_for

every_rule = pytest.mark.parametrize("rule", RULES)
NETWORK = networks.elman(1, 3, 1)
EXAMPLES = examples_for(NETWORK, 30, 11)


@every_rule
def test_the_seed_decides_the_result(rule):
    first, again, other = (
        train(NETWORK, EXAMPLES, rule, restarts=3, seed=seed, passes=5) for seed in (1, 1, 2)
    )
    assert first.losses == again.losses != other.losses
    assert len(set(first.losses)) == 3 and first.loss == min(first.losses) == min(first.history)
    assert [loss(network, EXAMPLES) for network in first.networks] == pytest.approx(first.losses)


@every_rule
def test_each_restart_is_a_run_of_its_own(rule):
    together = train(NETWORK, EXAMPLES, rule, restarts=3, passes=5)
    apart = [train(start, EXAMPLES, rule, passes=5) for start in starting_points(NETWORK, 3)]
    assert [run.history for run in together.restarts] == [run.history for run in apart]


@every_rule
@settings(max_examples=15)
@given(wirings())
def test_every_rule_learns_on_any_wiring(rule, network):
    examples = examples_for(network, 6, 3)
    result = train(network, examples, rule, passes=30)
    assert result.history[0] == pytest.approx(loss(network, examples))
    assert result.loss < result.history[0]


@every_rule
def test_frozen_weights_stay(rule):
    network = replace(networks.scalar(1, 1, 0.5), frozen=frozenset({"w3"}))
    weights = train(network, EXAMPLES, rule, restarts=2, passes=5).network.weights
    assert weights["w3"] == 0.5 and weights["w1"] != 1


@pytest.mark.parametrize("rule", ["lm", "truncated", "rtrl", "dekf"])
def test_continuous_training_does_not_see_the_boundaries(rule):
    (whole,) = examples_for(NETWORK, 90)
    parts = map(Example, np.split(whole.inputs, [7, 50]), np.split(whole.targets, [7, 50]))
    joined = train(NETWORK, parts, rule, passes=3, continuous=True)
    assert joined.history == pytest.approx(train(NETWORK, whole, rule, passes=3).history)


def test_a_goal_ends_all_restarts():
    result = train(NETWORK, EXAMPLES, restarts=50, goal=25)
    assert len(result.restarts) < 50 and result.history[-1] <= 25 < result.history[-2]


def test_validation_keeps_the_weights_from_before_overfitting():
    held_out = examples_for(NETWORK, 50, seed=1)
    plain, checked = train(NETWORK, EXAMPLES), train(NETWORK, EXAMPLES, validation=held_out)
    assert loss(checked.network, held_out) < loss(plain.network, held_out)
    assert checked.loss == pytest.approx(loss(checked.network, EXAMPLES))


@pytest.mark.parametrize("rule", ["bptt", "truncated", "rtrl"])
@pytest.mark.parametrize("rate", [5, 1e300])
def test_a_run_that_diverges_says_so_and_keeps_its_best_weights(rule, rate, capsys):
    result = train(NETWORK, EXAMPLES, rule, optimizer="descent", rate=rate)
    assert result.diverged and "diverged" in capsys.readouterr().err
    assert result.loss == pytest.approx(loss(result.network, EXAMPLES))
    assert result.loss <= result.history[0]


@every_rule
def test_a_start_that_overflows_loses_to_the_other_restarts(rule):
    network = networks.elman(1, 1, 1, "relu").randomised(0)
    network = network.with_weights({"rnn.weight_hh_l0": 1e100, "rnn.bias_ih_l0": 5})
    result = train(network, EXAMPLES, rule, restarts=2, passes=3)
    assert [restart.diverged for restart in result.restarts] == [True, False]
    assert result.best is result.restarts[1]


def test_ctrl_c_keeps_the_best_weights(monkeypatch):
    steps, descend = iter(range(25)), rules.descend

    def interrupting(*arguments):
        descend(*arguments)
        if next(steps, None) is None:
            raise KeyboardInterrupt

    monkeypatch.setattr(rules, "descend", interrupting)
    result = train(NETWORK, EXAMPLES, "bptt", restarts=5, passes=20)
    assert result.interrupted and [len(run.history) for run in result.restarts] == [21, 6]
    assert result.loss == pytest.approx(loss(result.network, EXAMPLES))


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_a_signal_stops_a_pass_that_would_take_hours():
    import signal

    network, series = networks.lstm(1, 64, 1), np.sin(np.arange(10**6))
    function = gradient_function(network.randomised(0), Example(series, series), "rtrl")
    gradient(NETWORK, EXAMPLES, "rtrl")
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
            function(flatten(network.randomised(0)))
    finally:
        signal.signal(signal.SIGVTALRM, previous)


@every_rule
def test_memory_does_not_grow_with_the_sequence(rule):
    def peak(length):
        examples = examples_for(NETWORK, length)
        tracemalloc.start()
        train(NETWORK, examples, rule, passes=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    train(NETWORK, EXAMPLES, rule, passes=1)
    assert peak(200_000) < 1.1 * peak(20_000)


def test_a_new_wiring_or_odd_arrays_need_no_new_compilation():
    column = np.arange(20, dtype=np.float32)[::2]
    column.flags.writeable = False
    for network in (networks.gru(1, 5, 1), networks.scalar(), networks.rtrn(1, 2)):
        train(network, Example(column, column), passes=2, decay=1)
        run(network, column, np.zeros(network.state_size, dtype=int))
    assert len(sweeps.evaluate.signatures) == 1


def test_the_cache_stamp_covers_every_file_with_compiled_code():
    folder = os.path.dirname(compiler.__file__)
    for name in os.listdir(folder):
        if name.endswith(".py"):
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                compiled = any(line.strip() in ("@kernel", "@subroutine") for line in file)
            assert not compiled or name[:-3] in compiler.SOURCES


def _fresh_run(prelude="", **environment):
    script = (
        f"{prelude}\nfrom rnnproofs import networks, training\n"
        "print(training.run(networks.scalar(b_y=3), [1])[0].item())"
    )
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.stdout == "3.0\n", done.stderr
    return done.stderr


@pytest.mark.slow
def test_the_first_compilation_is_announced_and_cached(tmp_path):
    assert _fresh_run(NUMBA_CACHE_DIR=str(tmp_path)).count("Compiling") == 1
    assert _fresh_run(NUMBA_CACHE_DIR=str(tmp_path)) == ""


@pytest.mark.slow
def test_it_works_where_no_cache_can_be_written():
    # Permissions do not bind root, so the folders are made to refuse Numba's probe instead.
    read_only = "import tempfile\ndef refuse(**_): raise PermissionError\n"
    assert "Compiling" in _fresh_run(read_only + "tempfile.TemporaryFile = refuse")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Example([1, 2], [1]), "2 ticks of inputs but 1"),
        (lambda: Example([np.nan], [1]), "inputs hold NaN"),
        (lambda: Example([1], [np.inf]), "targets hold infinity"),
        (lambda: Example([[1], [1, 2]], [1, 2]), "rows of equal length"),
        (lambda: Example(np.zeros((2, 3, 1)), np.zeros((2, 3, 1))), "list of examples"),
        (lambda: Example([1], [1], reset="no"), "True, False or None"),
        (lambda: train(NETWORK, []), "list of one or more"),
        (lambda: train(NETWORK, [1, 2, 3]), "Give an Example"),
        (lambda: train(NETWORK, Example([[1, 2]], [1])), "2 columns of inputs"),
        (lambda: train(NETWORK, Example([1], [np.nan])), "no tick has a target"),
        (lambda: train(NETWORK, EXAMPLES, validation=Example([1], [np.nan])), "validation"),
        (lambda: train(replace(NETWORK, frozen=frozenset(NETWORK.weights)), EXAMPLES), "frozen"),
        (lambda: train(NETWORK, EXAMPLES, "sgd"), "Use one of: lm"),
        (lambda: train(NETWORK, EXAMPLES, rate=0.1), "lm has no option rate"),
        (lambda: train(NETWORK, EXAMPLES, "bptt", rate=-1), "rate must be a number above 0"),
        (lambda: train(NETWORK, EXAMPLES, restarts=0), "restarts must be"),
        (lambda: train(NETWORK, EXAMPLES, restarts=None), "restarts must be"),
        (lambda: train(NETWORK, EXAMPLES, seed=-1), "seed must be"),
        (lambda: train(networks.lstm(1, 40, 1), EXAMPLES), "up to 4,000 weights"),
        (lambda: train(networks.lstm(1, 150, 1), EXAMPLES, "rtrl"), "derivatives"),
        (lambda: train(networks.lstm(1, 50, 1), EXAMPLES, "dekf", decoupled=False), "covariances"),
        (lambda: gradient(NETWORK, EXAMPLES, "truncated"), "Give ticks"),
        (lambda: gradient(NETWORK, EXAMPLES, "truncated", 0), "ticks must be"),
        (lambda: gradient(NETWORK, EXAMPLES, "lm"), "Unknown method"),
        (lambda: gradient_function(NETWORK, EXAMPLES)([1.0]), "vector of 22 weights"),
        (lambda: run(NETWORK, [1], [0]), "state needs 3 numbers"),
        (lambda: run(NETWORK, [[1, 2]]), "2 columns of inputs"),
    ],
)
def test_a_mistake_gets_its_cause(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
