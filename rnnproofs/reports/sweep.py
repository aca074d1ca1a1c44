"""A sweep as a table and a bifurcation diagram."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from statistics import fmean
from typing import TYPE_CHECKING

from rnnproofs.files.journal import Line
from rnnproofs.reports.document import (
    REAL_ARITHMETIC,
    Document,
    Figure,
    Items,
    Section,
    Table,
    Text,
)
from rnnproofs.reports.findings import enclosure, joined
from rnnproofs.results.sweep import Change, Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MAX_DIAGRAMS, MAX_PANELS = 12, 4
MARKERS = {
    "attracting": "C0o",
    "saddle": "C3+",
    "repelling": "C1x",
    "semistable": "C4s",
    "undecided": "k.",
}


def describe(result: Sweep) -> Document:
    """The counts, the errors, the changes, and then every analysis."""
    rows = [_row(line) for line in result.lines if "error" not in line]
    errors = [f"{_name(line)}: {line['error']}" for line in result.failures]
    changes = [_change(result, change) for change in result.changes]
    header = ["analysis", "fixed points", "complete", "fate"]
    return Document(
        "A sweep of analyses",
        [
            Text(_answer(result), strong=True),
            Section("Errors", [Items(errors)] if errors else []),
            Section("Changes", [Items(changes)] if changes else []),
            *_diagrams(result),
            *([Table(header, rows)] if rows else []),
            Text(f"Changes that undo each other between two analyses go unseen. {REAL_ARITHMETIC}"),
        ],
    )


def _answer(result: Sweep) -> str:
    done = len(result.lines) - len(result.failures)
    answer = (
        f"{done} of {result.total} analyses done ({result.reused} reused), "
        f"{len(result.failures)} failed."
    )
    if result.interrupted:
        return f"{answer} Interrupted: the same command does the rest."
    if any(line.get("fixed_points") is not None for line in result.lines):
        return f"{answer} The fixed points change in {len(result.changes)} interval(s)."
    return answer


def _name(line: Line) -> str:
    vary = line.get("vary")
    return f"{line['model']}, {vary['name']} = {vary['value']:.10g}" if vary else line["model"]


def _points(line: Line) -> str:
    kinds = Counter(
        point["stability"]
        + (f" ({point['unstable_directions']} unstable)" if point["stability"] == "saddle" else "")
        for point in line["fixed_points"]
    )
    return ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())) or "none found"


def _row(line: Line) -> list[str]:
    if line.get("fixed_points") is None:
        return [_name(line), "-", "-", _fate(line)]
    return [_name(line), _points(line), "proved" if line["complete"] else "undecided", _fate(line)]


def _fate(line: Line) -> str:
    fate = line.get("fate")
    if not fate or fate["kind"] == "undecided":
        return "undecided" if fate else "-"
    if fate["kind"] == "cycle":
        return f"cycle of period {fate['period']}"
    return f"settles at {joined(enclosure(*bounds) for bounds in fate['limit'][0])}"


def _change(result: Sweep, change: Change) -> str:
    before, after = result.lines[change.before], result.lines[change.after]
    end = f"{after['vary']['value']:.10g}" if "vary" in after else after["model"]
    standing = "proved" if change.proved else "not proved: something is undecided at one end"
    return f"From {_name(before)} to {end}: {_points(before)} -> {_points(after)} ({standing})."


def _diagrams(result: Sweep) -> list[Figure]:
    """One diagram for each model that varies, or else one across the models."""
    done = [k for k, line in enumerate(result.lines) if "error" not in line]
    figures = []
    for model, group in groupby(
        done, lambda k: "vary" in result.lines[k] and result.lines[k]["model"]
    ):
        indices = list(group)
        outputs = len(result.lines[indices[0]]["tolerance"])
        panels = [partial(_draw, result, indices, k) for k in range(min(outputs, MAX_PANELS))]
        caption = (
            f"The fixed points of {model or 'each model'}, by their output. Shading marks the "
            "intervals in which their number or stability changes."
        )
        figures.append(Figure(caption, panels))
    return figures[:MAX_DIAGRAMS]


def _draw(result: Sweep, indices: Sequence[int], output: int, canvas: "Canvas") -> None:
    axes, lines = canvas.subplots(), result.lines
    vary = lines[indices[0]].get("vary")
    place = {k: lines[k]["vary"]["value"] if vary else k + 1 for k in indices}
    dots: dict[str, list[tuple[float, float]]] = {}
    for k in indices:
        if output < len(lines[k]["tolerance"]):
            for point in lines[k].get("fixed_points") or ():
                dots.setdefault(point["stability"], []).append(
                    (place[k], fmean(point["output"][output]))
                )
            for phase in (lines[k].get("fate") or {}).get("limit") or ():
                dots.setdefault("forecast's limit", []).append((place[k], fmean(phase[output])))
    for kind, points in sorted(dots.items()):
        if kind in MARKERS:
            axes.plot(*zip(*points), MARKERS[kind], markersize=4, label=kind)
        else:
            axes.plot(*zip(*points), "C2o", markersize=8, fillstyle="none", mew=0.6, label=kind)
    for change in result.changes:
        if change.before in place:
            axes.axvspan(place[change.before], place[change.after], color="grey", alpha=0.25, lw=0)
    axes.set(
        xlabel=vary["name"] if vary else "model, in the order given", ylabel=f"output {output + 1}"
    )
    if not vary:
        axes.locator_params("x", integer=True)
    if dots:
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
