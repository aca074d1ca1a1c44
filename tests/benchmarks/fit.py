"""Fitting a series: the whole command, the race with SciPy, and growth up to a million rows."""

import os
import subprocess
import sys
import tempfile
from math import tanh
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.optimize import least_squares

from rnnproofs.networks import scalar
from rnnproofs.training import Example, starting_points, train
from rnnproofs.training.forecasting import NETWORKS
from rnnproofs.training.forecasting.one_unit import along_valley
from tests.benchmarks.timing import print_table, seconds
from tests.training.series import noisy

NAMES = ("w1", "w2", "w3", "b_y", "b_h")
STARTS = 8
# The child reads the size of its own memory, which a forked parent's would otherwise hide.
COMMAND = """
import atexit, sys
from rnnproofs.cli import main
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
main()
"""


def command(rows, folder, network="scalar"):
    """The seconds and peak megabytes of a fit, as a new process that caches its kernels here."""
    path = Path(folder) / f"{rows}.csv"
    times = np.datetime64("2020-01-01T00:00") + np.arange(rows)
    path.write_text("time,x\n" + "".join(f"{t},{x:.4f}\n" for t, x in zip(times, noisy(rows))))
    script = COMMAND if os.path.exists("/proc/self/status") else COMMAND.replace("atexit.reg", "#")
    start = perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", script, "fit", path, "--network", network],
        env=os.environ | {"NUMBA_CACHE_DIR": folder},
        capture_output=True,
        text=True,
        check=True,
    )
    peak = done.stderr.partition("VmHWM:")[2].split()
    return perf_counter() - start, int(peak[0]) // 1024 if peak else "?"


def residuals(weights, inputs, targets):
    """The one-step errors, as a user of SciPy would write them."""
    w1, w2, w3, b_y, b_h = weights.tolist()
    h, states = 0.0, []
    for x in inputs:
        h = tanh(w2 * x + w3 * h + b_h)
        states.append(h)
    return w1 * np.array(states) + b_y - targets


def race(name, values):
    """The time that each side takes to reach SciPy's best loss, from the same starts."""
    rows = (values - values.mean()) / values.std()
    data, ends, start = (rows[:-1].tolist(), rows[1:]), [], perf_counter()
    for network in starting_points(scalar(), STARTS):
        weights = [network.weights[name].item() for name in NAMES]
        loss = 2 * least_squares(residuals, weights, args=data).cost
        ends.append((loss, perf_counter() - start))
    goal = min(ends)[0] * (1 + 1e-6)
    theirs = next(time for loss, time in ends if loss <= goal)

    def ours():
        return train(
            scalar(), Example(rows[:-1], rows[1:]), restarts=STARTS, goal=goal, method=along_valley
        )

    time = seconds(ours)
    return name, f"{min(ends)[0]:.4f}", f"{ours().loss:.4f}", theirs, time, theirs / time


def main():
    saturated = 3 * np.tanh((noisy(3000, 1) - 100) / 15)
    cycle = np.sin(np.arange(3000) / 8) + noisy(3000, 2) / 60
    series = {"ARMA": noisy(3000), "saturated": saturated, "noisy cycle": cycle}
    print_table(
        ["3,000 points", "SciPy's loss", "our loss", "SciPy, s", "ours, s", "ratio"],
        [race(name, values) for name, values in series.items()],
    )
    print()
    with tempfile.TemporaryDirectory() as folder:
        runs = [("scalar", 3000, "first")]
        runs += [("scalar", rows, "later") for rows in (3000, 100_000, 1_000_000)]
        runs += [("elman", 3000, "first")]
        runs += [(network, 3000, "later") for network in NETWORKS[1:]]
        runs += [("elman", rows, "later") for rows in (100_000, 1_000_000)]
        print_table(
            ["rnnproofs fit --network", "rows", "run", "seconds", "peak MB"],
            ([name, f"{rows:,}", run, *command(rows, folder, name)] for name, rows, run in runs),
        )


if __name__ == "__main__":
    main()
