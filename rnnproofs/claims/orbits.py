"""Orbits of z -> tanh(theta z + b) as values, from the certified numbers of `rnnproofs.scalar`."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from flint import arb, ctx

from rnnproofs import scalar
from rnnproofs.claims import tanh_map
from rnnproofs.claims.evaluation import Evaluation, Real, Scope
from rnnproofs.claims.kernel.calculus import derivative
from rnnproofs.claims.kernel.language import twice
from rnnproofs.claims.kernel.terms import ARGUMENT, Term, substitute, subterms, term
from rnnproofs.claims.truth import Truth, conjunction

CURVES: dict[str, Callable[[Fraction], Term]] = {
    "b_l": tanh_map.b_l,
    "b_r": tanh_map.b_r,
    "b_flip": tanh_map.b_flip,
    "-b_flip": lambda theta: -tanh_map.b_flip(theta),
}


@dataclass(frozen=True)
class Landmarks:
    """All the fixed points of a map and the points of its cycle, each with its image."""

    portrait: scalar.Portrait
    points: dict[Any, Real]
    images: dict[Any, Any]

    def phases(self, start: Real) -> tuple[Real, Real] | None:
        """The limits of the even and of the odd iterates."""
        for z, point in self.points.items():
            if point is start:
                return point, self.points[self.images[z]]
        if not isinstance(start, Fraction):
            return None
        phases = self.portrait.orbit(start).phases
        return self.points[phases[0]], self.points[phases[-1]]


class Orbits(Evaluation):
    """An evaluation that knows the maps tanh(theta z + b) and their second iterates."""

    def __init__(self) -> None:
        super().__init__()
        self._landmarks: dict[Any, Landmarks | None] = {}

    def landmarks(self, function: Term, scope: Scope) -> Landmarks | None:
        """Those of the unit behind a function, if theta is rational and b rational or a curve."""
        if (unit := underlying_unit(function)) is None:
            return None
        slope, offset = _coefficients(unit)
        theta, bias = self.value(slope, scope), self.value(offset, scope)
        if not isinstance(theta, Fraction) or bias is None:
            return None
        if not isinstance(bias, Fraction):
            named = (
                name
                for name, curve in CURVES.items()
                if scalar.exists(name, theta) and self.value(curve(theta), {}) is bias
            )
            if (bias := next(named, None)) is None:
                return None
        if (theta, bias) not in self._landmarks:
            self._landmarks[theta, bias] = _survey(theta, bias)
        if (found := self._landmarks[theta, bias]) is None:
            return None
        for z, image in found.images.items():
            self.declare(unit.args[0], {**scope, ARGUMENT: found.points[z]}, found.points[image])
        return found

    def orbit(self, root: Term, scope: Scope) -> Any:
        """The value or the truth of a term about an orbit."""
        function, start = root.args[0], self.value(root.args[1], scope)
        found = self.landmarks(function, scope)
        if found is None or (phases := found.phases(start)) is None:
            return None
        settles = phases[0] is phases[1] or underlying_unit(function) is not function
        match root.op:
            case "converges":
                return settles
            case "limit":
                return phases[0] if settles else None
            case "accumulates":
                return True
            case "periodic":
                order = self.order(start, phases[0])
                return None if order is None else order == 0
        return self._stays_in(root, scope, phases[0])

    def _stays_in(self, root: Term, scope: Scope, end: Real) -> Truth:
        function, start, low, high = root.args
        if self.truth((low <= -1) & (high >= 1), scope):
            return True
        points = [self.value(function(start), scope), end]
        inside = (low <= ARGUMENT) & (high >= ARGUMENT)
        seen = conjunction(self.truth(inside, {**scope, ARGUMENT: point}) for point in points)
        return False if seen is False else None


def underlying_unit(function: Term) -> Term | None:
    """The function if it is tanh of an affine map, or the one such that it applies twice."""
    return function if _is_unit(function.args[0]) else _halved(function)


@cache
def _halved(function: Term) -> Term | None:
    body = function.args[0]
    units = (Term("function", (part,)) for part in subterms(body) if _is_unit(part))
    return next((unit for unit in units if twice(unit).args[0] == body), None)


@cache
def _is_unit(body: Term) -> bool:
    return body.op == "tanh" and ARGUMENT in body.free and _is_affine(body.args[0])


def _is_affine(root: Term) -> bool:
    varying = [arg for arg in root.args if ARGUMENT in arg.free]
    linear = root.op in ("+", "-", "neg") or (root.op == "*" and len(varying) == 1)
    return not varying or (linear and all(map(_is_affine, varying)))


@cache
def _coefficients(unit: Term) -> tuple[Term, Term]:
    line = unit.args[0].args[0]
    return derivative(Term("function", (line,)))(0), substitute(line, {ARGUMENT: term(0)})


def _survey(theta: Fraction, bias: Fraction | str) -> Landmarks | None:
    """None if two of the points agree in all their digits, so that they would pass for one."""
    digits = ctx.prec // 4
    portrait = scalar.portrait(theta, bias, digits)
    images = {point.z: point.z for point in portrait.fixed_points}
    if portrait.cycle:
        images |= dict(zip(portrait.cycle.points, portrait.cycle.points[::-1]))
    if len(images) < len(portrait.fixed_points) + 2 * bool(portrait.cycle):
        return None
    # Their relative error is certified to be smaller than this.
    error = arb(1, arb(10) ** -digits)
    points = {z: arb(z) * error if z else Fraction(0) for z in images}
    return Landmarks(portrait, points, images)
