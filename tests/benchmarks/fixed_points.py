"""All fixed points of z = tanh(W z + b), proved and checked, beside two peers.

python -m tests.benchmarks.fixed_points [FAMILY:UNITS ...]

SciPy runs hybr from 1,024 starts and proves nothing. codac paves the cube with its
forward-backward contractor, and runs only up to 8 units: one 8-unit network takes it seconds.
"""

from argparse import ArgumentParser
from importlib.util import find_spec
from statistics import median
from time import perf_counter

import numpy as np
from scipy.optimize import root

from tests.benchmarks.proofs import COLUMNS, measured, warm_up
from tests.benchmarks.timing import print_table, seconds
from tests.dynamics.rooted import driven, many_roots, random_weights

FAMILIES = {"random": random_weights, "many": many_roots}
NETWORKS = ["random:4", "random:8", "random:12", "random:16", "random:20", "many:7"]


def scipy_search(weights, bias):
    """How many points SciPy finds, and its time."""
    identity = np.eye(len(bias))

    def residual(z):
        values = np.tanh(weights @ z + bias)
        return values - z, (1 - values**2)[:, None] * weights - identity

    start = perf_counter()
    starts = np.random.default_rng(0).uniform(-1, 1, (1024, len(bias)))
    results = [root(residual, z, jac=True, method="hybr") for z in starts]
    points = {tuple(np.round(result.x, 5) + 0.0) for result in results if result.success}
    return len(points), perf_counter() - start


def codac_seconds(weights, bias):
    """codac's time to pave the cube down to boxes of width 1e-6."""
    import codac

    size = len(bias)
    z = codac.VectorVar(size)
    rows = (
        codac.tanh(sum((float(w) * z[j] for j, w in enumerate(row)), float(b))) - z[i]
        for i, (row, b) in enumerate(zip(weights, bias))
    )
    contractor = codac.CtcInverse(
        codac.AnalyticFunction([z], codac.vec(*rows)), codac.IntervalVector.zero(size)
    )
    return seconds(
        lambda: codac.pave(codac.IntervalVector([[-1, 1]] * size), contractor, 1e-6), 1, False
    )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    names, rows, summary = parser.parse_args().networks, [], []
    warm_up()
    for name in names:
        family, units = name.split(":")
        small, times = family == "random" and int(units) <= 8 and find_spec("codac"), []
        for seed in range(3):
            weights = FAMILIES[family](int(units), seed)
            proof, (found, scipy_time) = measured(driven(*weights), 600), scipy_search(*weights)
            codac_time = codac_seconds(*weights) if small else ""
            rows.append([name, seed, *proof.values(), found, scipy_time, codac_time])
            times.append((proof["Proof, s"], scipy_time, codac_time))
        ours, scipy_time, codac_time = map(median, zip(*times))
        summary.append([name, ours, scipy_time, ours / scipy_time, codac_time])
    print_table(["Network", "Seed", *COLUMNS, "SciPy's points", "SciPy, s", "codac, s"], rows)
    print("\nMedians\n")
    print_table(["Network", "Proof, s", "SciPy, s", "Proof / SciPy", "codac, s"], summary)


if __name__ == "__main__":
    main()
