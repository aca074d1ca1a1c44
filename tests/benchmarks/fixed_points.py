"""All fixed points of z = tanh(W z + b), proved and checked, beside two peers.

python -m tests.benchmarks.fixed_points [--recheck] [--jobs N] [FAMILY:UNITS ...]

SciPy runs hybr from 1,024 starts and proves nothing. codac paves the cube with its
forward-backward contractor, and runs only up to 8 units: one 8-unit network takes it seconds.
"""

import json
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from importlib.util import find_spec
from statistics import median
from time import monotonic, perf_counter

import numpy as np
from scipy.optimize import root

from rnnproofs.certificates import ArbBalls
from rnnproofs.certificates.fixed_points import check_fixed_points
from tests.benchmarks.timing import print_table, seconds
from tests.dynamics.rooted import many_roots, plain, random_weights, searched

FAMILIES = {"random": random_weights, "many": many_roots}
PROOF_COLUMNS = ["Points", "Complete", "Proof, s", "Evidence, MB", "Arb / proof"]


def measured_proof(closed, budget, recheck, executor=None):
    """A row of PROOF_COLUMNS. The time includes the check in floats."""
    searched(plain(*random_weights(4, 0)))  # loads the compiled code
    start = perf_counter()
    search = searched(closed, monotonic() + budget, executor)
    found, evidence = search.findings(), search.evidence()
    elapsed = perf_counter() - start
    ratio = ""
    if recheck:
        ratio = seconds(lambda: check_fixed_points(closed, evidence, ArbBalls), 1, False) / elapsed
    return [len(found.lower), found.complete, elapsed, len(json.dumps(evidence)) / 1e6, ratio]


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
    default = ["random:4", "random:6", "random:12", "random:16", "random:20", "many:7"]
    parser.add_argument("networks", nargs="*", default=default)
    parser.add_argument("--recheck", action="store_true", help="time the check in Arb too")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    rows, summary = [], []
    with ProcessPoolExecutor(options.jobs) if options.jobs > 1 else nullcontext() as executor:
        for name in options.networks:
            family, units = name.split(":")
            times = []
            for seed in range(3):
                weights = FAMILIES[family](int(units), seed)
                proof = measured_proof(plain(*weights), 600, options.recheck, executor)
                found, scipy_time = scipy_search(*weights)
                small = family == "random" and int(units) <= 8 and find_spec("codac")
                rows.append(
                    [
                        name,
                        seed,
                        *proof,
                        found,
                        scipy_time,
                        codac_seconds(*weights) if small else "",
                    ]
                )
                times.append((proof[2], scipy_time))
            ours, theirs = map(median, zip(*times))
            summary.append([name, ours, theirs, ours / theirs])
    print_table(["Network", "Seed", *PROOF_COLUMNS, "SciPy's points", "SciPy, s", "codac, s"], rows)
    print()
    print_table(["Network", "Median proof, s", "Median SciPy, s", "Proof / SciPy"], summary)


if __name__ == "__main__":
    main()
