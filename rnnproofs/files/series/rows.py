"""Which rows of a table are data, judged by what its columns mostly hold."""

import re
from collections import Counter

import numpy as np

from rnnproofs.files.series.cells import (
    Kind,
    is_value,
    kind_of,
    plain,
    runs_one_way,
    shown,
    spelling,
)
from rnnproofs.files.series.table import Cells, Table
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
_TIME_HEADING = re.compile(
    r"(?:month|quarter|week|day|period|date)s?|monat|mois|mes", re.IGNORECASE
)
_THOUSANDS = re.compile(r"\W+000s?\W*|000s")
_SAMPLE = 1000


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


class Rows:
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
        ordered = (c for c in ends if runs_one_way(_sample(self.cells[:, c]), 0.1))
        self.key = next(iter(dates), next(ordered, None))
        if self.key is not None and not dates:
            # A column with gaps, such as a year written once for its months, does not mark rows.
            used = (self.cells[:, self.values] != "").any(axis=1)
            if (self.cells[used, self.key][2:-1] == "").any():
                self.key = None

    def first(self) -> int:
        """The first row of data."""
        rows = range(len(self.cells))
        start = next((row for row in rows if self._clean(row)), None)
        if start is None:
            start = next((row for row in rows if self._is_data(row)), 0)
        above = start
        while above and (self._is_data(above - 1) or self._partly_data(above - 1)):
            above -= 1
        # Under a header, a row with some numbers is spoiled data. With none, it is the header.
        under_header = above and (self.cells[above - 1, self.values] != "").all()
        while above < start and not (
            self._is_data(above) or under_header and not self._is_heading(above)
        ):
            above += 1
        return above

    def last(self) -> int:
        """The last row of data."""
        for row in reversed(range(len(self.cells))):
            summary = any(map(_SUMMARY.match, self.cells[row, : self.values[-1] + 1]))
            timed = self.key is not None and is_value(self.cells[row, self.key])
            if timed or not summary and (self._is_data(row) or self._slip(row)):
                return row
        raise InputError("it has no rows of data. Give a table with one row per time step")

    def _kinds(self, row: int) -> list[Kind]:
        return [kind_of(self.cells[row, column]) for column in self.values]

    def _clean(self, row: int) -> bool:
        kinds = self._kinds(row)
        right = sum(kind is self.kinds[column] for kind, column in zip(kinds, self.values))
        return right >= min(2, len(kinds)) and Kind.TEXT not in kinds and self._is_data(row)

    def _partly_data(self, row: int) -> bool:
        return any(kind is self.kinds[c] for kind, c in zip(self._kinds(row), self.values))

    def _is_data(self, row: int) -> bool:
        cells = self.cells[row, self.values]
        if self._is_heading(row):
            return False
        if self.key is not None:
            key = self.cells[row, self.key]
            return is_value(key) or bool(_SPOILED.fullmatch(key)) and self._partly_data(row)
        if not any(cells):
            return self.cells.shape[1] == 1
        return all(kind_of(cell) is not Kind.TEXT or _SPOILED.fullmatch(cell) for cell in cells)

    def _slip(self, row: int) -> bool:
        """Whether a last row with some numbers is faulty data, rather than a labelled sum."""
        key = "0" if self.key is None else self.cells[row, self.key]
        timeless = not re.search(r"\d", key) and not (key and kind_of(key) is Kind.MISSING)
        return self._partly_data(row) and not timeless

    def _is_heading(self, row: int) -> bool:
        """Whether the row's numbers are names or units: "Month, 2019, 2020", or "($000)"."""
        label, cells = self.cells[row, 0], self.cells[row, self.values]
        years = all(re.fullmatch(r"(?:19|20)\d\d", cell) for cell in cells)
        named = _TIME_HEADING.fullmatch(label) or not label and years and not row
        pivot = self.kinds[0] is Kind.TEXT and named
        return bool(pivot or any(map(_THOUSANDS.fullmatch, cells))) or self._numbered(row)

    def _numbered(self, row: int) -> bool:
        """Whether the row is the header 0, 1, ... that pandas gives to unnamed columns."""
        cells = self.cells[row, : self.lengths[row]].tolist()
        names = cells[1:] if cells[0] == "" else cells
        if row or not names or names != [str(number) for number in range(len(names))]:
            return False
        if cells[0] == "":
            return True
        decimals = bool((np.strings.find(self.cells[1:20], ".") >= 0).all())
        # A lone 0 is data, unless it lies far from the values below it.
        below = np.abs(_sample(self.cells[1:, 0]))
        return decimals and (len(names) > 1 or len(below) > 3 and 2 * below.min() > below.max())


def _sample(cells: Cells) -> list[float]:
    """The first numbers of a column, read roughly."""
    numbers = filter(None, (spelling(plain(cell)) for cell in cells[:_SAMPLE]))
    return [min(number.readings.values()) for number in numbers]
