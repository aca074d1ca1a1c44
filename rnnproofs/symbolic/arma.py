"""The paper's network without its tanh is ARMA(1,1). How far is the real one from that?"""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np
import sympy
from numpy.typing import ArrayLike

from rnnproofs.networks import Floats, Network, scalar, simulate
from rnnproofs.support import InputError
from rnnproofs.symbolic.evaluate import Weights, run
from rnnproofs.symbolic.loop import readout, substitution
from rnnproofs.symbolic.notation import epsilon, h, k, t, u, w1, w3, x, y
from rnnproofs.symbolic.series import tanh_remainder
from rnnproofs.symbolic.unrolling import over_lags


@dataclass(frozen=True)
class Arma:
    """x(t + 1) = constant + ar x(t) + epsilon(t + 1) + ma epsilon(t), signed as in statsmodels.

    epsilon(t) is the error x(t) - y(t - 1) of the last forecast.
    """

    ar: sympy.Expr
    ma: sympy.Expr
    constant: sympy.Expr

    @property
    def forecast(self) -> sympy.Expr:
        """y(t), the forecast of x(t + 1)."""
        return self.constant + self.ar * x(t) + self.ma * epsilon(t)

    def lags(self, depth: int = 5) -> list[sympy.Expr]:
        """Return the coefficients of x(t), x(t - 1), ... in the pure autoregressive form."""
        return [sympy.expand((self.ar + self.ma) * (-self.ma) ** lag) for lag in range(depth)]

    def _repr_latex_(self) -> str:
        return f"${sympy.latex(sympy.Eq(y(t), self.forecast))}$"


def to_arma(weights: Weights | None = None) -> Arma:
    """Return the ARMA(1,1) model that the paper's network is when tanh(u) is replaced by u."""
    forecast, values = _linear_forecast(), substitution(weights)
    parts = forecast.diff(x(t)), forecast.diff(epsilon(t)), forecast.subs({x(t): 0, epsilon(t): 0})
    return Arma(*(part.subs(values, simultaneous=True) for part in parts))


def gap_bound(
    depth: int | sympy.Expr = t, *, weights: Weights | None = None, order: int = 1
) -> sympy.Expr:
    """Bound the gap between the paper's y(t) and `unroll(depth, order=order)`.

    u(t) is the input of tanh's polynomial. At order 1, the input of the real tanh serves as well.
    The bound always holds, but is of use only where abs(w3) < 1.
    """
    term = abs(w1) * abs(w3) ** k * tanh_remainder(u(t - k), order)
    return over_lags(term.subs(substitution(weights), simultaneous=True), depth)


def gaps_along(network: Network, inputs: ArrayLike) -> Floats:
    """Evaluate `gap_bound` in floats at each tick of the paper's network, run from h = 0."""
    if network.operations != scalar().operations:
        raise InputError("The bound is for the paper's network, as networks.scalar builds it.")
    weights = {name: values.item() for name, values in network.weights.items()}
    series = np.asarray(inputs, dtype=float).ravel()
    states = simulate(network.with_weights({"w1": 1, "b_y": 0}), series)[0].ravel()
    before = np.concatenate([[0.0], states])[:-1]
    tanh_inputs = weights["w2"] * series + weights["w3"] * before + weights["b_h"]
    errors = sympy.lambdify(t, tanh_remainder(t, 1), "math")(tanh_inputs) * abs(weights["w1"])
    # Python floats overflow to infinity without a warning, and that is still a true bound.
    totals = accumulate(errors.tolist(), lambda total, error: abs(weights["w3"]) * total + error)
    return np.array(list(totals))


@cache
def _linear_forecast() -> sympy.Expr:
    """Eliminate the state: the last forecast, x(t) - epsilon(t), reveals it."""
    (output,), _ = run(scalar(), [x(t)], [h(t - 1)], tanh=lambda value: value)
    (state,) = sympy.solve(readout(h(t - 1)) - (x(t) - epsilon(t)), h(t - 1))
    return sympy.expand(output[0].subs(h(t - 1), state))
