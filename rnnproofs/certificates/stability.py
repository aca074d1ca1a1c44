"""The proved stability of fixed points, by the inertia theorem.

If P - J' P J is positive definite for every slope matrix J of a box, then the quadratic form P
falls along the difference of any two orbits in it. The unstable directions of a fixed point there
are as many as P's negative eigenvalues. This needs no derivative, so it holds on kinks too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnnproofs.certificates.balls import Balls
from rnnproofs.certificates.enclosures import linearise
from rnnproofs.certificates.forms import centred, inflated
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.lyapunov import eigenbasis, lyapunov_matrices
from rnnproofs.certificates.tangents import window_slopes
from rnnproofs.networks import Floats
from rnnproofs.support import progress


class Stability(NamedTuple):
    """attracting, repelling, saddle or undecided, and the number of unstable directions."""

    kind: str
    unstable: int | None


@np.errstate(all="ignore")
def check_stability(loop: Loop, lower: Floats, upper: Floats) -> list[Stability]:
    """The stability of any fixed point in each box (point, unit).

    A window's box holds the repeated value, and its stability is that of the whole window.
    """
    batch = loop.batch(loop.size) if loop.window else max(1, 2**17 // loop.size**2)
    counts: list[int] = []
    with progress("Proving stability", len(lower)) as show:
        for first in range(0, len(lower), batch):
            part = slice(first, first + batch)
            counts += unstable_directions(_slopes(loop, lower[part], upper[part])).tolist()
            show(len(counts))
    kinds = {-1: "undecided", 0: "attracting", loop.size: "repelling"}
    return [Stability(kinds.get(count, "saddle"), None if count < 0 else count) for count in counts]


def unstable_directions(matrices: Balls) -> NDArray[np.int_]:
    """For each ball of matrices, how many eigenvalues are outside the unit circle, or -1."""
    forms = lyapunov_matrices(matrices.mid)
    form = matrices.exact(forms)
    fall = form - matrices.mT @ (form @ matrices)
    # Whitening symmetrically disturbs a matrix near the identity least.
    scaled, vectors = eigenbasis(fall.mid)
    falls = _signs(fall, scaled @ vectors.mT)
    signs = _signs(form, eigenbasis(forms)[0])
    return np.where((falls > 0).all(axis=1) & signs.all(axis=1), (signs < 0).sum(axis=1), -1)


def _signs(symmetric: Balls, basis: Floats) -> Floats:
    """Signs of the eigenvalues, from Gershgorin's discs in another basis. 0 is unknown."""
    change, units = symmetric.exact(basis), np.arange(basis.shape[-1])
    lower, upper = (change.mT @ symmetric @ change).bounds()
    others = np.maximum(-lower, upper)
    others[:, units, units] = 0
    radii = inflated(others.sum(axis=2), len(units))
    return 1.0 * (lower[:, units, units] > radii) - (upper[:, units, units] < -radii)


def _slopes(loop: Loop, lower: Floats, upper: Floats) -> Balls:
    if not loop.window:
        return linearise(loop.network, loop.balls.between(lower, upper)).jacobian
    return window_slopes(loop, *(np.tile(part, loop.window) for part in centred(lower, upper)))
