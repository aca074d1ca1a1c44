"""Preconditioners for the stability test, in plain floats.

Nothing rests on these being right: a poor one can only leave a point undecided.
"""

import numpy as np
from numpy.typing import NDArray

from rnnproofs.networks import Floats

DOUBLINGS = 50


def lyapunov_matrices(matrices: Floats) -> Floats:
    """For each J, a symmetric P that should make P - J' P J positive definite."""
    jacobians = _finite(matrices)
    identity = np.eye(jacobians.shape[-1])
    # Newton's iteration for the matrix sign of Cayley's transform splits stable from unstable.
    # Unlike eigenvectors, it works for defective matrices too, such as a window's shift.
    sign, busy = identity - 2 * inverse(jacobians + identity), np.arange(len(jacobians))
    for _ in range(DOUBLINGS):
        change = (inverse(sign[busy]) - sign[busy]) / 2
        sign[busy] += change
        busy = busy[np.abs(change).max(axis=(1, 2)) > 1e-7]
        if not busy.size:
            break
    stable, unstable = (identity - sign) / 2, (identity + sign) / 2
    # Forward on the stable part and backward on the other, everything decays.
    power = jacobians @ stable + inverse(jacobians @ unstable + stable) @ unstable
    energy, busy = np.tile(identity, (len(power), 1, 1)), np.arange(len(power))
    for _ in range(DOUBLINGS):
        energy[busy] += power.mT @ energy[busy] @ power
        power = power @ power
        remaining = np.abs(power).max(axis=(1, 2)) > 1e-5
        power, busy = power[remaining], busy[remaining]
    forms = _finite(stable.mT @ energy @ stable - unstable.mT @ energy @ unstable)
    return (forms + forms.mT) / 2


def eigenbasis(symmetric: Floats) -> tuple[Floats, Floats]:
    """Eigenvectors scaled to bring each matrix to a diagonal of signs, and the same unscaled."""
    values, vectors = np.linalg.eigh(_finite(symmetric))
    return _finite(vectors / np.sqrt(np.abs(values))[:, None]), vectors


def inverse(matrices: Floats) -> Floats:
    """Approximate inverses, which are finite even for singular matrices."""
    try:
        return _finite(np.linalg.inv(matrices))
    except np.linalg.LinAlgError:
        return _finite(np.linalg.pinv(_finite(matrices)))


def _finite(values: NDArray[np.floating]) -> Floats:
    return np.where(np.abs(values) < 1e100, values, 0)
