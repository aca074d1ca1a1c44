"""What the paper's theorems say about a fitted one-unit network, in the data's units."""

from fractions import Fraction
from itertools import accumulate
from math import inf, nextafter

import numpy as np
from mpmath import mpf

from rnnproofs import scalar
from rnnproofs.certificates.findings import Destiny
from rnnproofs.networks import Floats, Model, simulate
from rnnproofs.results.fit import Arma, OneUnit
from rnnproofs.symbolic.arma import gaps_along, to_arma

MOST_ROWS = 20_000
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
    arma = _arma(model, rows[:MOST_ROWS], weights)
    return OneUnit(floats, *place, portrait.theorem, len(roots), other, boundary, arma), fate


def _arma(model: Model, rows: Floats, weights: dict[str, Fraction]) -> Arma:
    assert model.scaling
    form, gap, bound = to_arma(weights), None, None
    if abs(weights["w3"]) < 1:
        inputs, factor = model.scaling.to_model(rows), model.scaling.factor[0]
        w = {name: values.item() for name, values in model.network.weights.items()}
        states = accumulate(w["w2"] * inputs[:, 0] + w["b_h"], lambda h, u: w["w3"] * h + u)
        linear = w["w1"] * np.array(list(states)) + w["b_y"]
        gap = float(factor * abs(simulate(model.network, inputs)[0][:, 0] - linear).max())
        bound = float(factor * gaps_along(model.network, inputs).max())
    return Arma(float(form.ar), float(form.ma), float(form.constant), gap, bound, len(rows))
