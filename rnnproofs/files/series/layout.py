"""Finding the data in a table: below its titles and header, above its footer."""

import re
from dataclasses import dataclass

import numpy as np

from rnnproofs.files.series.cells import Kind, is_value, kind_of, shown
from rnnproofs.files.series.rows import Rows, column_kinds
from rnnproofs.files.series.separator import BLANKS
from rnnproofs.files.series.table import Cells, Table
from rnnproofs.support import InputError

_IN_THOUSANDS = re.compile(r"\D{0,2}[1-9]\d{0,2},\d{3}(?:\.\d+)?")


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


def find_layout(table: Table) -> Layout:
    """Tell the data rows from the titles, header and footer around them."""
    rows = Rows(table)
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
    return Layout(body, kinds, names, tuple(notes))


def _headers(table: Table, start: int, values: list[int], width: int) -> list[list[str]]:
    """The rows above the data that could name its columns, likeliest first."""
    above = range(max(0, start - 5), start)
    rows = [table.cells[row, : table.lengths[row]].tolist() for row in above]
    remarks = [cells for line, cells in table.comments.items() if line < table.lines[start]]
    remarks = [row for row in remarks[-1:] if len(row) == width and not any(map(is_value, row))]
    # With commas, one cell too many is likelier a decimal comma than a row label.
    short = rows and len(rows[-1]) == width - 1 > 0 and table.separator != ","
    if short and _counts_rows(table.cells[start:, 0]):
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
    width, shortest = named or usual, int(body.lengths.min())
    if body.separator == "," and 0 < shortest < width:
        longer = body.take(body.lengths > shortest)
        numbers = longer.cells[:, shortest - 1] + "," + longer.cells[:, shortest]
        if len(numbers) and all(map(_IN_THOUSANDS.fullmatch, numbers)):
            raise InputError(
                f"{longer.place(0)} has {shown(numbers[0])}, which may be one number or two. "
                "Put a number that holds a comma in quotation marks, or give each row every cell"
            )
    for row in np.flatnonzero(body.lengths > width):
        if kind_of(body.cells[row, width]) is Kind.NUMBER:
            raise InputError(
                f"{body.place(row)} has {body.lengths[row]} cells where {width} are expected, so "
                f"{shown(body.cells[row, width])} has no column. Put a number that holds a "
                "separator in quotation marks, or give every column a name"
            )
