"""Training beside JAX, PyTorch and SciPy: python -m tests.benchmarks.training [TABLE ...]

Everything runs in float64 on one core, in steady state, and must give the same numbers.
"""

import math
import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from statistics import geometric_mean
from time import perf_counter

import numpy as np
from scipy.optimize import least_squares

from rnnproofs import networks, training
from rnnproofs.training import Example, flatten, gradient_function, starting_points, train
from tests.benchmarks import training_peers as peers
from tests.benchmarks.timing import print_table, seconds

# Units, sequences, ticks and restarts.
ELMAN = {
    "Elman 8, T = 1,000": (8, 1, 1000, 1),
    "the same, 16 restarts": (8, 1, 1000, 16),
    "Elman 32, T = 1,000": (32, 1, 1000, 1),
    "Elman 16, 64 sequences, T = 100": (16, 64, 100, 1),
}


def gradients():
    """Loss and gradient, by backpropagation through time and by the real-time rule."""
    rows = [_elman_row(name, *sizes) for name, sizes in ELMAN.items()]
    means = [geometric_mean(row[column] for row in rows) for column in (4, 5)]
    rows += [["geometric mean", "", "", "", *means], _real_time_row()]
    print_table(["Loss and gradient, ms", "rnnproofs", "JAX", "torch", "x JAX", "x torch"], rows)


def _elman_row(name, units, sequences, ticks, restarts):
    inputs, targets = np.random.default_rng(0).normal(size=(2, sequences, ticks, 1))
    starts = starting_points(networks.elman(1, units, 1), restarts)
    function = gradient_function(starts[0], list(map(Example, inputs, targets)))
    vectors = [flatten(start) for start in starts]
    return _compare(
        name,
        lambda: [function(vector)[1] for vector in vectors],
        [peers.jax_backpropagation(starts, inputs, targets, hoisted) for hoisted in (False, True)],
        peers.torch_backpropagation(starts, inputs, targets),
    )


def _real_time_row():
    inputs, targets = np.random.default_rng(0).normal(size=(2, 1000, 1))
    network = networks.elman(1, 8, 1).randomised(0, 0.5)
    function = gradient_function(network, Example(inputs, targets), "rtrl")
    vector = flatten(network)
    return _compare(
        "RTRL, Elman 8, T = 1,000",
        lambda: [function(vector)[1]],
        [peers.jax_real_time(network, inputs, targets)],
        peers.torch_real_time(network, inputs, targets),
    )


def _compare(name, ours, jax_forms, torch):
    """JAX gets the time of its quickest form."""
    for peer in (*jax_forms, torch):
        np.testing.assert_allclose(np.ravel(peer()), np.ravel(ours()), rtol=1e-7, atol=1e-8)
    own, jax = seconds(ours, 101), min(seconds(form, 101) for form in jax_forms)
    eager = seconds(torch, 3, warm=False)
    return [name, 1000 * own, 1000 * jax, 1000 * eager, jax / own, eager / own]


def fits():
    """The paper's one unit, from the same starts to the peer's best loss."""
    five = np.array([0.1, 0.3, 0.4, 0.45, 0.47])
    ticks = np.arange(3000)
    noise = np.random.default_rng(0).normal(0, 0.1, len(ticks))
    long = np.sin(0.3 * ticks) + 0.5 * np.sin(0.71 * ticks) + noise
    rows = [
        _race("5 points, 1,024 starts; JAX, 2,000 Adam steps", five, 1024, peers.jax_adam, 3),
        _race("the same; torch", five, 1024, peers.torch_adam, 1),
        _race("3,000 points, 8 starts; SciPy least_squares", long, 8, _scipy, 3),
    ]
    header = ["One unit, ms", "peer", "rnnproofs, to its loss", "x", "rnnproofs, every start", "x"]
    print_table(header, rows)


def _race(name, series, restarts, peer, repeats):
    network, example = networks.scalar(), Example(series[:-1], series[1:])
    theirs = peer(starting_points(network, restarts), series)
    goal = float(theirs()) * (1 + 1e-8) + 1e-28
    whole = partial(train, network, example, restarts=restarts)
    assert whole(goal=goal).loss <= goal
    slow = 1000 * seconds(theirs, repeats, warm=False)
    reached, finished = 1000 * seconds(partial(whole, goal=goal)), 1000 * seconds(whole)
    return [name, slow, reached, slow / reached, finished, slow / finished]


def _scipy(starts, series):
    """The residuals in plain floats, which for one unit is several times faster than NumPy."""
    inputs = series[:-1].tolist()

    def residuals(weights):
        w1, w2, w3, b_y, b_h = weights.tolist()
        h = 0.0
        states = [h := math.tanh(w2 * x + w3 * h + b_h) for x in inputs]
        return w1 * np.array(states) + b_y - series[1:]

    vectors = peers.unit_weights(starts)
    return lambda: min(2 * least_squares(residuals, vector).cost for vector in vectors)


def scaling():
    """One pass of each rule at two lengths. Memory is the peak beyond the example itself."""
    rows = []
    for rule in training.RULES:
        times, peaks = [], []
        for ticks in (10_000, 100_000):
            series = np.sin(0.3 * np.arange(ticks + 1))
            example = Example(series[:-1], series[1:])
            work = partial(train, networks.elman(1, 8, 1), example, rule, passes=1)
            times.append(1000 * seconds(work))
            tracemalloc.start()
            work()
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        rows.append([rule, *times, times[1] / times[0], *peaks])
    print_table(["Elman 8", "ms, T = 1e4", "ms, T = 1e5", "ratio", "MB, 1e4", "MB, 1e5"], rows)


def compilation():
    """A new process that trains by each rule in turn, with an empty cache and then a full one."""
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        for rule in training.RULES:
            script = (
                "from rnnproofs import networks, training as t;"
                f"t.train(networks.scalar(), t.Example([0, 1], [1, 0]), {rule!r})"
            )
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            row = [rule]
            for _ in range(2):
                start = perf_counter()
                subprocess.run([sys.executable, "-c", script], env=environment, check=True)
                row.append(perf_counter() - start)
            rows.append(row)
    print_table(["Whole process, s", "first run", "cached"], rows)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (gradients, fits, scaling, compilation)}
    for name in sys.argv[1:] or tables:
        tables[name]()
        print()
