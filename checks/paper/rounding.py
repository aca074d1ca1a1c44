"""Can the rounding of an experiment's printed weights explain its printed results?

A printed number stands for everything within half a unit in its last place, so the five printed
weights stand for a box. A search in floats proposes weights in the box that give the results, and
Arb's balls confirm them. That there are none is proved by halving the box until, on each piece,
some result is out of reach. The data are taken as exact.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx

from rnnproofs import networks, symbolic
from rnnproofs.claims import Finding, enclose
from rnnproofs.symbolic import notation

WEIGHTS = ("w1", "w2", "w3", "b_y", "b_h")
STEPS = 40
SETTLING = 10  # the step at which the orbit is looked at, to see whether it is settling
BITS = 128
MOST_PIECES = 20_000

Numbers = Mapping[str, str]
"""Decimals as printed, by name."""


@dataclass(frozen=True)
class Rounding:
    """The weights that round to the printed ones, and the data that they are run on."""

    data: Sequence[str]
    weights: Numbers

    def recomputed(self) -> dict[str, arb]:
        """Enclose theta, b, solutions, z0, z40 and limit for the printed weights themselves."""
        with ctx.workprec(BITS):
            return self._results([arb(self.weights[name]) for name in WEIGHTS], {})

    def agrees(self, printed: Numbers) -> bool:
        """Whether the printed weights themselves certainly give these results."""
        with ctx.workprec(BITS):
            return _within(self.recomputed(), printed)

    def explain(self, printed: Numbers, most_pieces: int = MOST_PIECES) -> Finding:
        """Decide whether one set of weights in the box gives all these results at once."""
        with ctx.workprec(BITS):
            if witness := self._confirmed(self._search(printed), printed):
                return Finding(True, [f"These weights give {listed(printed)}."], witness)
            if pieces := self._excluded(printed, most_pieces):
                text = f"No weights in the box give {listed(printed)} ({pieces} piece(s), in Arb)."
                return Finding(False, [text])
            return Finding(None, [f"Weights for {listed(printed)}: neither found nor excluded."])

    def _results(self, weights: Sequence[arb], assumed: Mapping[str, arb]) -> dict[str, arb]:
        """Enclose the results of all weights in these balls whose results lie in `assumed`.

        Stops early at a result that cannot lie there.
        """
        found: dict[str, arb] = {}

        def possible(name: str, ball: arb) -> bool:
            wanted = assumed.get(name, ball)
            found[name] = ball.intersection(wanted) if ball.overlaps(wanted) else ball
            return ball.overlaps(wanted)

        start, readout = _formulas(len(self.data), _tanh)
        theta, b, z = start(*weights, *map(arb, self.data))
        if not (possible("theta", theta) and possible("b", b) and possible("z0", z)):
            return found
        theta, b = found["theta"], found["b"]
        early, late = _iterate(theta, b, found["z0"], SETTLING), STEPS - SETTLING
        if possible("z40", _iterate(theta, b, early, late)):
            limit = found["z40"] + _distance_left(theta, b, early, late)
            possible("limit", readout(*weights, limit))
            possible("solutions", _solutions(theta, b))
        return found

    def _confirmed(self, weights: Numbers, printed: Numbers) -> Numbers | None:
        """Return the weights if they are certainly in the box and give the printed results."""
        balls = {name: arb(weights[name]) for name in WEIGHTS}
        found = self._results(list(balls.values()), {})
        if printed.get("solutions") == "2" and found["theta"] > 1:
            # Theorem 4: that needs b exactly on a fold, where no decimal lies. So move b_h there.
            side = 1 if found["b"] > 0 else -1
            balls["b_h"] += side * _fold(found["theta"]) - found["b"]
            found = self._results(list(balls.values()), {}) | {"solutions": arb(2)}
            weights = {**weights, "b_h": f"{balls['b_h'].str(9, radius=False)}... (on the fold)"}
        return weights if _within(balls, self.weights) and _within(found, printed) else None

    def _excluded(self, printed: Numbers, most_pieces: int) -> int | None:
        """Return the number of pieces that prove the results out of reach, if enough do."""
        assumed = {name: _hull(text) for name, text in printed.items()}
        boxes, pieces = [[_hull(self.weights[name]) for name in WEIGHTS]], 0
        for _ in range(2 * most_pieces):
            box = boxes.pop()
            found = self._results(box, assumed)
            if any(not found.get(name, ball).overlaps(ball) for name, ball in assumed.items()):
                pieces += 1
            else:
                boxes += _halves(box)
            if not boxes:
                return pieces
        return None

    def _search(self, printed: Numbers) -> Numbers:
        """Propose weights with two more decimals, near the printed ones. This is not trusted."""
        centres = [Decimal(self.weights[name]) for name in WEIGHTS]
        units = [half_unit(self.weights[name]) / 50 for name in WEIGHTS]
        generator, best = np.random.default_rng(0), np.zeros(len(WEIGHTS), int)
        for reach in (49, 49, 25, 25, 12, 12, 6, 3):
            offsets = (best + generator.integers(-reach, reach + 1, (500, len(best)))).clip(-49, 49)
            offsets[0] = best
            points = np.array(centres, float) + offsets * np.array(units, float)
            misfit = self._misfit(points.T, printed)
            best = offsets[np.argmin(misfit + 1e-6 * np.abs(offsets).sum(axis=1))]
        moved = (centre + int(n) * unit for centre, n, unit in zip(centres, best, units))
        return {name: f"{value.normalize():f}" for name, value in zip(WEIGHTS, moved)}

    def _misfit(self, weights: Any, printed: Numbers) -> Any:
        """By how many half units the results of each set of weights miss, with a margin."""
        start, readout = _formulas(len(self.data), np.tanh)
        theta, b, z = start(*weights, *map(float, self.data))
        orbit = [z]
        for _ in range(3 * STEPS):
            orbit.append(np.tanh(theta * orbit[-1] + b))
        found = {"theta": theta, "b": b, "z0": z, "z40": orbit[STEPS]}
        found["limit"] = readout(*weights, orbit[-1])
        return sum(
            np.maximum(abs(found[name] - float(text)) / float(half_unit(text)) - 0.9, 0)
            for name, text in printed.items()
            if name in found
        )


def listed(numbers: Numbers) -> str:
    """Write "theta = 1.3, b = 0.2"."""
    return ", ".join(f"{name} = {value}" for name, value in numbers.items())


@cache
def _formulas(length: int, tanh: Callable[[Any], Any]) -> tuple[Callable[..., Any], ...]:
    """Compile theta, b and z0, and the output in state z, from the network's description."""
    weights, data = sympy.symbols(WEIGHTS), sympy.symbols(f"x:{length}")
    loop, z0 = symbolic.closed_loop(), symbolic.run(networks.scalar(), data).states[-1][0]
    return (
        sympy.lambdify([*weights, *data], (loop.theta, loop.b, z0), {"tanh": tanh}),
        sympy.lambdify([*weights, notation.z], loop.output, {}),
    )


def _halves(box: list[arb]) -> list[list[arb]]:
    """Cut the longest side."""
    side = max(range(len(box)), key=lambda index: box[index].rad())
    middle, ends = box[side].mid(), (box[side].lower(), box[side].upper())
    return [[*box[:side], middle.union(end), *box[side + 1 :]] for end in ends]


def _tanh(ball: arb) -> arb:
    """tanh is increasing, so on a wide ball its ends give the tightest enclosure."""
    return ball.lower().tanh().union(ball.upper().tanh())


def _iterate(theta: arb, b: arb, z: arb, steps: int) -> arb:
    for _ in range(steps):
        z = _tanh(theta * z + b)
    return z


def _distance_left(theta: arb, b: arb, z: arb, steps: int) -> arb:
    """Enclose the limit of the orbit from z, minus the orbit's value after these steps.

    By Banach's theorem, on an interval around z that the map contracts into itself.
    """
    for margin in (2**-10, 2**-6, 2**-3):
        trap = z + arb(0, margin)
        image = _iterate(theta, b, trap, 1)
        slope = abs(theta * (1 - image * image)).upper()
        if trap.contains(image) and slope < 1:
            return arb(0, 2) * trap.rad() * slope**steps
    return arb(0, "inf")


def _fold(theta: arb) -> arb:
    return enclose(symbolic.fold_curves()[0].b, {notation.theta: theta})


def _solutions(theta: arb, b: arb) -> arb:
    """Enclose the number of solutions of z = tanh(theta z + b), by Theorems 3 and 4."""
    if theta <= 1:
        return arb(1)
    margin = _fold(theta) - abs(b)
    return arb(3) if margin > 0 else arb(1) if margin < 0 else arb(2, 1)


def half_unit(text: str) -> Decimal:
    """Half a unit in the last place of a printed decimal."""
    return Decimal(5).scaleb(int(Decimal(text).as_tuple().exponent) - 1)


def _ends(text: str) -> tuple[arb, arb]:
    return arb(str(Decimal(text) - half_unit(text))), arb(str(Decimal(text) + half_unit(text)))


def _hull(text: str) -> arb:
    """A ball around all numbers that round to this one."""
    return arb.union(*_ends(text))


def _within(balls: Mapping[str, arb], printed: Numbers) -> bool:
    """Whether each ball certainly rounds to the printed number of its name."""
    return all(_ends(text)[0] <= balls[name] <= _ends(text)[1] for name, text in printed.items())
