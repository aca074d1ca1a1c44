"""A classification in words."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from mpmath import mp, mpf

from rnnproofs import scalar
from rnnproofs.reports.document import (
    REAL_ARITHMETIC,
    Block,
    Code,
    Document,
    Figure,
    Items,
    Section,
    Text,
)
from rnnproofs.results.classify import Classification

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

COUNTS = {1: "one fixed point", 2: "two fixed points", 3: "three fixed points"}

_BRIEF = 10
_PLOTTABLE = 1e100
HYPOTHESES = {
    "theorem-5": "theta > 1 and b > b_l",
    "theorem-6": "theta > 1 and b = b_l",
    "theorem-7": "theta > 1 and b_r < b < b_l",
    "theorem-8": "theta > 1 and b = b_r",
    "theorem-9": "theta > 1 and b < b_r",
    "theorem-10": "0 <= theta <= 1",
    "theorem-11": "-1 < theta < 0",
    "theorem-12/sharp": "theta <= -1, where there is a 2-cycle exactly when |b| < b_flip",
}
_RATES = {
    "geometric": "in the long run each step multiplies the distance by {}",
    "harmonic": "slow; after n steps the distance is about {} / n",
    "square-root": "slow; after n steps the distance is about {} / sqrt(n)",
    "immediate": "reached in at most one step",
}


def describe(result: Classification) -> Document:
    """Open with where orbits go, then list each fixed point, the cycle and the curves."""
    return Document(
        "The map z -> tanh(theta z + b)",
        [
            Text(headline(result), strong=True),
            *_details(result),
            Text(f"This is the case of {result.theorem}: {HYPOTHESES[result.theorem]}."),
            *figures(result),
            Text(
                f"Values have {result.digits} certified digit{'s' * (result.digits > 1)}, less any "
                "trailing zeros. " + REAL_ARITHMETIC
            ),
            Section("To repeat this", [Code(command(result))], folded=True),
        ],
    )


def headline(result: Classification) -> str:
    """Say in two sentences what the map has, and where orbits go."""
    has = COUNTS[result.solutions] + (" and a 2-cycle" if result.cycle else "")
    if result.limit:
        values = " and ".join(_brief(z, result) for z in result.limit)
        goal = f"the 2-cycle between {values}" if len(result.limit) == 2 else values
        fate = f"From z0 = {result.z0} the orbit tends to {goal}."
    elif result.cycle:
        fate = "Every start but the fixed point tends to the cycle."
    elif result.solutions == 1:
        fate = f"Every start tends to {_brief(result.fixed_points[0].z, result)}."
    else:
        fate = "Every orbit converges, and the start decides to which."
    return f"At theta = {result.theta}, b = {result.b} the map has {has}. {fate}"


def command(result: Classification) -> str:
    """Give the command line that computes this result."""
    start = "" if result.z0 is None else f" --z0 {result.z0}"
    digits = "" if result.digits == 50 else f" --digits {result.digits}"
    return f"rnnproofs classify --theta {result.theta} --b {result.b}{start}{digits}"


def figures(result: Classification) -> list[Figure]:
    """Give the phase diagram and the cobweb, unless the point is too far out to draw."""
    unit = scalar.Unit.read(result.theta, result.b)
    theta, b = scalar.refine(lambda: (float(scalar.ball(unit.theta)), float(unit.bias)), 20)
    is_number = result.z0 not in (None, scalar.FIXED_POINT)
    z0 = float(scalar.ball(scalar.exact(result.z0, "z0"))) if is_number else None
    if max(abs(theta), abs(b), abs(z0 or 0)) > _PLOTTABLE:
        return []

    def panel(cobweb: bool) -> Callable[["Canvas"], None]:
        def draw(canvas: "Canvas") -> None:
            from rnnproofs.reports import plane

            if cobweb:
                plane.draw_cobweb(canvas.subplots(), theta, b, z0)
            else:
                plane.draw_phase_diagram(canvas.subplots(), (theta, b))

        return draw

    caption = "The point in the theta-b plane, and the map with its fixed points."
    return [Figure(caption, [panel(False), panel(True)], (3.8, 3.4))]


def _details(result: Classification) -> Iterator[Block]:
    def full(value: mpf) -> str:
        return scalar.decimal(value, result.digits)

    def rate(rate: scalar.Rate | None) -> list[str]:
        return [f"rate: {_RATES[rate.kind].format(_brief(rate.constant, result))}"] if rate else []

    for point in result.fixed_points:
        lines = [
            f"z = {full(point.z)}",
            f"multiplier: {full(point.multiplier)}",
            f"basin: {_basin(point.basin, result)}",
            *rate(point.rate),
        ]
        yield Section(f"{point.stability.capitalize()} fixed point", [Items(lines)])
    if cycle := result.two_cycle:
        lines = [
            *(f"z = {full(z)}" for z in cycle.points),
            f"multiplier over two steps: {full(cycle.multiplier)}",
            "basin: every z0 but the fixed point",
            *rate(cycle.rate),
        ]
        yield Section("Attracting 2-cycle", [Items(lines)])
    curves = {name: getattr(result, name) for name in ("b_l", "b_r", "b_flip")}
    lines = [f"{name} = {full(value)}" for name, value in curves.items() if value is not None]
    if lines:
        yield Section("Curves at this theta", [Items(lines)])


def _basin(basin: scalar.Basin, result: Classification) -> str:
    if basin.lower == basin.upper:
        return "this point alone"
    if not mp.isinf(basin.lower):
        return f"z0 {'>=' if basin.includes_lower else '>'} {_brief(basin.lower, result)}"
    if not mp.isinf(basin.upper):
        return f"z0 {'<=' if basin.includes_upper else '<'} {_brief(basin.upper, result)}"
    return "every z0"


def _brief(value: mpf, result: Classification) -> str:
    text = scalar.decimal(value, min(_BRIEF, result.digits))
    # A rate of 1.0 would not shrink a distance, and no root is 1.0: show what else there is.
    return scalar.decimal(value, result.digits) if text.lstrip("-") == "1.0" else text
