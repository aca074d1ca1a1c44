"""Networks that learn a 3-bit flip-flop, and the proof of all their fixed points.

python -m tests.benchmarks.flip_flop [--budget SECONDS] [KIND:UNITS ...]
"""

from argparse import ArgumentParser

import numpy as np

from rnnproofs import networks
from rnnproofs.training import Example, train
from tests.benchmarks.fixed_points import PROOF_COLUMNS, measured_proof
from tests.benchmarks.timing import print_table

BUILDERS = {"tanh": networks.elman, "gru": networks.gru, "lstm": networks.lstm}
BITS, TICKS, SEQUENCES = 3, 60, 32


def examples(seed):
    """Rare pulses of either sign. Each output must hold the sign of its input's last pulse."""
    random = np.random.default_rng(seed)
    pulses = random.choice([-1.0, 0.0, 1.0], (SEQUENCES, TICKS, BITS), p=[0.04, 0.92, 0.04])
    pulses[:, 0] = random.choice([-1.0, 1.0], (SEQUENCES, BITS))
    last = np.maximum.accumulate((pulses != 0) * np.arange(TICKS)[:, None], axis=1)
    return list(map(Example, pulses, np.take_along_axis(pulses, last, axis=1)))


def learned(kind, units, seed=0):
    """The trained network with its input held at zero, and its mean squared error."""
    network = BUILDERS[kind](BITS, units, BITS)
    size = SEQUENCES * TICKS * BITS
    training = train(
        network, examples(seed), "bptt", seed=seed, passes=3000, rate=0.01, goal=1e-3 * size
    )
    return networks.hold(training.network, np.zeros(BITS)), training.loss / size


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=["tanh:32", "gru:8", "lstm:8"])
    parser.add_argument("--budget", type=float, default=20)
    parser.add_argument("--recheck", action="store_true", help="time the check in Arb too")
    options = parser.parse_args()
    rows = []
    for name in options.networks:
        kind, units = name.split(":")
        closed, error = learned(kind, int(units))
        rows.append([name, error, *measured_proof(closed, options.budget, options.recheck)])
    print_table(["Network", "Training error", *PROOF_COLUMNS], rows)


if __name__ == "__main__":
    main()
