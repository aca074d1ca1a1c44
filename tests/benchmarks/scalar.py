"""The one-unit map against mpmath and SciPy, and the time to decide a conjecture.

The peers are handed their brackets, and are not charged for finding them.
"""

import math
import subprocess
import sys
from statistics import median

import mpmath
import numpy as np
from scipy.optimize import brentq, elementwise

from rnnproofs import scalar
from rnnproofs.scalar.arrays import classify_array
from tests.benchmarks.timing import print_table, seconds

SOLVERS = ("anderson", "illinois", "pegasus", "ridder")
POINTS = 1_000_000
LOOPED = 50_000
CONJECTURES = [
    ("-2 < theta and abs(b) > 2.2956", "converges"),
    ("-2 < theta and abs(b) > 2.2955", "converges"),
    ("theta > 1 and b == b_l", "solutions == 2"),
    ("theta > 1 and b >= b_l", "solutions == 1"),
    ("theta > 1 and abs(b) >= theta", "solutions == 1"),
    ("theta < -2 and abs(b) < 1 and z0 > 0.5", "oscillates"),
]


def brackets(theta, b):
    """One bracket per root, cut at the critical points, and the point that each belongs to."""
    turn = np.arccosh(np.sqrt(np.maximum(theta, 1)))
    cuts = [np.where(theta > 1, np.clip((u - b) / theta, -1, 1), -1) for u in (-turn, turn)]
    ends = np.stack([-np.ones_like(b), *cuts, np.ones_like(b)], axis=1)
    values = np.tanh(theta[:, None] * ends + b[:, None]) - ends
    points, pieces = np.nonzero(values[:, :-1] * values[:, 1:] < 0)
    return theta[points], b[points], ends[points, pieces], ends[points, pieces + 1]


def high_precision():
    theta, b = np.random.default_rng(0).uniform([-3, -1], [4, 1], (200, 2)).round(3).T
    texts = [(str(t), str(c)) for t, c in zip(theta, b)]
    ours = seconds(lambda: [scalar.fixed_points(t, c, 50) for t, c in texts])
    with mpmath.workdps(50):
        problems = [[mpmath.mpf(str(x)) for x in row] for row in zip(*brackets(theta, b))]

        def peer(solver):
            for t, c, *ends in problems:
                mpmath.findroot(
                    lambda z, t=t, c=c: mpmath.tanh(t * z + c) - z, ends, solver, verify=False
                )

        times = {solver: seconds(lambda solver=solver: peer(solver)) for solver in SOLVERS}
    return [
        [f"200 maps, 50 digits: findroot, {solver}", time, ours, time / ours]
        for solver, time in times.items()
    ]


def million():
    theta, b = np.random.default_rng(0).uniform(-4, 4, (2, POINTS))
    ours = seconds(lambda: classify_array(theta, b))
    gain, bias, lower, upper = brackets(theta, b)

    def vectorised():
        return elementwise.find_root(
            lambda z, t, c: np.tanh(t * z + c) - z, (lower, upper), args=(gain, bias)
        )

    def excess(z, t, c):
        return math.tanh(t * z + c) - z

    rows = np.column_stack(brackets(theta[:LOOPED], b[:LOOPED])).tolist()
    loop = seconds(lambda: [brentq(excess, low, high, (t, c)) for t, c, low, high in rows])
    times = {
        f"a brentq loop (scaled from {LOOPED:,})": loop * POINTS / LOOPED,
        "elementwise.find_root": seconds(vectorised, warm=False),
    }
    return [[f"a million points: {name}", time, ours, time / ours] for name, time in times.items()]


def conjectures():
    def run(given, then):
        command = [sys.executable, "-m", "rnnproofs", "prove", "--given", given, "--then", then]
        assert subprocess.run(command, capture_output=True).returncode in (0, 1)

    rows = [[*pair, seconds(lambda pair=pair: run(*pair), repeats=1)] for pair in CONJECTURES]
    return [*rows, ["median", "", median(row[2] for row in rows)]]


if __name__ == "__main__":
    print_table(["Workload and peer", "Peer, s", "Ours, s", "Ratio"], high_precision() + million())
    print()
    print_table(["Given", "Then", "Whole command, s"], conjectures())
