"""Text split into a table of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rnnproofs.files.series.cells import is_value
from rnnproofs.files.series.separator import BLANKS, find_separator, split_line
from rnnproofs.support import InputError

Cells = NDArray[Any]
Integers = NDArray[np.int64]
TEXT = np.dtypes.StringDType()
MAX_CELLS = 40_000_000
MAX_COLUMNS = 2_000

_SAMPLE = 300
_CHUNK = 500
_COMMENT = re.compile(r"\s*(?:#(?!N/?A\b|[A-Z/0]+[!?]|#{3,}\s*(?:[,;\t]|$))|//|```|sep=.\s*$)")


@dataclass(frozen=True)
class Table:
    """Rows of cells, padded to one width. Blank lines are gone, and comments are set aside.

    `lines` has each row's line number, and `lengths` its number of cells before padding.
    """

    cells: Cells
    lines: Integers
    lengths: Integers
    separator: str = ","
    comments: dict[int, list[str]] = field(default_factory=dict)
    row_word: str = "line"

    def take(self, rows: slice | NDArray[Any]) -> Self:
        """The table of some rows."""
        return replace(
            self, cells=self.cells[rows], lines=self.lines[rows], lengths=self.lengths[rows]
        )

    def place(self, row: int | np.integer[Any]) -> str:
        """Where a row is, for a message."""
        return f"{self.row_word} {self.lines[row]}"


def split_text(text: str, decimal: str | None = None) -> Table:
    """The table in a text."""
    text = text.replace("\0", "").replace("\ufeff", "").rstrip("\x1a")
    lines = (line for line in _lines(text[:1_000_000]) if line.strip() and not _COMMENT.match(line))
    sample = [line.rstrip("\n") for line in islice(lines, _SAMPLE)]
    if not sample:
        raise InputError("it is empty, or holds only comments. Put one value on each line")
    separator = find_separator(sample, decimal)
    comments: dict[int, list[str]] = {}
    rows = _rows(_uncommented(text, separator, comments), separator)
    if len(sample) == 1 and re.search(r"\d", sample[0]):
        rows = _down_the_page(list(rows))
    try:
        cells, numbers, lengths = _packed(rows)
    except csv.Error as error:
        raise InputError(f"it is not a table ({error}). Is a quotation mark left open?") from error
    return Table(cells, numbers, lengths, separator, comments)


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"it passes the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Keep only the columns that you need, with time running down the rows"
        )


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline=None)


def _uncommented(text: str, separator: str, comments: dict[int, list[str]]) -> Iterator[str]:
    """The lines, with comments emptied. The first comments are kept: one may be the header."""
    for number, line in enumerate(_lines(text), 1):
        if line[0].isdigit():
            yield line
        elif _COMMENT.match(line):
            if len(comments) < _SAMPLE:
                comments[number] = split_line(line.lstrip("#/ "), separator)
            yield ""
        else:
            yield line if line.strip(" \n\xa0") else ""


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not a blank line, with its line number."""
    if separator == BLANKS:
        rows = enumerate((split_line(line, BLANKS) for line in lines), 1)
        yield from ((number, row) for number, row in rows if row)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    for row in reader:
        if reader.line_num > number and _swallows_data(row, separator):
            raise InputError(
                f"line {number} opens a quotation mark that takes in the rows below it. "
                "Close or remove it"
            )
        if row:
            yield number, row
        number = reader.line_num + 1


def _swallows_data(row: list[str], separator: str) -> bool:
    inside = (line for cell in row for line in cell.split("\n")[1:])
    return any(is_value(line.split(separator)[0]) for line in inside)


def _down_the_page(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """A series typed on one line, perhaps as a list in brackets, as a column."""
    for number, row in rows:
        yield from ((number, [cell.strip("[] ")]) for cell in row[: len(row) - (not row[-1])])


def _packed(rows: Iterator[tuple[int, list[str]]]) -> tuple[Cells, Integers, Integers]:
    """The rows in arrays, a chunk at a time: a Python string costs four times an array's cell."""
    blocks: list[Cells] = []
    numbers, lengths = [], []
    width = total = 0
    while chunk := list(islice(rows, _CHUNK)):
        lengths.append(np.array([len(row) for _, row in chunk]))
        numbers.append(np.array([number for number, _ in chunk]))
        width = max(width, int(lengths[-1].max()))
        total += len(chunk)
        check_size(total, width)
        padded = [row if len(row) == width else row + [""] * (width - len(row)) for _, row in chunk]
        blocks.append(np.strings.strip(np.array(padded, dtype=TEXT)))
    if not blocks:
        raise InputError("it holds no values. Put one value on each line")
    cells = np.zeros((total, width), dtype=TEXT)
    while blocks:
        block = blocks.pop()
        cells[total - len(block) : total, : block.shape[1]] = block
        total -= len(block)
    return cells, np.concatenate(numbers), np.concatenate(lengths)
