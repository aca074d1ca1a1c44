"""Putting rows in time order, and saying where time is uneven."""

import numpy as np

from rnnproofs.files.series.cells import Kind, shown
from rnnproofs.files.series.layout import Layout
from rnnproofs.files.series.table import Integers
from rnnproofs.files.series.timing import Timing
from rnnproofs.networks import Floats
from rnnproofs.support import InputError

# February is a tenth shorter than March, and both are one step.
_UNEVEN = 0.12


def time_order(layout: Layout, timing: Timing) -> tuple[Integers, list[str]]:
    """The rows from oldest to newest, and what a user should know about their times."""
    body, times = layout.body, timing.times
    rows = np.arange(len(body.lines))
    if times is None:
        unread = timing.certain or layout.of_kind(Kind.TEXT)[:1] == [0]
        return rows, ["No column gives a usable time, so the rows keep their order."] * bool(unread)

    def stamp(row: int) -> str:
        return f"{body.place(row)} ({shown(' '.join(body.cells[row, timing.columns]))})"

    if np.isnan(times).any():
        raise InputError(
            f"{stamp(int(np.argmax(np.isnan(times))))} has no time that can be read. Write it like "
            "the others, or remove it if it is not data"
        )
    notes = []
    steps = np.diff(times)
    if (steps < 0).sum() > (steps > 0).sum():
        rows = rows[::-1]
    backward = np.diff(times[rows]) < 0
    repeats = len(times) - len(np.unique(times))
    if repeats > 0.25 * len(times) and (backward.any() or _labelled(layout, steps)):
        _, firsts = np.unique(times, return_index=True)
        raise InputError(
            f"it seems to hold several series: {stamp(np.setdiff1d(rows, firsts)[0])} repeats an "
            "earlier time, as many rows do. Keep one series, or give each its own column"
        )
    if backward.any() and not _clocks_went_back(times[rows], repeats):
        first, ranks = stamp(rows[backward.argmax() + 1]), np.argsort(times[rows], kind="stable")
        moved = (ranks != np.arange(len(rows))).sum()
        notes.append(f"Sorted the rows by time, which moved {moved:,}: {first} was misplaced.")
        rows = rows[ranks]
    elif rows[0]:
        notes.append("The newest row came first, so the rows were put in time order.")
    steps = np.diff(times[rows])
    if repeats:
        first = stamp(rows[np.argmax(steps <= 0) + 1])
        notes.append(f"{repeats:,} row(s) repeat a time, first {first}. Each counts as a step.")
    if (steps > 0).any():
        usual = np.quantile(steps[steps > 0], 0.5, method="lower")
        uneven = (steps > 0) & (abs(steps - usual) > _UNEVEN * usual)
        if uneven.any():
            notes.append(
                f"The time steps are uneven: {uneven.sum():,} of {len(steps):,} differ from the "
                f"usual one. The longest, {steps.max() / usual:,.1f} times as long, ends on "
                f"{stamp(rows[steps.argmax() + 1])}. Each row is one step; none was inserted."
            )
    return rows, notes


def _clocks_went_back(times: Floats, repeats: int) -> bool:
    """Whether each step back repeats under an hour, as at the end of summer time."""
    return repeats > 0 and np.diff(times).min() > -1 / 24


def _labelled(layout: Layout, steps: Floats) -> bool:
    """Whether a column of labels tells apart the rows that share a time."""
    for column in layout.of_kind(Kind.TEXT):
        labels = layout.body.cells[:, column]
        differ = (labels[1:] != labels[:-1])[steps == 0].all()
        # Seasons within a year are labels too, but they are steps of one series.
        if differ and layout.name(column).lower() not in ("month", "quarter", "season", "period"):
            return True
    return False
