"""A network needs an input at every step, also where the data have none."""

import numpy as np

from rnnproofs.networks.network import Floats


def interpolated(rows: Floats) -> Floats:
    """The rows with each NaN on the line between its neighbours, or level with the nearest one."""
    filled = rows.copy()
    for column in filled.T:
        missing = np.isnan(column)
        if missing.any():
            known = np.flatnonzero(~missing)
            column[missing] = np.interp(np.flatnonzero(missing), known, column[known])
    return filled
