"""The time, size and memory of one proof of all fixed points, and of its recheck."""

import resource
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import rnnproofs
from tests.dynamics.rooted import driven, random_weights

COLUMNS = [
    "Points",
    "Complete",
    "Widest box",
    "Proof, s",
    "File, MB",
    "Recheck / proof",
    "Peak, MB",
]


def analysed(network, budget, **options):
    """The analysis with the input held at zero, and its time, the check in floats included."""
    start = perf_counter()
    held = np.zeros(network.inputs)
    analysis = rnnproofs.analyze(network, input=held, only="fixed-points", budget=budget, **options)
    return analysis, perf_counter() - start


def warm_up():
    """Load the compiled code."""
    analysed(driven(*random_weights(4, 0)), 20)


def measured(network, budget):
    """The values of COLUMNS. The peak is that of this process so far."""
    analysis, elapsed = analysed(network, budget)
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof.json")
        analysis.certificate.save(path)
        start = perf_counter()
        recheck = rnnproofs.recheck(path)
        ratio, size = (perf_counter() - start) / elapsed, path.stat().st_size / 1e6
    assert recheck.accepted, recheck.reason
    points, peak = analysis.census.fixed_points, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    widest = max((np.ptp(point.state, axis=1).max() for point in points), default=0.0)
    values = len(points), analysis.census.complete, widest, elapsed, size, ratio, peak // 1024
    return dict(zip(COLUMNS, values))
