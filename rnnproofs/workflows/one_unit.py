"""What the paper's theorems say about a fitted one-unit network, in the data's units."""

from fractions import Fraction
from itertools import accumulate
from math import inf, nextafter

import numpy as np
from mpmath import mpf

from rnnproofs import scalar
from rnnproofs.certificates.findings import Destiny
from rnnproofs.networks import Floats, Model
from rnnproofs.results.fit import Arma, OneUnit
from rnnproofs.training import run

_DIGITS = 40


def explain(model: Model, rows: Floats, tolerance: float) -> tuple[OneUnit, Destiny]:
    """The account of a model that `fit` made from these rows, and the fate that it proves.

    Everything is derived from the exact values of the weights, the scaling and the last state.
    """
    assert model.scaling and model.state is not None
    exact = {name: Fraction(values.item()) for name, values in model.network.weights.items()}
    offset, factor = Fraction(model.scaling.offset[0]), Fraction(model.scaling.factor[0])
    weights = {
        "w1": factor * exact["w1"],
        "w2": exact["w2"] / factor,
        "w3": exact["w3"],
        "b_y": offset + factor * exact["b_y"],
        "b_h": exact["b_h"] - exact["w2"] * offset / factor,
    }
    w1, w2, w3, b_y, b_h = weights.values()
    theta, b, z0 = w1 * w2 + w3, b_h + w2 * b_y, Fraction(model.state[0])
    portrait = scalar.portrait(theta, b, _DIGITS)
    phases = portrait.orbit(z0).phases

    def level(z: mpf) -> Fraction:
        return w1 * scalar.exact(z, "z") + b_y

    def enclosed(z: mpf) -> tuple[tuple[float, float]]:
        slack = abs(w1) / 10**_DIGITS
        return ((nextafter(level(z) - slack, -inf), nextafter(level(z) + slack, inf)),)

    # Step k of the forecast reads the state z(k - 1).
    steps = scalar.settling_step(theta, b, z0, Fraction(tolerance) / abs(w1)) if w1 else 0
    fate = Destiny(
        "cycle" if len(phases) == 2 else "fixed-point",
        len(phases),
        tuple(map(enclosed, phases)),
        None if steps is None else steps + 1,
    )
    roots = [point.z for point in portrait.fixed_points]
    other = boundary = None
    if len(roots) == 3:
        other, boundary = (
            float(level(roots[0 if phases[0] > roots[1] else 2])),
            float(level(roots[1])),
        )
    floats = {name: float(value) for name, value in weights.items()}
    place = float(theta), float(b), float(z0)
    arma = _arma(model, rows, weights)
    return OneUnit(floats, *place, portrait.theorem, len(roots), other, boundary, arma), fate


def _arma(model: Model, rows: Floats, weights: dict[str, Fraction]) -> Arma:
    """The numbers of `symbolic.to_arma` and `gaps_along`, without the time that SymPy takes."""
    assert model.scaling
    w1, w2, w3, b_y, b_h = weights.values()
    gap = bound = None
    if abs(w3) < 1:
        inputs = model.scaling.to_model(rows)
        own = {name: values.item() for name, values in model.network.weights.items()}
        drive = own["w2"] * inputs[:, 0] + own["b_h"]
        states = run(model.network.with_weights({"w1": 1, "b_y": 0}), inputs)[0][:, 0]
        cubes = abs(drive + own["w3"] * np.append(0, states[:-1])) ** 3 / 3
        gap = float(abs(w1) * abs(states - _filtered(drive, own["w3"])).max())
        bound = float(abs(w1) * _filtered(cubes, abs(own["w3"])).max())
    return Arma(float(w1 * w2 + w3), float(-w3), float(w1 * b_h + (1 - w3) * b_y), gap, bound)


def _filtered(values: Floats, ratio: float) -> Floats:
    return np.fromiter(accumulate(values.tolist(), lambda total, new: ratio * total + new), float)
