"""The paper's network fed with its own output, and the curves where its behaviour changes."""

from dataclasses import dataclass
from functools import cache

import sympy

from rnnproofs.networks import carry, scalar
from rnnproofs.symbolic.evaluate import Weights, arithmetic, run
from rnnproofs.symbolic.notation import b, theta, z


@dataclass(frozen=True)
class ClosedLoop:
    """The state moves by z -> tanh(theta z + b), and `output` is the forecast in state z."""

    theta: sympy.Expr
    b: sympy.Expr
    output: sympy.Expr

    @property
    def map(self) -> sympy.Expr:
        """The state after z."""
        return sympy.tanh(self.theta * z + self.b)

    def _repr_latex_(self) -> str:
        return rf"$z \mapsto {sympy.latex(self.map)}, \quad y = {sympy.latex(self.output)}$"


@dataclass(frozen=True)
class Curve:
    """For each theta, the bias b that gives a fixed point z a chosen multiplier."""

    z: sympy.Expr
    b: sympy.Expr

    def _repr_latex_(self) -> str:
        return rf"$b = {sympy.latex(self.b)}, \quad z = {sympy.latex(self.z)}$"


def closed_loop(weights: Weights | None = None) -> ClosedLoop:
    """Return theta and b, read off tanh's input in the closed loop of the paper's network."""
    (output,), (state,) = run(carry(scalar()), [()], [z], weights=weights, tanh=lambda u: u)
    tanh_input = sympy.expand(state[0])
    return ClosedLoop(tanh_input.diff(z), tanh_input.subs(z, 0), output[0])


def readout(state: sympy.Expr) -> sympy.Expr:
    """Return the paper's output y when its hidden unit has this value."""
    return closed_loop().output.subs(z, state)


def substitution(weights: Weights | None) -> dict[sympy.Symbol, sympy.Expr]:
    """Return the exact value of each of the paper's weights, keyed by its symbol."""
    tensors = arithmetic(scalar(), weights).weights
    return {sympy.Symbol(name): values.item() for name, values in tensors.items()}


def fold_curves() -> tuple[Curve, Curve]:
    """Return b_l and b_r, for theta >= 1: there a fixed point has multiplier 1, and two merge."""
    return _curves(1)


def flip_curve() -> Curve:
    """Return b_flip, for theta <= -1: at b = +-b_flip the multiplier is -1 and a cycle is born."""
    return _curves(-1)[1]


@cache
def _curves(multiplier: int) -> tuple[Curve, Curve]:
    """Solve f(z) = z and f'(z) = multiplier for z and b. The curve with z <= 0 comes first."""
    f = sympy.tanh(theta * z + b)
    slope = f.diff(z).subs(f, z)
    (square,) = sympy.solve(slope - multiplier, z**2)
    (bias,) = sympy.solve(f.args[0] - sympy.atanh(z), b)
    size = sympy.sqrt(sympy.expand(square))
    return Curve(-size, bias.subs(z, -size)), Curve(size, bias.subs(z, size))
