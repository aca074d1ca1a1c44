"""Which bounds of a box are most to blame for the slack in its relaxation."""

import numpy as np

from rnnproofs.certificates.equations import Equations
from rnnproofs.certificates.relaxation import Relaxation, Relaxed
from rnnproofs.networks import Activation, Affine, Copy, Floats, Product

HUGE = 1e30


def blame_for(relaxation: Relaxation, relaxed: Relaxed) -> Floats:
    """For each box and place, the widths of the bands that it spans, times their effect.

    The result of an activation or a product passes its blame on to its inputs.
    """
    equations, count = relaxation.equations, relaxed.boxes.shape[1]
    widths = relaxed.boxes[1] - relaxed.boxes[0]
    effect = {name: np.zeros((count, size)) for name, size in equations.sizes.items()}
    blame = {name: np.zeros((count, size)) for name, size in equations.sizes.items()}
    for delay in equations.delays:
        effect[delay.source] += _outgoing(equations, delay.target)
    for step in reversed(equations.operations):
        own = effect[step.target]
        if isinstance(step, Affine):
            for weight, source in step.terms:
                matrix = isinstance(weight, str) and np.abs(equations.weights[weight])
                effect[source] += own if matrix is False else own @ matrix
        elif isinstance(step, Copy) and step.target in relaxation.used:
            sizes = [equations.sizes[source] for source in step.sources]
            joined = np.zeros((sum(sizes), count))
            np.add.at(joined, list(step.units), own.T)
            for source, part in zip(step.sources, np.split(joined, np.cumsum(sizes))):
                effect[source] += part.T
        elif isinstance(step, Activation | Product):
            slopes, width = (
                np.abs(relaxed.bands[step.target].slopes),
                relaxed.bands[step.target].width,
            )
            spans = slopes * [widths[:, relaxation.places[source]] for source in step.reads]
            spans = np.fmin(spans, HUGE) + 1 / HUGE
            shares = np.fmin(own * width, HUGE) / len(spans) + blame[step.target] * spans / sum(
                spans
            )
            blame[step.target][:] = 0
            for source, slope, share in zip(step.reads, slopes, shares):
                effect[source] += own * slope
                blame[source] += share
    return np.concatenate([blame[name] for name in relaxation.places], axis=1)


def _outgoing(equations: Equations, group: str) -> Floats:
    """For each unit of a group, the length of the weights that read it."""
    squares = np.full(equations.sizes[group], 0.01)
    for step in equations.operations:
        for weight, source in step.terms if isinstance(step, Affine) else ():
            if source == group and isinstance(weight, str):
                squares += (equations.weights[weight] ** 2).sum(axis=0)
    return np.sqrt(squares)
