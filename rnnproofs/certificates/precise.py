"""Following a sensitive orbit by brute precision: plain Arb balls of many bits.

Their radii grow by a few bits a step whatever the orbit does, so this suits the short and
violent transients that magnify float64's rounding past use.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from rnnproofs.certificates.arb_balls import FUNCTIONS, ArbBalls
from rnnproofs.certificates.forms import centred
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.tubes import TooSensitive, Tube, keep_to
from rnnproofs.networks import RAMPS, Floats, Network
from rnnproofs.support import progress

MAX_BITS = 2**14


class Precisely:
    """The arithmetic of vectors of Arb numbers, at the working precision."""

    def __init__(self, network: Network) -> None:
        self.weights = network.weights
        self.matrices = {
            name: arb_mat(tensor.tolist())
            for name, tensor in self.weights.items()
            if tensor.ndim == 2
        }

    def bias(self, name: str) -> Any:
        return self.constant(self.weights[name])

    def constant(self, values: Floats) -> Any:
        return ArbBalls.exact(values).entries

    def transform(self, name: str, vector: Any) -> Any:
        return np.array((self.matrices[name] * arb_mat(len(vector), 1, list(vector))).entries())

    def activate(self, function: str, vector: Any) -> Any:
        if function not in RAMPS:
            return np.array([FUNCTIONS[function](unit) for unit in vector])
        slope, offset, ceiling = RAMPS[function]
        line = vector * arb(fmpq(*slope.as_integer_ratio())) + arb(fmpq(*offset.as_integer_ratio()))
        return np.array([unit.max(0).min(ceiling) if ceiling else unit.max(0) for unit in line])

    def gather(self, vectors: Sequence[Any], units: Sequence[int]) -> Any:
        return np.concatenate(vectors).take(units)


def follow_precisely(
    loop: Loop, start: Floats, steps: int, bits: int, deadline: float
) -> tuple[Tube, Floats, Floats]:
    """Enclose the exact orbit: its last state, and the centre and radius of each step's output."""
    precisely, outputs = Precisely(loop.network), np.empty((steps, loop.network.outputs), object)
    state = precisely.constant(start)
    with ctx.workprec(bits), progress("Following the forecast in high precision", steps) as show:
        for step in range(steps):
            keep_to(deadline)
            state, outputs[step] = loop.advance(precisely, state)
            widest = max(unit.rad() for unit in state)
            if not widest < 2.0**-40:
                raise TooSensitive(step)
            # Bits below the radius are lost already, and need not be carried.
            if widest > 0:
                ctx.prec = min(bits, 64 - int(widest.man_exp()[1]))
            show(step)
    center, radius = centred(*ArbBalls(state).bounds())
    return Tube.around(center, np.diag(radius)), *centred(*ArbBalls(outputs).bounds())
