"""From a table and a choice of its columns to a series."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rnnproofs.files.series.cells import Kind, month_of, plain, shown
from rnnproofs.files.series.layout import Layout
from rnnproofs.files.series.numbers import read_numbers
from rnnproofs.files.series.order import time_order
from rnnproofs.files.series.sources import file_layout, is_file, memory_layout, source_name
from rnnproofs.files.series.table import Integers
from rnnproofs.files.series.timing import Timing, find_timing
from rnnproofs.networks import Floats
from rnnproofs.networks.gaps import interpolated
from rnnproofs.support import InputError

Columns = str | int | Sequence[str | int] | None

_MARKS = {None: None, "point": ".", ".": ".", "comma": ",", ",": ","}
_SENTINELS = (-99, -99.9, -99.99, -999, -999.9, -9999, -99999, 9999, 99999)


@dataclass(frozen=True, eq=False)
class Series:
    """A row of values per time step, oldest first, with NaN where one is missing.

    `time` names the columns that gave the order, and `notes` says what the user should know.
    """

    values: Floats
    columns: tuple[str, ...]
    source: str
    time: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        """How many time steps there are, missing ones included."""
        return len(self.values)

    @cached_property
    def filled(self) -> Floats:
        """The values, with the missing ones interpolated."""
        return interpolated(self.values)

    @property
    def summary(self) -> str:
        """Which columns and how many rows were read, as a sentence."""
        timed = f", in the order of {' and '.join(self.time)}" if self.time else ""
        return f"Read {self.rows:,} rows of {', '.join(self.columns)} from {self.source}{timed}."


def read_series(source: Any, columns: Columns = None, *, decimal: str | None = None) -> Series:
    """Read a series from a path, "-", "example", a stream, an array, a dict or a pandas object.

    `columns` are names, in any case, or numbers from 1. They are needed where a table has several
    columns of data; a bare array gives all but a time column. `decimal` is "point" or "comma",
    for a file in which 1,234 could be either. Anything ambiguous or bad raises InputError.
    """
    if isinstance(source, Series) and not columns:
        return source
    if decimal not in _MARKS:
        raise InputError(f"--decimal is point or comma, not {shown(decimal)}.")
    name, mark = source_name(source), _MARKS[decimal]
    try:
        if is_file(source):
            return _series(file_layout(source, mark), name, columns, mark, take_all=False)
        layout = memory_layout(source)
        unnamed = not any(names[0] for names in layout.names)
        return _series(layout, name, columns, mark or ".", take_all=unnamed)
    except InputError as error:
        raise InputError(f"Cannot read {name}: {error}.") from None


def _series(
    layout: Layout, source: str, columns: Columns, decimal: str | None, take_all: bool
) -> Series:
    wanted = [columns] if isinstance(columns, str | int | np.integer) else columns
    chosen = list(dict.fromkeys(_find(layout, str(key)) for key in list(wanted or ())))
    timing = find_timing(layout, chosen)
    for column in set(chosen) & set(timing.certain):
        raise InputError(
            f"{layout.name(column)} is a time column, not data. {_offer(layout, timing)}"
        )
    chosen = chosen or _candidates(layout, timing)
    if not chosen or len(chosen) > 1 and not (wanted or take_all):
        raise InputError(
            f"it has {'several columns' if chosen else 'no column'} of data. "
            + _offer(layout, timing)
        )
    values = np.stack([read_numbers(layout.body, column, decimal) for column in chosen], axis=1)
    order, notes = time_order(layout, timing)
    values = values[order]
    for column, numbers in zip(chosen, values.T):
        if np.isnan(numbers).all():
            raise InputError(f"{layout.name(column)} has no values. {_offer(layout, timing)}")
        notes += _remarks(layout, column, numbers, order)
    names, time = (tuple(map(layout.name, some)) for some in (chosen, timing.columns))
    return Series(values, names, source, time, (*layout.notes, *notes))


def _find(layout: Layout, key: str) -> int:
    """The column that a name or number stands for."""
    columns = range(len(layout.names))

    def folded(name: str) -> str:
        return " ".join(plain(name).casefold().split())

    named = [c for c in columns if layout.name(c) == key]
    named = named or [c for c in columns if folded(key) in map(folded, layout.names[c]) and key]
    if key.isdecimal() and len(key) < 9 and int(key) - 1 in columns:
        return int(key) - 1
    if len(named) == 1:
        return named[0]
    problem = "several columns are named" if named else "it has no column"
    raise InputError(f"{problem} {shown(key)}. {_offer(layout, find_timing(layout, []))}")


def _candidates(layout: Layout, timing: Timing) -> list[int]:
    return [c for c in layout.of_kind(Kind.NUMBER) if c not in timing.certain + timing.guessed]


def _offer(layout: Layout, timing: Timing) -> str:
    """The remedy for a bad choice of columns."""
    candidates = _candidates(layout, timing)
    if not candidates and (timed := set(timing.certain) & set(layout.of_kind(Kind.NUMBER))):
        return f"If {layout.name(max(timed))} holds data and not the time, give it another name"
    if not candidates:
        cells = layout.body.cells[0, : layout.body.lengths[0]]
        return (
            f"A column of numbers is needed: {layout.body.place(0)} has {shown(' | '.join(cells))}"
        )
    listed = [
        f"{column + 1} {shown(name)}" if (name := layout.names[column][0]) else str(column + 1)
        for column in candidates[:40]
    ]
    more = f" and {len(candidates) - 40} more" if len(candidates) > 40 else ""
    if sum(bool(month_of(layout.name(column))) for column in candidates) == 12:
        more += ". If these are the months of one series, put them in one column"
    elif len(layout.body.lines) < 3 < len(candidates):
        more += ". If time runs along the rows, transpose the table"
    return f"Choose with --column NAME or NUMBER, once for each, from: {', '.join(listed)}{more}"


def _remarks(layout: Layout, column: int, numbers: Floats, order: Integers) -> list[str]:
    """Where values are missing, and values that may not be data."""
    name, body, notes = layout.name(column), layout.body, []
    missing = np.sort(body.lines[order[np.isnan(numbers)]])
    if len(missing):
        listed = ", ".join(map(str, missing[:8])) + (", ..." if len(missing) > 8 else "")
        notes.append(
            f"{name} is missing in {len(missing):,} of the rows: {body.row_word} {listed}. "
            "A missing value is interpolated as an input, and left out of every error."
        )
    if np.isnan(numbers[-1]):
        notes.append(f"{name} has no last value, so the one before stands in until the last row.")
    known = numbers[~np.isnan(numbers)]
    if len(known) > 4 and len(layout.names) == 1:
        if known[0] == 0 and abs(known[1]) > 2 * abs(np.diff(known[1:])).max():
            notes.append(f"{name} begins with a 0. If that is a header, give it a name instead.")
        if known.min() > 0 and np.isclose(known[-1], known[:-1].sum(), rtol=1e-6):
            notes.append(f"{name} ends with the sum of its other values. If it is a total, cut it.")
    for code in _SENTINELS:
        rest = known[known != code]
        if 0 < len(rest) < len(known) and abs(rest).max() < abs(code) / 2:
            place = body.place(order[np.argmax(numbers == code)])
            notes.append(f"{name} has {code} on {place}. If that means missing, write NA instead.")
    return notes
