"""One proof of all fixed points, alone and shared between two workers. It needs two idle cores.

python -m tests.benchmarks.parallel [--dask] [FAMILY:UNITS:SEED ...]

"Running" workers are there before the clock starts. "New" ones are started by the analysis.
"""

from argparse import ArgumentParser
from contextlib import contextmanager
from time import perf_counter

from rnnproofs.workflows.problem import pose
from rnnproofs.workflows.solving import solve
from rnnproofs.workflows.workers import workers
from tests.benchmarks.proofs import analysed, warm_up
from tests.benchmarks.timing import print_table
from tests.dynamics.rooted import driven, random_weights

BUDGET = 600
SCALES = {"random": 1, "steep": 4}  # of the random family's weights


@contextmanager
def cluster():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as local,
        workers(scheduler=local.scheduler_address) as executor,
    ):
        yield executor


def on_running_workers(network, pool):
    problem = pose(network, input=[0], only="fixed-points", budget=BUDGET)
    with pool as executor:
        solve(pose(network, input=[0], only="fixed-points", budget=5), executor)
        start = perf_counter()
        return solve(problem, executor), perf_counter() - start


def rows(name, dask):
    family, units, seed = name.split(":")
    weights, bias = random_weights(int(units), int(seed))
    network = driven(SCALES[family] * weights, bias)
    runs = {
        "none": analysed(network, BUDGET),
        "2 new": analysed(network, BUDGET, jobs=2),
        "2 running": on_running_workers(network, workers(2)),
    }
    if dask:
        runs["2 running, Dask"] = on_running_workers(network, cluster())
    for label, (analysis, elapsed) in runs.items():
        found = len(analysis.fixed_points), analysis.complete
        yield [name, label, *found, elapsed, runs["none"][1] / elapsed]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=["random:20:0", "steep:20:0"])
    parser.add_argument("--dask", action="store_true", help="use a local Dask cluster too")
    options = parser.parse_args()
    warm_up()
    header = ["Network", "Workers", "Points", "Complete", "Proof, s", "Speed-up"]
    print_table(header, [row for name in options.networks for row in rows(name, options.dask)])


if __name__ == "__main__":
    main()
