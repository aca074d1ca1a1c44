"""Timing and table printing for the benchmarks."""

from statistics import median
from time import perf_counter


def seconds(work, repeats=3, warm=True):
    """The median wall time of a call, after one unmeasured call if `warm`."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def print_table(header, rows):
    """Print rows as a Markdown table, with floats to three significant digits."""
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
