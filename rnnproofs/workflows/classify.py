"""Classify the one-unit map at one point, or at every point of some arrays."""

from collections.abc import Sized
from pathlib import Path
from typing import Any

from mpmath import mpf

from rnnproofs import scalar
from rnnproofs.reports.saving import check_report
from rnnproofs.results.classify import Classification


def classify(
    theta: scalar.Number,
    b: scalar.Number,
    z0: scalar.Number | None = None,
    *,
    digits: int = 50,
    report: str | Path | None = None,
) -> Any:
    """Find the fixed points, basins, cycle, limit and rate of z -> tanh(theta z + b).

    Numbers give a Classification with `digits` certified digits. They are exact: write "0.1" for
    the decimal, since the float 0.1 is a binary number near it. `b` may be "b_l", "b_r", "b_flip"
    or "-b_flip", and `z0` may be "fixed-point".

    Arrays broadcast together and give Classifications, in floats.
    """
    check_report(report)
    if any(isinstance(value, Sized) and not isinstance(value, str) for value in (theta, b, z0)):
        from rnnproofs.results.classify_arrays import Classifications
        from rnnproofs.scalar.arrays import classify_array

        return Classifications(**vars(classify_array(theta, b, z0))).save_report(report)

    found = scalar.portrait(theta, b, digits)
    orbit = None if z0 is None else found.orbit(z0)

    def curve(name: str) -> mpf | None:
        exists = scalar.exists(name, found.unit.theta)
        return scalar.height(name, found.unit.theta, digits) if exists else None

    return Classification(
        theta=scalar.written(found.unit.theta),
        b=_written(b),
        z0=None if z0 is None else _written(z0),
        digits=int(digits),
        b_l=curve("b_l"),
        b_r=curve("b_r"),
        b_flip=curve("b_flip"),
        fixed_points=found.fixed_points,
        two_cycle=found.cycle,
        orbit=orbit,
        theorem=found.theorem,
    ).save_report(report)


def _written(value: scalar.Number) -> str:
    if isinstance(value, str) and value.strip() in (*scalar.CURVES, scalar.FIXED_POINT):
        return value.strip()
    return scalar.written(scalar.exact(value, "The number"))
