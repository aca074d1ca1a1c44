"""From the solver's suggestion to a point that is short to write and survives a replay."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import product

from rnnproofs import scalar
from rnnproofs.conjectures.cells import Cell, Interval, magnitude
from rnnproofs.conjectures.formulas import formulas
from rnnproofs.conjectures.relaxation import Relaxation, Solution
from rnnproofs.conjectures.replay import Point
from rnnproofs.conjectures.terms import VARIABLES, Term, number

_ORDERS = (("theta", "b", "z0"), ("b", "theta", "z0"), ("theta", "z0", "b"), ("z0", "b", "theta"))
_EXTRA_DIGITS = (0, 1, 4, 12)
_GUESSES = [
    number(Fraction(text)) for text in ("0", "1", "-1", "2", "-2", "0.5", "-0.5", "9", "-9")
]
_LARGEST = 10**scalar.MAX_EXPONENT


def find_witness(relaxation: Relaxation, cell: Cell, solution: Solution) -> Point | None:
    """Fix the variables one by one near `solution`: to decimals if possible, else to formulas."""
    orders = _ORDERS if "z0" in relaxation.condition.kinds() else _ORDERS[:2]
    empty = Point({}, relaxation.digits, relaxation.budget)
    for decimals_only in (True, False):
        for order in orders:
            if point := _complete(relaxation, cell, solution, empty, order, decimals_only):
                return point
    return None


def guess_witness(relaxation: Relaxation) -> Point | None:
    """Try a few plain points, for a condition that is too hard for the solver."""
    for values in product(_GUESSES, repeat=len(VARIABLES)):
        point = Point(dict(zip(VARIABLES, values)), relaxation.digits, relaxation.budget)
        if relaxation.budget.left > 0 and point.satisfies(relaxation.condition):
            return point
    return None


def near_root(relaxation: Relaxation, solution: Solution) -> Interval:
    """Give a narrow interval around the fixed point at the suggested theta and b."""
    point = Point({"z0": Term(scalar.FIXED_POINT)}, relaxation.digits, relaxation.budget)
    for name in ("theta", "b"):
        point = point.extended(name, number(solution[name].interval.ends[0]))
    ends, unit = point.interval(Term("z0")).ends, Fraction(1, 10**relaxation.digits)
    return Interval(*((round(end / unit) + side) * unit for end, side in zip(ends, (-1, 1))))


def _complete(
    relaxation: Relaxation,
    cell: Cell,
    solution: Solution,
    point: Point,
    order: tuple[str, ...],
    decimals_only: bool,
) -> Point | None:
    """Give values to the variables in `order`, going back whenever the replay fails."""
    if not order:
        return point if point.satisfies(relaxation.condition) else None
    name = order[0]

    @cache
    def fixed(value: Term) -> tuple[Cell, Solution, Point] | None:
        extended = point.extended(name, value)
        interval = extended.interval(Term(name) if value.kind == scalar.FIXED_POINT else value)
        if len(interval.ends) < 2 or not all(map(_in_range, interval.ends)):
            return None
        narrowed = cell.narrowed(name, interval)
        answer = relaxation.ask(narrowed)
        return None if isinstance(answer, str) else (narrowed, answer, extended)

    def candidates() -> Iterator[Term]:
        yield number(0)
        if name != "theta":
            yield number(1)
        if order == ("z0",) and relaxation.is_on_root:
            yield Term(scalar.FIXED_POINT)
            return
        if target := solution[name].interval.ends[0]:
            yield from _decimals(target, point.digits + cell[name].length, fixed)
        if not decimals_only:
            yield from formulas(relaxation.condition, name, point.values, solution[name])

    tried = set()
    for value in candidates():
        if value not in tried and (state := fixed(value)):
            tried.add(value)
            if found := _complete(relaxation, *state, order[1:], decimals_only):
                return found
    return None


def _decimals(target: Fraction, longest: int, fits: Callable[[Term], object]) -> Iterator[Term]:
    """Yield the shortest roundings of `target` that fit, then a few longer ones."""

    def roundings(digits: int) -> list[Term]:
        unit = Fraction(10) ** (magnitude(target) + 1 - digits)
        nearby = {math.floor(target / unit) * unit, math.ceil(target / unit) * unit}
        return [number(near) for near in sorted(nearby, key=lambda near: abs(near - target))]

    def enough(digits: int) -> bool:
        return any(map(fits, roundings(digits)))

    if enough(1) or enough(2) or enough(longest):
        ample = next(n for n in (1, 2, 4, 8, 16, longest) if enough(n))
        shortest = bisect_left(range(ample), True, min(ample // 2, 16) + 1, key=enough)
        for extra in _EXTRA_DIGITS:
            yield from roundings(min(shortest + extra, longest))


def _in_range(value: Fraction) -> bool:
    return not value or (abs(value) <= _LARGEST and abs(value) * _LARGEST >= 1)
