"""Which character separates a table's cells, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from statistics import median

from rnnproofs.files.series.cells import Kind, is_value, kind_of, shown
from rnnproofs.support import InputError

BLANKS = " "
WHOLE_LINE = "\0"

_BETWEEN_BLANKS = re.compile(r'"([^"]*)"|([^ \t\n]+)')
_REMARK = re.compile(r"[ \t]#\s.*")


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if separator == BLANKS:
        return [quoted or bare for quoted, bare in _BETWEEN_BLANKS.findall(_REMARK.sub("", line))]
    row = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def find_separator(sample: list[str], decimal: str | None) -> str:
    """The separator under which most lines hold values, with the fewest digits left over."""
    sample = [line[:2_000] for line in sample]
    body = [line for line in sample if re.search(r"\d", line)] or sample
    body = body[len(body) // 3 :]
    marks = [
        mark
        for mark in "\t;|,"
        if _most(mark in line and any(map(is_value, split_line(line, mark))) for line in body)
    ]
    if not marks:
        if _most(is_value(split_line(line, WHOLE_LINE)[0]) for line in body):
            return BLANKS if all(map(_glued, body)) else WHOLE_LINE
        return next((mark for mark in "\t;|," if all(mark in line for line in body)), BLANKS)
    best = min(marks, key=lambda mark: median(_stray_digits(line, mark) for line in body))
    named = any(best in line and not any(map(is_value, split_line(line, best))) for line in sample)
    if _most(any(map(_glued, _words(line, best))) for line in body) and not named:
        return BLANKS
    return WHOLE_LINE if best == "," and _one_column(sample, decimal) else best


def _most(answers: Iterable[bool]) -> bool:
    counts = Counter(answers)
    return counts[True] > counts[False]


def _words(line: str, separator: str) -> list[str]:
    return [cell for cell in split_line(line, separator) if kind_of(cell) is Kind.TEXT]


def _stray_digits(line: str, separator: str) -> int:
    return sum(character.isdigit() for cell in _words(line, separator) for character in cell)


def _glued(cell: str) -> bool:
    """Whether the cell is several values with blanks between them."""
    parts = split_line(cell, BLANKS)
    return len(parts) > 1 and all(map(is_value, parts))


def _one_column(sample: list[str], decimal: str | None) -> bool:
    """Whether the commas of lines such as 12,5 lie inside numbers rather than between them."""
    first = next((row for row, line in enumerate(sample) if kind_of(line) is Kind.NUMBER), 0)
    values = [line.strip() for line in sample if kind_of(line) is Kind.NUMBER]
    pairs = [line.split(",") for line in values if "," in line]
    others = [line for line in sample[first:] if kind_of(line) is Kind.TEXT and "," in line]
    header = split_line(sample[first - 1], ",") if first else []
    if (
        not any(pair[0] for pair in pairs)
        or len(others) > len(pairs) / 10
        or len(header) > 1
        or len(sample) == 1
    ):
        return False
    if decimal:
        return decimal == "," or all(re.match(r"\d{3}(?!\d)", pair[1]) for pair in pairs)
    if any(re.match(r"0\d", pair[1]) or pair[0] == "-0" for pair in pairs):
        return True
    if _counts([int(pair[0]) for pair in pairs if pair[0].isdecimal()]):
        return False
    if header or len(pairs) < len(values):
        return True
    raise InputError(
        f"a line such as {shown(values[0])} may be one number or two. Add a header line that "
        "names the column or columns, or give --decimal comma if this comma is a decimal mark"
    )


def _counts(numbers: list[int]) -> bool:
    """Whether the numbers advance in equal steps, as an index or a year does."""
    steps = Counter(after - before for before, after in pairwise(numbers))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    return step != 0 and count >= 0.8 * steps.total()
