"""The map z -> tanh(theta z + b) at any precision: its curves, roots, cycle, limits and rates.

Inputs are exact. Results are mpf values whose digits are certified in ball arithmetic; the global
precision of mpmath plays no part and is left alone.
"""

from rnnproofs.scalar.curves import CURVES, b_flip, b_l, b_r, boundary, exists, height
from rnnproofs.scalar.inputs import MAX_DIGITS, MAX_EXPONENT, Number, exact, written
from rnnproofs.scalar.portraits import (
    FIXED_POINT,
    Basin,
    Cycle,
    FixedPoint,
    Orbit,
    Portrait,
    Rate,
    critical_points,
    fixed_points,
    limit,
    portrait,
    two_cycle,
)
from rnnproofs.scalar.precision import ImpreciseError, ball, decimal, refine, sign
from rnnproofs.scalar.settling import settling_step
from rnnproofs.scalar.solving import root_inputs
from rnnproofs.scalar.unit import Unit

__all__ = [
    "CURVES",
    "FIXED_POINT",
    "MAX_DIGITS",
    "MAX_EXPONENT",
    "Basin",
    "Cycle",
    "FixedPoint",
    "ImpreciseError",
    "Number",
    "Orbit",
    "Portrait",
    "Rate",
    "Unit",
    "b_flip",
    "b_l",
    "b_r",
    "ball",
    "boundary",
    "critical_points",
    "decimal",
    "exact",
    "exists",
    "fixed_points",
    "height",
    "limit",
    "portrait",
    "refine",
    "root_inputs",
    "settling_step",
    "sign",
    "two_cycle",
    "written",
]
