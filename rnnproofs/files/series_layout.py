"""Finding the data in a table: below its titles and header, above its footer."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from rnnproofs.files.series_cells import Kind, is_value, kind_of, plain, shown, spelling
from rnnproofs.files.series_separator import BLANKS
from rnnproofs.files.series_table import Cells, Table
from rnnproofs.support import InputError

_SUMMARY = re.compile(
    r"\W*(?:grand |sub-?)?(?:totals?|totale?|totaal|sum|summe|suma|somme|gesamt|mean|average|avg"
    r"|median|min(?:imum)?|max(?:imum)?|std|st\.? ?dev|count|all|итого|合計|合计)\b",
    re.IGNORECASE,
)
# A number with a slip of the pen, as opposed to a column's name or a remark.
_SPOILED = re.compile(
    r"(?:\W*|(?:about|approx|around|ca|circa|est)\W*)\d[\d\W]*(?:[a-z]\d*\W*)?"
    r"|[a-z]?[.,]\d+|#[A-Z/0]+[!?]|#{3,}",
    re.IGNORECASE,
)
_EDGE = 1000


@dataclass(frozen=True)
class Layout:
    """The data rows, each column's kind and names (best first), and what was left out."""

    body: Table
    kinds: list[Kind]
    names: list[list[str]]
    notes: tuple[str, ...] = ()

    def name(self, column: int) -> str:
        """What to call a column."""
        return self.names[column][0] or f"column {column + 1}"

    def of_kind(self, kind: Kind) -> list[int]:
        """The columns of one kind."""
        return [column for column, found in enumerate(self.kinds) if found is kind]


def column_kinds(cells: Cells) -> list[Kind]:
    """What most of each column holds, judged from cells spread over its length."""
    kinds = []
    for column in cells.T:
        filled = column[column != ""]
        counts = Counter(map(kind_of, filled[:: len(filled) // 200 + 1]))
        kind = max((Kind.NUMBER, Kind.DATE), key=counts.__getitem__)
        if not counts[kind] or counts[kind] < counts[Kind.TEXT] / 2:
            kind = Kind.TEXT if counts[Kind.TEXT] else Kind.MISSING
        kinds.append(kind)
    return kinds


def find_layout(table: Table) -> Layout:
    """Tell the data rows from the titles, header and footer around them."""
    rows = _Rows(table)
    start, stop = rows.first(), rows.last() + 1
    body = table.take(slice(start, stop))
    # A row with nothing but a remark beside the table is no step; one of empty cells may be.
    empty = (body.cells[:, rows.values] == "").all(axis=1)
    keep = ~empty if rows.key is not None else np.ones(len(empty), dtype=bool)
    # Files that were joined repeat their header.
    for header in table.cells[max(0, start - 3) : start]:
        keep &= (body.cells != header).any(axis=1) | empty
    body = body if keep.all() else body.take(keep)
    headers = _headers(table, start, rows.values, int(np.median(body.lengths)))
    _check_lengths(body, max(map(len, headers[:1]), default=0))
    width = table.cells.shape[1]
    padded = [header + [""] * width for header in headers] or [[""] * width]
    names = [[header[column] for header in padded] for column in range(width)]
    kinds = column_kinds(body.cells)
    for column in range(width):
        # A few unnamed numbers beside the table are remarks on it.
        if not names[column][0] and (body.cells[:, column] != "").mean() < 0.2:
            kinds[column] = Kind.MISSING
    footer = [row for row in range(stop, len(table.lines)) if (table.cells[row] != "").any()]
    notes = []
    if footer:
        text = shown(" ".join(filter(None, table.cells[footer[0]])))
        notes.append(f"Left out the footer from {table.place(footer[0])} on: {text}.")
    return Layout(replace(body, comments={}), kinds, names, tuple(notes))


class _Rows:
    """Judges single rows by the kinds of the table's columns."""

    def __init__(self, table: Table) -> None:
        self.cells, self.lengths = table.cells, table.lengths
        # The upper rows are left out because a long preamble would outvote a short table.
        lower = self.cells[len(self.cells) // 3 :]
        self.kinds = column_kinds(lower)
        full = (lower != "").mean(axis=0) > 0.2
        numbers = [c for c, kind in enumerate(self.kinds) if kind is Kind.NUMBER]
        dates = [c for c, kind in enumerate(self.kinds) if kind is Kind.DATE and full[c]]
        self.values = sorted(([c for c in numbers if full[c]] or numbers) + dates)
        if not self.values:
            self.kinds = column_kinds(self.cells)
            self.values = [c for c, kind in enumerate(self.kinds) if kind is Kind.NUMBER]
        if not self.values:
            text = shown(table.separator.join(self.cells[-1, : self.lengths[-1]]))
            raise InputError(
                f"it has no column of numbers: {table.place(-1)} reads {text}. "
                "Give a table with one row per time step"
            )
        ends = self.values[:1] + self.values[-1:] if len(self.values) > 1 else []
        ordered = (c for c in ends if _ordered(self.cells[:, c]))
        self.key = next(iter(dates), next(ordered, None))
        if self.key is not None and not dates:
            # A column with gaps, such as a year written once for its months, does not mark rows.
            used = (self.cells[:, self.values] != "").any(axis=1)
            if (self.cells[used, self.key][2:-1] == "").any():
                self.key = None

    def first(self) -> int:
        """The first row of data."""
        rows = range(len(self.cells))
        start = next((row for row in rows if self._clean(row) and not self._numbered(row)), None)
        if start is None:
            start = next((row for row in rows if self._is_data(row)), 0)
        above = start
        while above and (self._is_data(above - 1) or self._partly_data(above - 1)):
            above -= 1
        # Under a header, a row with some numbers is spoiled data. With none, it is the header.
        under_header = above and (self.cells[above - 1, self.values] != "").all()
        while above < start and not (self._is_data(above) or under_header and self._slip(above)):
            above += 1
        return above

    def last(self) -> int:
        """The last row of data."""
        for row in reversed(range(len(self.cells))):
            summary = any(map(_SUMMARY.match, self.cells[row, : self.values[-1] + 1]))
            timed = self.key is not None and is_value(self.cells[row, self.key])
            if timed and self._is_data(row):
                return row
            if not summary and (self._is_data(row) or self._partly_data(row) and self._slip(row)):
                return row
        raise InputError("it has no rows of data. Give a table with one row per time step")

    def _kinds(self, row: int) -> list[Kind]:
        return [kind_of(self.cells[row, column]) for column in self.values]

    def _clean(self, row: int) -> bool:
        return self._partly_data(row) and self._is_data(row) and Kind.TEXT not in self._kinds(row)

    def _partly_data(self, row: int) -> bool:
        return any(kind is self.kinds[c] for kind, c in zip(self._kinds(row), self.values))

    def _is_data(self, row: int) -> bool:
        cells = self.cells[row, self.values]
        if self._numbered(row):
            return False
        if self.key is not None:
            key = self.cells[row, self.key]
            return is_value(key) or bool(_SPOILED.fullmatch(key)) and self._partly_data(row)
        if not any(cells):
            return self.cells.shape[1] == 1
        return all(kind_of(cell) is not Kind.TEXT or _SPOILED.fullmatch(cell) for cell in cells)

    def _slip(self, row: int) -> bool:
        """Whether a row with some numbers is faulty data, rather than names or a labelled sum."""
        if self._numbered(row):
            return False
        if self.key is None:
            return True
        key = self.cells[row, self.key]
        if kind_of(key) is Kind.MISSING:
            return bool(key) or row < len(self.cells) / 2
        return bool(re.search(r"\d", key))

    def _numbered(self, row: int) -> bool:
        """Whether the row is the header 0, 1, ... that pandas gives to unnamed columns."""
        cells = self.cells[row, : self.lengths[row]].tolist()
        names = cells[1:] if cells[0] == "" else cells
        if row or len(cells) < 2 or names != [str(number) for number in range(len(names))]:
            return False
        below = self.cells[1:20]
        return cells[0] == "" or bool((np.strings.find(below, ".") >= 0).all())


def _ordered(cells: Cells) -> bool:
    """Whether a column's numbers mostly run one way, as times do."""
    numbers = filter(None, (spelling(plain(cell)) for cell in cells[:_EDGE]))
    steps = np.sign(np.diff([min(number.readings.values()) for number in numbers]))
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rises, falls) <= 0.1 * max(rises, falls) > 0)


def _headers(table: Table, start: int, values: list[int], width: int) -> list[list[str]]:
    """The rows above the data that could name its columns, likeliest first."""
    above = range(max(0, start - 5), start)
    rows = [table.cells[row, : table.lengths[row]].tolist() for row in above]
    remarks = [cells for line, cells in table.comments.items() if line < table.lines[start]]
    remarks = [row for row in remarks[-1:] if len(row) == width and not any(map(is_value, row))]
    if rows and len(rows[-1]) == width - 1 > 0 and _counts_rows(table.cells[start:, 0]):
        rows[-1] = ["", *rows[-1]]

    def named(row: list[str]) -> int:
        cells = {row[column] for column in values if column < len(row)}
        return sum(bool(re.search(r"\w", cell)) and cell[0] not in "([" for cell in cells)

    found = [row for row in reversed(remarks + rows) if named(row) and len(row) > values[-1] // 2]
    if table.separator == BLANKS:
        found = [row for row in found if len(row) == width]
    # A title has one cell, and is no name for the first of several columns.
    found = [row for row in found if any(row[1:]) or values == [0]]
    return sorted(found, key=named, reverse=True)


def _counts_rows(cells: Cells) -> bool:
    """Whether the column holds row labels, which R and pandas leave out of the header."""
    first = cells[:3].tolist()
    return first in (["0", "1", "2"], ["1", "2", "3"])


def _check_lengths(body: Table, named: int) -> None:
    """Refuse a row whose cells would fall under the wrong names."""
    usual = int(np.median(body.lengths))
    if body.separator == BLANKS and usual > 2 and (body.lengths < usual).any():
        raise InputError(
            f"{body.place(np.argmax(body.lengths < usual))} has fewer cells than the other rows, "
            "and blanks do not show which is missing. Write NA in its place"
        )
    width = named or usual
    for row in np.flatnonzero(body.lengths > width)[:_EDGE]:
        if kind_of(body.cells[row, width]) is Kind.NUMBER:
            raise InputError(
                f"{body.place(row)} has {body.lengths[row]} cells where {width} are expected, so "
                f"{shown(body.cells[row, width])} has no column. Put a number that holds a "
                "separator in quotation marks, or give every column a name"
            )
