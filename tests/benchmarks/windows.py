"""Window forecasters trained in PyTorch, analysed from their files and rechecked in Arb.

python -m tests.benchmarks.windows [--recheck] [CELL:LAYERS:UNITS:WINDOW:BUDGET ...]

Each model learns one step ahead of an AR(2) series, whose best forecast is a damped spiral. We know
of no other tool that proves a fate, so beside ours stands PyTorch's forecast, with no proof.
"""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import rnnproofs
from tests.benchmarks.timing import print_table, seconds

COLUMNS = ["Model", "PyTorch's step 1,000", "PyTorch, s", "Limit", "Settles after", "Fate, s"]
COLUMNS += ["Points", "Complete", "All, s", "Peak, GB", "Recheck, s"]


def swings():
    """600 rows in 0..1 of swings about 12 steps long, driven by noise."""
    values = np.random.default_rng(0).normal(size=600)
    for k in range(2, 600):
        values[k] += 1.65 * values[k - 1] - 0.9 * values[k - 2]
    return ((values - values.min()) / np.ptp(values))[:, None]


def train(path, series, cell, layers, units, window, epochs=20, **options):
    """Save a trained model. Return step 1,000 of its forecast, and the time to reach that."""
    import torch

    torch.manual_seed(0)
    rnn = getattr(torch.nn, cell)(series.shape[1], units, layers, batch_first=True, **options)
    model = torch.nn.ModuleDict({"rnn": rnn, "fc": torch.nn.Linear(units, series.shape[1])})

    def predict(windows):
        return model.fc(rnn(windows)[0][:, -1])

    examples = torch.tensor(series).float().unfold(0, window + 1, 1).mT
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(epochs):
        for batch in examples[torch.randperm(len(examples))].split(32):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(predict(batch[:, :-1]), batch[:, -1]).backward()
            optimiser.step()
    np.savez(path, **model.state_dict())
    start, values = perf_counter(), examples[-1:, 1:]
    with torch.no_grad():
        for _ in range(1000):
            values = torch.cat([values[:, 1:], predict(values)[:, None]], dim=1)
    return values[0, -1, 0].item(), perf_counter() - start


def measure(path, window, budget, recheck):
    """The columns from "Limit" on. The fate is timed alone, then the whole analysis."""
    options = {"window": window, "series": swings(), "scale": "none", "budget": budget}
    fate_time = seconds(lambda: rnnproofs.analyze(path, only="fate", **options), 1, False)
    start = perf_counter()
    analysis = rnnproofs.analyze(path, **options)
    elapsed, peak = perf_counter() - start, getrusage(RUSAGE_SELF).ru_maxrss / 2**20
    fate, checked = analysis.fate, ""
    if recheck:
        start = perf_counter()
        accepted = rnnproofs.recheck(analysis.certificate).exit_code == 0
        checked = perf_counter() - start if accepted else "rejected"
    limit = f"{np.mean(fate.limit):.6g}" if fate.kind == "fixed-point" else fate.kind
    points = len(analysis.fixed_points)
    return [limit, fate.settles_after, fate_time, points, analysis.complete, elapsed, peak, checked]


def main():
    parser = ArgumentParser(description=__doc__)
    default = ["LSTM:1:64:12:20", "GRU:1:128:24:20", "LSTM:2:64:60:120"]
    parser.add_argument("models", nargs="*", default=default)
    parser.add_argument("--recheck", action="store_true", help="time the check in Arb too")
    options, rows = parser.parse_args(), []
    # A process for each task keeps PyTorch and earlier models out of the peak memory.
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        path = Path(folder) / "model.npz"
        for name in options.models:
            cell, *numbers = name.split(":")
            layers, units, window, budget = map(int, numbers)
            end, time = pool.submit(train, path, swings(), cell, layers, units, window).result()
            ours = pool.submit(measure, path, window, budget, options.recheck).result()
            rows.append([f"{cell} {layers} x {units}, window {window}", f"{end:.6g}", time, *ours])
    print_table(COLUMNS, rows)


if __name__ == "__main__":
    main()
