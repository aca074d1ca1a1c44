"""The paper's ten experiments as tables, and its figures redrawn from our own numbers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rnnproofs import networks
from rnnproofs.reports.document import Block, Draw, Figure, Section, Table, Text
from rnnproofs.results.cases import Case

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

PANEL = (3.4, 3.1)
QUANTITIES = ("theta", "b", "solutions", "z0", "z40", "limit")
MARKS = {"rounding": "r", "out of reach": "x", "undecided": "?"}
# The paper's figures 2 to 13: the case that each shows, and its panels.
FIGURES = (
    ("4.1.1", "forecast plane cobweb"),
    ("4.1.2", "forecast plane cobweb"),
    ("4.2.1", "plane"),
    ("4.2.1", "forecast cobweb"),
    ("4.2.2", "forecast cobweb"),
    ("4.3.1", "plane"),
    ("4.3.1", "forecast cobweb"),
    ("4.3.2", "forecast cobweb"),
    ("4.4", "forecast plane cobweb"),
    ("4.5", "forecast plane cobweb"),
    ("4.6", "forecast plane cobweb"),
    ("4.7", "forecast plane cobweb"),
)


def sections(cases: Sequence[Case]) -> list[Block]:
    """The tables and figures for these cases, if there are any."""
    if not cases:
        return []
    recomputed: list[Block] = [
        Table(["case", *QUANTITIES[:-1], "limit of y"], [_recomputed(case) for case in cases]),
        Text(
            "Brackets hold a printed value that differs. r: weights that round to the printed "
            "ones give it. x: it is proved that none do. ?: neither was shown."
        ),
    ]
    header = ["case", "printed weights' E", "best E", "exact fits", "their limits of y"]
    retrained: list[Block] = [
        Table(header, [_retrained(case) for case in cases]),
        Text("Measured, not proved. Where exact fits disagree, the data do not fix the forecast."),
    ]
    return [
        Section("The experiments, recomputed from the printed weights", recomputed),
        Section("The experiments, retrained from random starts", retrained),
        Section("The paper's figures, redrawn", list(_figures(cases))),
    ]


def _recomputed(case: Case) -> list[str]:
    cells = {name: f"{getattr(case, name):.4f}" for name in QUANTITIES}
    cells |= {name: f"{getattr(case, name):g}" for name in ("theta", "b", "solutions")}
    for printed in case.printed:
        if printed.mark != "agrees":
            cells[printed.name] += f" [{printed.value} {MARKS[printed.mark]}]"
    return [case.id, *cells.values()]


def _retrained(case: Case) -> list[str]:
    fit = case.retraining
    limits = " to ".join(f"{limit:.3g}" for limit in fit.limits or ()) or "-"
    share = f"{fit.exact_fits} of {fit.restarts}"
    return [case.id, f"{case.loss:.2g}", f"{fit.loss:.1g}", share, limits]


def _figures(cases: Sequence[Case]) -> Iterator[Figure]:
    yield Figure(
        "Figure 1. The number of fixed points in the θ-b plane: one in the white region, two on "
        "the fold curves b_l (upper) and b_r (lower), and three between them.",
        partial(_regions, view=(0, 4, 2.5)),
    )
    panels: dict[str, tuple[Callable[..., None], str]] = {
        "forecast": (_forecast, "the data and forecast"),
        "plane": (_place, "the place in the θ-b plane"),
        "cobweb": (_cobweb, "the cobweb from z0"),
    }
    by_id = {case.id: case for case in cases}
    for number, (id, names) in enumerate(FIGURES, start=2):
        if case := by_id.get(id):
            draws: list[Draw] = [partial(panels[name][0], case=case) for name in names.split()]
            shown = ", ".join(panels[name][1] for name in names.split())
            caption = f"Figure {number}. Case {id}, with θ = {case.theta:g} and b = {case.b:g}"
            yield Figure(f"{caption}: {shown}.", draws, PANEL)
    yield Figure(
        "The full phase diagram. The paper lacks the region on the left, where every start but "
        "the fixed point tends to one 2-cycle. Everywhere else every orbit converges.",
        partial(_regions, view=None),
    )


def _regions(canvas: "Canvas", view: tuple[float, float, float] | None) -> None:
    from rnnproofs.reports.plane import draw_phase_diagram

    draw_phase_diagram(canvas.subplots(), view=view)


def _place(canvas: "Canvas", case: Case) -> None:
    from rnnproofs.reports.plane import draw_phase_diagram

    view = (-0.25, 2.5, max(0.8, 1.2 * abs(case.b)))
    draw_phase_diagram(canvas.subplots(), (case.theta, case.b), view)


def _cobweb(canvas: "Canvas", case: Case) -> None:
    from rnnproofs.reports.plane import draw_cobweb

    draw_cobweb(canvas.subplots(), case.theta, case.b, case.z0)


def _forecast(canvas: "Canvas", case: Case) -> None:
    network = networks.scalar(**case.weights)
    fitted = networks.simulate(network, case.data[:-1])[0].ravel()
    predicted = [*fitted, *networks.forecast(networks.carry(network), 37, [case.z0]).ravel()]
    axes = canvas.subplots()
    axes.plot(case.data, "k*", label="data")
    axes.plot(range(1, len(predicted) + 1), predicted, label="prediction")
    axes.axhline(case.limit, color="grey", ls="--", lw=0.8, label=f"limit {case.limit:.4f}")
    axes.set(xlabel="t", ylabel="x")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
