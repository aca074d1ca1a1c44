"""Random examples, and their loss and gradient in 50 digits by the plain evaluator."""

import mpmath
import numpy as np

from rnnproofs.networks import RAMPS, Arrays, tick
from rnnproofs.training import Example, flatten, unflatten

precise = mpmath.mp.clone()
precise.dps = 50
_numbers = np.vectorize(precise.mpf, otypes=[object])


def examples_for(network, *lengths, seed=0):
    """An example of each length, with about a fifth of the targets masked."""
    random = np.random.default_rng(seed)
    examples = []
    for length in lengths:
        targets = random.normal(size=(length, network.outputs))
        targets[random.random(targets.shape) < 0.2] = np.nan
        examples.append(Example(random.normal(size=(length, network.inputs)), targets))
    return examples


def _activate(function, vector):
    if function == "tanh":
        return np.array([precise.tanh(x) for x in vector])
    if function == "logistic":
        return np.array([1 / (1 + precise.exp(-x)) for x in vector])
    slope, offset, ceiling = RAMPS[function]
    return np.clip(vector * float(slope) + float(offset), 0, ceiling)


def precise_loss(network, examples, vector):
    arithmetic = Arrays({**network.weights, **unflatten(network, vector)}, _activate)
    resets = np.array([delay.reset for delay in network.delays for _ in range(delay.size)])
    state = initial = _numbers(network.initial_state)
    total = precise.zero
    for example in examples:
        state = np.where(resets if example.reset is None else example.reset, initial, state)
        for row, targets in zip(example.inputs, example.targets):
            state, output = tick(network, arithmetic, state, _numbers(row))
            total += sum(
                (y - target) ** 2 for y, target in zip(output, targets) if target == target
            )
    return total


def precise_slopes(network, examples, directions):
    """The loss, and its derivative along each direction, right to about 20 digits."""
    vector, step = _numbers(flatten(network)), precise.mpf(10) ** -25
    here = precise_loss(network, examples, vector)
    moved = (precise_loss(network, examples, vector + way * step) for way in directions)
    return float(here), np.array([float((there - here) / step) for there in moved])
