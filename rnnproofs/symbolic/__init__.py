"""Derivations in SymPy: tanh's series, unrolling, the ARMA form, the closed loop and its curves.

The paper's symbols are in `rnnproofs.symbolic.notation`.
"""

from rnnproofs.symbolic import notation
from rnnproofs.symbolic.arma import Arma, gap_bound, gaps_along, to_arma
from rnnproofs.symbolic.control import Linearisation, linearise
from rnnproofs.symbolic.evaluate import Trace, arithmetic, exact, run, weight_symbols
from rnnproofs.symbolic.loop import (
    ClosedLoop,
    Curve,
    closed_loop,
    flip_curve,
    fold_curves,
    readout,
)
from rnnproofs.symbolic.series import (
    tanh_coefficient,
    tanh_coefficients,
    tanh_radius,
    tanh_remainder,
    tanh_series,
)
from rnnproofs.symbolic.unrolling import general_form, lag_form, unroll

__all__ = [
    "Arma",
    "ClosedLoop",
    "Curve",
    "Linearisation",
    "Trace",
    "arithmetic",
    "closed_loop",
    "exact",
    "flip_curve",
    "fold_curves",
    "gap_bound",
    "gaps_along",
    "general_form",
    "lag_form",
    "linearise",
    "notation",
    "readout",
    "run",
    "tanh_coefficient",
    "tanh_coefficients",
    "tanh_radius",
    "tanh_remainder",
    "tanh_series",
    "to_arma",
    "unroll",
    "weight_symbols",
]
