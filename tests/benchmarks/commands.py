"""Every command, timed whole and through the API, on a small and a large input.

    python -m tests.benchmarks.commands [commands] [sweep]

Cold is the first run with an empty compilation cache. The API's time is that of a second call.
"""

import os
import shlex
import subprocess
import sys
from contextlib import chdir
from functools import partial
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import rnnproofs
from rnnproofs import networks
from tests.benchmarks.timing import print_table, seconds

HOLD = {"loop": "hold", "input": "0", "activation": "tanh"}
CALLS = [
    ("verify", ["eq-13"], {}),
    ("verify", [], {}),
    ("verify", [], {"report": "report.html"}),
    ("classify", [], {"theta": "1.3", "b": "0.1", "z0": "0"}),
    ("classify", [], {"theta": "-2", "b": "0.5", "z0": "0", "digits": 10_000}),
    ("prove", [], {"given": "-2 < theta and abs(b) > 2.2956", "then": "converges"}),
    ("arma", [], {}),
    ("arma", [], {"depth": 100}),
    ("fit", ["example"], {}),
    ("fit", ["rows-100000.csv"], {}),
    ("fit", ["example"], {"network": "lstm"}),
    ("analyze", ["units-2.npz"], HOLD | {"certificate": "proof-2.json"}),
    ("analyze", ["units-16.npz"], HOLD | {"certificate": "proof-16.json"}),
    ("recheck", ["proof-2.json"], {}),
    ("recheck", ["proof-16.json"], {}),
    ("sweep", ["units-2.npz"], HOLD | {"vary": "input[0]=-1:1:5"}),
    ("sweep", ["units-2.npz"], HOLD | {"vary": "input[0]=-1:1:500"}),
]


def write_inputs():
    generator = np.random.default_rng(7)
    for units in (2, 12, 16):
        weights = networks.elman(1, units, 1).randomised(7).weights
        recurrent = 3 * generator.standard_normal((units, units)) / np.sqrt(units)
        np.savez(f"units-{units}.npz", **{**weights, "rnn.weight_hh_l0": recurrent})
    np.savetxt("rows-100000.csv", np.sin(np.arange(10**5) / 9) + generator.normal(0, 0.1, 10**5))


def whole_command(arguments, cache):
    """The wall time, and the peak memory in MB of its largest process."""
    if arguments[0] == "sweep":
        arguments = [*arguments, f"--out={perf_counter()}.jsonl"]
    start = perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "rnnproofs", *arguments],
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return perf_counter() - start, usage.ru_maxrss // 1024


def spelled(name, values, options):
    return [name, *values, *(f"--{option}={value}" for option, value in options.items())]


def commands():
    rows = [["`--help`", "", *whole_command(["--help"], "cache"), ""]]
    for number, (name, values, options) in enumerate(CALLS):
        arguments = spelled(name, values, options)
        cold, _ = whole_command(arguments, f"cache-{number}")
        warm, memory = whole_command(arguments, f"cache-{number}")
        shown = spelled(name, values, {k: v for k, v in options.items() if k not in HOLD})
        rows.append([f"`{shlex.join(shown)}`", cold, warm, memory])
    # Last, because a command's peak memory would include that of this process.
    for row, (name, values, options) in zip(rows[1:], CALLS):
        row.append(seconds(partial(getattr(rnnproofs, name), *values, **options), repeats=1))
    print_table(["Command", "Cold, s", "Warm, s", "Memory, MB", "API, s"], rows)


def sweep():
    arguments = spelled("sweep", ["units-12.npz"], HOLD | {"vary": "input[0]=-1:1:400"})
    whole_command(spelled("analyze", ["units-12.npz"], HOLD), "cache")
    one, two = (whole_command([*arguments, f"--jobs={jobs}"], "cache")[0] for jobs in (1, 2))
    header = ["Sweep", "One job, s", "Two jobs, s", "Speed-up"]
    print_table(header, [["400 analyses of 12 units", one, two, one / two]])


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        for part in sys.argv[1:] or ["commands", "sweep"]:
            {"commands": commands, "sweep": sweep}[part]()
