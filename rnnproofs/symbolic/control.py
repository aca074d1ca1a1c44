"""Any small network near an equilibrium: its linearisation, rank tests and ARMA form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx

from rnnproofs.networks import Network, lagged
from rnnproofs.support import InputError
from rnnproofs.symbolic.enclosure import enclose
from rnnproofs.symbolic.evaluate import Weights, exact, run
from rnnproofs.symbolic.ranks import BITS, krylov, krylov_rank

MAX_STATE = 32
EQUILIBRIUM_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Linearisation:
    """x(n+1) = A x(n) + B u(n) and y(n) = C x(n), in displacements from an equilibrium.

    Where the equilibrium was given as an enclosure, its coordinates are the symbols in `balls`.
    """

    A: sympy.Matrix
    B: sympy.Matrix
    C: sympy.Matrix
    balls: Mapping[sympy.Symbol, arb] = field(default_factory=dict)

    def controllability_matrix(self) -> sympy.Matrix:
        """[B, A B, ..., A^(q-1) B]."""
        return sympy.Matrix(np.hstack(krylov(np.array(self.A), np.array(self.B))))

    def observability_matrix(self) -> sympy.Matrix:
        """The rows C, C A, ..., C A^(q-1)."""
        return self._dual().controllability_matrix().T

    def controllability_rank(self) -> int | None:
        """That matrix's rank, proved, or None if it cannot be decided. Full rank is A's order."""
        return krylov_rank(self.A, self.B, self.balls)

    def observability_rank(self) -> int | None:
        """That matrix's rank, proved, or None if it cannot be decided. Full rank is A's order."""
        return self._dual().controllability_rank()

    def arma(self) -> tuple[list[sympy.Expr], list[sympy.Matrix]]:
        """The AR numbers and MA matrices, from lag 1, of a series that the network predicts.

        With e the prediction error, u(t) = sum of ar[k] u(t-k-1) + ma[k] e(t-k-1), plus e(t).
        """
        if self.C.rows != self.B.cols:
            raise InputError("An ARMA form needs as many outputs as inputs, to predict the input.")
        closed = self.A + self.B * self.C
        ar = [-coefficient for coefficient in closed.charpoly().all_coeffs()[1:]]
        ma, response = [], self.B
        for coefficient in ar:
            ma.append((self.C * response - coefficient * sympy.eye(self.C.rows)).expand())
            response = closed * response - coefficient * self.B
        return ar, ma

    def numeric(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A, B and C as float arrays."""
        rounded = np.vectorize(lambda entry: float(enclose(entry, self.balls)), otypes=[float])
        return rounded(np.array(self.A)), rounded(np.array(self.B)), rounded(np.array(self.C))

    def _dual(self) -> "Linearisation":
        return Linearisation(self.A.T, self.C.T, self.B.T, self.balls)

    def _repr_latex_(self) -> str:
        parts = (f"{name} = {sympy.latex(getattr(self, name))}" for name in "ABC")
        return "$" + r",\quad ".join(parts) + "$"


def linearise(
    network: Network,
    state: Sequence[Any] | None = None,
    input: Sequence[Any] | None = None,
    *,
    weights: Weights | None = None,
) -> Linearisation:
    """Linearise a network at an equilibrium state for a constant input. Both default to zero.

    A coordinate is a number, a symbol, or an enclosure (lo, hi) such as `analyze` reports. The
    network's own weights are used, unless `weights` is given: then the others are symbols.
    """
    if not 0 < network.state_size <= MAX_STATE or not network.inputs:
        raise InputError(f"Linearising needs an input, and a state of 1 to {MAX_STATE} numbers.")
    states = sympy.symbols(f"x:{network.state_size}", real=True)
    inputs = sympy.symbols(f"u:{network.inputs}", real=True)
    point, balls = _point(states, state, "state")
    held, held_balls = _point(inputs, input, "input")
    point, balls = point | held, balls | held_balls
    given = network.weights if weights is None else weights

    (output,), (following,) = run(network, [inputs], states, weights=given)
    _check_equilibrium((following - sympy.Matrix(states)).xreplace(point), balls)
    textbook = lagged(network)
    # Where the state does not determine the output, the last output joins the state.
    extra = sympy.symbols(f"y:{textbook.state_size - network.state_size}", real=True)
    point |= dict(zip(extra, output.xreplace(point)))
    states += extra
    (output,), (following,) = run(textbook, [inputs], states, weights=given)

    def slopes(values: sympy.Matrix, variables: Sequence[sympy.Symbol]) -> sympy.Matrix:
        return _without_kinks(values, point, balls).jacobian(variables).xreplace(point)

    return Linearisation(
        slopes(following, states), slopes(following, inputs), slopes(output, states), balls
    )


def _point(
    symbols: Sequence[sympy.Symbol], values: Sequence[Any] | None, name: str
) -> tuple[dict[sympy.Symbol, sympy.Expr], dict[sympy.Symbol, arb]]:
    """The exact coordinates, and balls for those that are only enclosed."""
    given = [0] * len(symbols) if values is None else list(values)
    if len(given) != len(symbols):
        raise InputError(f"The {name} has {len(symbols)} number(s), but {len(given)} were given.")
    point, balls = {}, {}
    for symbol, value in zip(symbols, given):
        ends = exact(value).ravel()
        if ends[0] == ends[-1]:
            point[symbol] = ends[0]
        else:
            with ctx.workprec(BITS):
                balls[symbol] = enclose(ends[0]).union(enclose(ends[-1]))
    return point, balls


def _check_equilibrium(motion: sympy.Matrix, balls: Mapping[sympy.Symbol, arb]) -> None:
    if motion.free_symbols <= set(balls):
        gap = max(float(enclose(step, balls).abs_lower()) for step in motion)
        if gap > EQUILIBRIUM_TOLERANCE:
            raise InputError(
                f"That state is not an equilibrium: one tick moves it by {gap:.2g}. "
                'analyze(network, loop="hold", input=...) lists the equilibria.'
            )


def _without_kinks(
    values: sympy.Matrix, point: Mapping[sympy.Symbol, sympy.Expr], balls: Mapping[Any, arb]
) -> sympy.Matrix:
    """Replace each clipped activation by the straight piece on which the point lies."""

    def piece(clipped: sympy.Expr) -> sympy.Expr:
        sign = 1 if isinstance(clipped, sympy.Max) else -1
        with ctx.workprec(BITS):
            heights = {arm: sign * enclose(arm.xreplace(point), balls) for arm in clipped.args}
        for arm, height in heights.items():
            if all(height > other for rival, other in heights.items() if rival != arm):
                return arm
        raise InputError("That point lies on an activation's kink, where there is no derivative.")

    return values.replace(lambda term: isinstance(term, sympy.Max | sympy.Min), piece)
