"""Networks that learn a 3-bit flip-flop, and the proof of all their fixed points.

python -m tests.benchmarks.flip_flop [small | medium | beyond | large | KIND:UNITS:BUDGET ...]
"""

from argparse import ArgumentParser

import numpy as np

from rnnproofs import networks
from rnnproofs.training import Example, train
from tests.benchmarks.proofs import COLUMNS, measured, warm_up
from tests.benchmarks.timing import print_table

BUILDERS = {"tanh": networks.elman, "gru": networks.gru, "lstm": networks.lstm}
PARTS = {
    "small": ["tanh:32:20", "gru:8:20", "lstm:8:20"],
    "medium": ["tanh:64:120", "gru:16:120", "lstm:16:120"],
    "beyond": ["tanh:128:120", "gru:20:120", "gru:24:120", "lstm:20:120", "lstm:24:120"],
    "large": ["tanh:256:20"],
}
BITS, TICKS, SEQUENCES = 3, 60, 32


def examples(seed):
    """Rare pulses of either sign. Each output must hold the sign of its input's last pulse."""
    random = np.random.default_rng(seed)
    pulses = random.choice([-1.0, 0.0, 1.0], (SEQUENCES, TICKS, BITS), p=[0.04, 0.92, 0.04])
    pulses[:, 0] = random.choice([-1.0, 1.0], (SEQUENCES, BITS))
    last = np.maximum.accumulate((pulses != 0) * np.arange(TICKS)[:, None], axis=1)
    return list(map(Example, pulses, np.take_along_axis(pulses, last, axis=1)))


def learned(kind, units, seed=0):
    """The trained network, and its mean squared error."""
    network = BUILDERS[kind](BITS, units, BITS)
    size = SEQUENCES * TICKS * BITS
    training = train(
        network, examples(seed), "bptt", seed=seed, passes=3000, rate=0.01, goal=1e-3 * size
    )
    return training.network, training.loss / size


def rows(names):
    for name in names:
        kind, units, budget = name.split(":")
        network, error = learned(kind, int(units))
        yield [kind, units, budget, error, *measured(network, float(budget)).values()]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["small", "medium", "large"])
    names = [name for part in parser.parse_args().parts for name in PARTS.get(part, [part])]
    warm_up()
    print_table(["Cell", "Units", "Budget, s", "Training error", *COLUMNS], rows(names))


if __name__ == "__main__":
    main()
