"""The networks that a series can be fitted with, and the scaling that suits each."""

from collections.abc import Callable

import numpy as np

from rnnproofs import networks
from rnnproofs.networks import Floats, Network, Scaling
from rnnproofs.support import InputError

HIDDEN = 8
# Small inputs keep tanh nearly linear until the data ask for more.
SPREAD = 0.1
MOST_HIDDEN = 1024
MOST_WEIGHTS = 5_000_000

_BUILDERS: dict[str, Callable[[int, int, int], Network]] = {
    "scalar": lambda width, hidden, lags: networks.scalar(),
    "elman": lambda width, hidden, lags: networks.elman(width, hidden, width),
    "jordan": lambda width, hidden, lags: networks.jordan(width, hidden, width),
    "narx": lambda width, hidden, lags: networks.narx(width, hidden, width, max(lags, 4), 2),
    "rmlp": lambda width, hidden, lags: networks.rmlp(width, hidden, width),
    "second-order": lambda width, hidden, lags: networks.second_order(
        width, hidden, width, "tanh", first_order=True
    ),
    "rtrn": lambda width, hidden, lags: networks.rtrn(width, width + hidden),
    "gru": lambda width, hidden, lags: networks.gru(width, hidden, width),
    "lstm": lambda width, hidden, lags: networks.lstm(width, hidden, width),
}
NETWORKS = tuple(_BUILDERS)


def build(name: str, width: int, hidden: int | None, lags: int) -> tuple[Network, int]:
    """The untrained network for a series of `width` columns, and its number of hidden units.

    `lags` is how far back a linear model looks, which is what a NARX network is shown.
    """
    if name not in _BUILDERS:
        raise InputError(f"Unknown network {name}. Use one of: {', '.join(NETWORKS)}.")
    if name == "scalar" and (width > 1 or hidden not in (None, 1)):
        asked = f"{width} columns" if width > 1 else f"{hidden} hidden units"
        raise InputError(
            f"The scalar network has one unit and reads one column. For {asked}, "
            "choose another, such as --network elman or --network rtrn."
        )
    hidden = hidden or (1 if name == "scalar" else HIDDEN)
    if hidden > MOST_HIDDEN or hidden * hidden * width > MOST_WEIGHTS:
        raise InputError(
            f"{hidden:,} hidden units for {width} column(s) pass the limit of {MOST_HIDDEN:,} "
            f"units, or of {MOST_WEIGHTS:,} for units squared times columns. Lower --hidden."
        )
    return _BUILDERS[name](width, hidden, lags), hidden


def scaling_for(name: str, rows: Floats) -> Scaling:
    """Mean 0 and a small spread, except that the real-time network's outputs lie in 0 to 1."""
    low, span = np.nanmin(rows, axis=0), np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0)
    if name == "rtrn":
        return Scaling(low - span / 8, span * 10 / 8)
    # Squares of the raw values could overflow or vanish.
    unit = (rows - low) / span
    spread = span * np.nanstd(unit, axis=0) / (1 if name == "scalar" else SPREAD)
    return Scaling(low + span * np.nanmean(unit, axis=0), spread)


def penalty_unit(name: str, noise: float) -> float | None:
    """What weight penalties are multiples of, given the noise that a linear model leaves.

    One unit is too small to learn noise, so its fit is plain least squares. Logistic units have a
    quarter of tanh's slope, and need weights four times as large. A clean cycle says nothing of
    most combinations of NARX's lags, and its forecast explodes along them unless they are damped.
    """
    if name == "narx":
        return max(noise, 0.01 * SPREAD**2)
    return None if name == "scalar" else noise / 16 if name == "rtrn" else noise
