"""A column of cells as numbers, whatever its decimal mark, digit groups and unit."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from rnnproofs.files.series.cells import MISSING, MONEY, Spelling, plain, shown, spelling
from rnnproofs.files.series.table import Cells, Table
from rnnproofs.networks import Floats
from rnnproofs.support import InputError

_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_GAPS = ["", "NA", "N/A", "null", "NULL", "#N/A"]
_OTHER = {".": ",", ",": "."}


def read_numbers(table: Table, column: int, decimal: str | None = None) -> Floats:
    """The column's values, with NaN for a missing one. `decimal` forces the mark: . or ,"""
    cells = table.cells[:, column]

    def refuse(cell: str, problem: str) -> InputError:
        place = table.place(np.argmax(cells == cell))
        return InputError(f"{place}, column {column + 1}, has {shown(cell)}, {problem}")

    values = _simple(cells, decimal)
    if values is None:
        values = _spelled(cells.tolist(), lambda: decimal or _usual_mark(table), decimal, refuse)
    if np.isinf(values).any():
        problem = "which is infinite. Give a finite number, or leave the cell empty"
        raise refuse(cells[np.argmax(np.isinf(values))], problem)
    return values


def _simple(cells: Cells, decimal: str | None) -> Floats | None:
    """The values, if they are all plain numbers with one unmistakable decimal mark."""
    cells = cells.copy()
    for gap in _GAPS:
        cells[cells == gap] = "nan"
    points, commas = (np.strings.find(cells, mark) >= 0 for mark in ".,")
    if points.any() and (commas.any() or decimal == ",") or commas.any() and decimal == ".":
        return None
    if commas.any():
        cells = np.strings.replace(cells, ",", ".")
    marked = cells[points | commas][:1000]
    if len(marked) and not decimal and all(map(_COULD_BE_THOUSANDS.fullmatch, marked)):
        return None
    with suppress(ValueError):
        return cells.astype(float)
    return None


def _spelled(
    cells: list[str],
    usual: Callable[[], str | None],
    decimal: str | None,
    refuse: Callable[[str, str], InputError],
) -> Floats:
    """The values, one distinct cell at a time."""
    numbers: dict[str, Spelling] = {}
    for cell in dict.fromkeys(cells):
        if plain(cell).lower() not in MISSING:
            if not (number := spelling(plain(cell))):
                raise refuse(cell, "which is not a number. Correct it, or leave the cell empty")
            numbers[cell] = number
    # A stray % or k changes a number's size, so every cell needs the same unit.
    units = Counter(number.unit for number in numbers.values() if any(number.readings.values()))
    common = units.most_common(1)[0][0] if units else ""
    marks: dict[str, str | None] = {}
    values = {}
    for cell, (readings, digits, unit) in numbers.items():
        if unit != common and any(readings.values()):
            raise refuse(cell, "unlike the others in its unit. Write plain numbers in one unit")
        mark = next(iter(readings))
        if len(set(readings.values())) > 1:
            seen = "," if "," in digits else "."
            if seen not in marks:
                marks[seen] = decimal or _decimal_mark(seen, list(numbers.values()), usual())
            if not (mark := marks[seen] or ""):
                raise refuse(
                    cell,
                    f"in which the {seen} may mark decimals or thousands. "
                    "Say which mark is the decimal one: --decimal point or --decimal comma",
                )
        values[cell] = readings[mark]
    return np.array([values.get(cell, np.nan) for cell in cells])


def _decimal_mark(seen: str, numbers: list[Spelling], usual: str | None) -> str | None:
    """The decimal mark of a cell such as 1,234 or 1.234, if its column or its file settles it."""
    other = _OTHER[seen]
    clear = [number for number in numbers if len(set(number.readings.values())) == 1]
    beside = _marks(number for number in clear if seen in number.digits)
    if beside:
        return beside.pop() if len(beside) == 1 else None
    sizes = [abs(value) for number in clear for value in number.readings.values()]
    # Values that pass from 987 to 1,002 need a separator only for the thousands.
    hundreds = 100 <= max(sizes, default=0) < 1000
    if other in _marks(clear):
        return other if hundreds else None
    if usual == ".":
        return "." if seen == "." or hundreds or not sizes else None
    # Money seldom has three decimals.
    suspect = hundreds or any(re.search(MONEY, number.unit) for number in numbers)
    if seen == ",":
        return None if usual and suspect else usual or ("." if hundreds else None)
    if usual == ",":
        return "," if hundreds else None
    return None if suspect else "."


def _marks(numbers: Iterable[Spelling]) -> set[str]:
    """The decimal marks that these numbers cannot do without."""
    return {mark for number in numbers if len(number.readings) == 1 for mark in number.readings}


def _usual_mark(table: Table) -> str | None:
    """The decimal mark that the whole table suggests."""
    cells = table.cells[:: len(table.cells) // 200 + 1].ravel()
    marks = _marks(filter(None, (spelling(plain(cell)) for cell in cells)))
    if len(marks) == 1:
        return marks.pop()
    has = {mark: any(mark in cell for cell in cells) for mark in ".,"}
    dotted_dates = any(re.match(r"\d\d?\.\d\d?\.\d\d", cell) for cell in cells)
    if table.separator == ";" and (has[","] or dotted_dates) and not marks:
        return ","
    return "." if table.separator == "," and not has[","] else None
