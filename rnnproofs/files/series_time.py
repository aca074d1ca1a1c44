"""Which columns tell the time, and the time of each row."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from rnnproofs.files.series_cells import CLOCK, MONTHS, Kind, plain, shown
from rnnproofs.files.series_dates import date_readings
from rnnproofs.files.series_layout import Layout
from rnnproofs.files.series_numbers import read_numbers
from rnnproofs.files.series_table import TEXT
from rnnproofs.networks import Floats
from rnnproofs.support import InputError

# The fields of a calendar, coarsest first: their names, their length in days, their largest value.
_CALENDAR = {
    "year": (r"years?|yr|yyyy|jahr|ann[ée]e|a[nñ]n?o|jaar|år|rok|год|年", 365.25, np.inf),
    "quarter": (r"quarter|qtr|quartal|trimestre", 365.25 / 4, 4),
    "month": (r"month|mon|mo|monat|mois|mes|mese|maand|месяц|月", 365.25 / 12, 12),
    "week": (r"week|wk|woche|kw|semaine|semana", 7, 53),
    "day": (r"day|dy|doy|day of (?:year|month)|tag|jour|d[ií]a|dag|день|日", 1, 366),
    "hour": (r"hour|hr|stunde|heure|hora", 1 / 24, 24),
    "minute": (r"minute", 1 / 1440, 59),
}
_DATE = r"date|datum|fecha|datetime|date time|timestamp|time stamp|ds|yearmonth|дата|日付|日期"
_TIME = (
    rf"{_DATE}|{'|'.join(names for names, _, _ in _CALENDAR.values())}"
    r"|t|time|times|zeit|temps|tiempo|period|step|timestep|tick|epoch|days|months|weeks|hours"
    r"|minutes|seconds|sec|elapsed|frame|iteration|generation"
)
_INDEX = r"|#|n|i|k|no|nr|id|idx|index|row|rownames|obs|sample|unnamed \d+"


@dataclass
class Timing:
    """The time columns, and each row's time if they tell it.

    `certain` lists those that can never be data. `columns` are those that `times` comes from.
    """

    certain: list[int] = field(default_factory=list)
    guessed: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    times: Floats | None = None


def find_timing(layout: Layout, chosen: list[int]) -> Timing:
    """Recognise the time columns by their names and values. Nothing chosen is guessed to be one."""
    dates = layout.of_kind(Kind.DATE)
    timing = Timing(certain=list(dates))
    numeric = layout.of_kind(Kind.NUMBER)
    calendar: dict[str, tuple[int, Floats]] = {}
    counters: dict[int, Floats] = {}
    indexes: dict[int, Floats] = {}
    for column in numeric + layout.of_kind(Kind.TEXT):
        names = [_words(name) for name in layout.names[column]]
        unit = next((u for u, (words, _, _) in _CALENDAR.items() if _named(names, words)), None)
        edge = column in numeric[:1] + numeric[-1:] and len(numeric) > 1
        if not (edge or _named(names, _INDEX) or _named(names, rf".*\b(?:{_TIME})\b.*")):
            continue
        values = _values(layout, column)
        if values is None:
            if unit or _named(names, _DATE):
                timing.certain.append(column)
        elif unit or _named(names, _DATE) or _named(names, _TIME) and _one_way(values):
            timing.certain.append(column)
            counters[column] = values
            if unit and _whole(values) and np.nanmax(values) <= _CALENDAR[unit][2]:
                calendar.setdefault(unit, (column, values))
        elif column not in chosen and _counts(values, names[0], column == 0, bool(dates)):
            indexes[column] = values
    if not set(numeric) - set(timing.certain) - set(indexes) and indexes:
        del indexes[max(indexes)]
    timing.guessed = list(indexes)
    if dates:
        timing.columns, timing.times = _dated(layout, dates, calendar)
    elif "year" in calendar and len(calendar) > 1:
        timing.columns, timing.times = _from_calendar(calendar)
    if timing.times is None:
        # A column that starts again and again, such as the hour of the day, gives no order.
        usable = {c: v for c, v in counters.items() if _one_way(v) or len(set(v)) > 0.9 * len(v)}
        year = dict([calendar["year"]] if "year" in calendar else [])
        for column, values in [*usable.items(), *year.items(), *indexes.items()][:1]:
            timing.columns, timing.times = [column], _compact_dates(values)
    return timing


def _words(name: str) -> str:
    """A name in lower case, without its unit or a word such as "number"."""
    name = re.sub(r"[(\[].*", "", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain(name))).lower()
    name = " ".join(re.findall(r"[^\W_]+", name))
    return re.sub(r" (?:number|num|no|nr|index|id|s|ms|sec|utc)$", "", name)


def _named(names: list[str], pattern: str) -> bool:
    return any(re.fullmatch(pattern, name) for name in names[:1] + list(filter(None, names)))


def _values(layout: Layout, column: int) -> Floats | None:
    """A column as numbers, with the names of months counted from 1."""
    if layout.kinds[column] is Kind.TEXT:
        cells = np.strings.lower(layout.body.cells[:, column]).astype("U3")
        numbers = sum(
            number * (cells == month) for number, month in enumerate(MONTHS.split("|"), 1)
        )
        return np.asarray(numbers, dtype=float) if np.all(numbers) else None
    with suppress(InputError):
        return read_numbers(layout.body, column)
    names = [_words(name) for name in layout.names[column]]
    return read_numbers(layout.body, column, ".") if _named(names, _CALENDAR["year"][0]) else None


def _steps(values: Floats) -> Floats:
    return np.diff(values[~np.isnan(values)])


def _whole(values: Floats) -> bool:
    return bool((values[~np.isnan(values)] % 1 == 0).all())


def _one_way(values: Floats) -> bool:
    steps = _steps(values)
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rises, falls) <= 0.02 * max(rises, falls) > 0)


def _counts(values: Floats, name: str, first: bool, dated: bool) -> bool:
    """Whether a column that its name does not give away is an index or a time all the same."""
    steps = _steps(_compact_dates(values) if first and _whole(values) else values)
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    step = abs(np.median(steps))
    # Months, counted in days, are as even as they can be.
    even = (abs(abs(steps) - step) <= (3 if 28 <= step <= 31 else 0.02 * step)).mean()
    if re.fullmatch(rf"{_INDEX}|.*\b(?:{_TIME})\b.*", name):
        return bool(
            even >= 0.8 and (first or step == 1 or name) or first and name and _whole(values)
        )
    return bool(even == 1 and not dated and (first or step == 1))


def _compact_dates(values: Floats) -> Floats:
    """Dates that look like numbers (202012, 20201231, 12.2020) on an even scale."""
    if np.isnan(values).any() or abs(values).max() > 1e8:
        return values
    if not _whole(values):
        years = np.round(values % 1 * 1e4, 6)
        dotted = _whole(years) and 1500 < years.min() <= years.max() < 2200 and values.max() < 13
        return 12 * years + values // 1 if dotted else values
    for low, padding in ((1e5, "01"), (1e7, "")):
        if 1.5 * low < values.min() and values.max() < 2.2 * low:
            days = date_readings(values.astype(int).astype(TEXT) + padding)[0]
            return values if np.isnan(days).any() else days
    return values


def _from_calendar(calendar: dict[str, tuple[int, Floats]]) -> tuple[list[int], Floats]:
    """Days since 1970, from a column of years and the finer fields beside it."""
    skipped = ("quarter", "week") if "month" in calendar else ()
    fields = {
        unit: calendar[unit] for unit in _CALENDAR if unit in calendar and unit not in skipped
    }
    years = fields["year"][1]
    # A year is often written only in its first row.
    years = years[np.maximum.accumulate(np.where(np.isnan(years), 0, np.arange(len(years))))]
    months = 12 * (years - 1970) + (fields["month"][1] - 1 if "month" in fields else 0)
    starts = np.nan_to_num(months).clip(-1e9, 1e9).astype("datetime64[M]").astype("datetime64[D]")
    days = np.where(np.isnan(months), np.nan, starts.astype(float))
    for unit in fields.keys() - {"year", "month"}:
        days += fields[unit][1] * _CALENDAR[unit][1]
    return [column for column, _ in fields.values()], days


def _dated(
    layout: Layout, dates: list[int], calendar: dict[str, tuple[int, Floats]]
) -> tuple[list[int], Floats | None]:
    """The times of the first column of dates, with the time of day if another column has it."""
    cells = layout.body.cells
    clocks = [c for c in dates if re.fullmatch(CLOCK, plain(cells[0, c]), re.IGNORECASE)]
    columns = [c for c in dates if c not in clocks][:1] + clocks[:1]
    if columns == clocks[:1] and "year" in calendar:
        return _from_calendar(calendar)
    joined = (
        cells[:, columns[0]] + " " + cells[:, columns[1]] if columns[1:] else cells[:, columns[0]]
    )
    readings = date_readings(joined)
    if np.isnan(readings[0]).mean() > 0.3:
        return [], None
    days = _likeliest(readings, layout, columns[0])
    for unit in ("hour", "minute"):
        if unit in calendar and _whole(days if unit == "hour" else np.round(days * 24, 6)):
            columns.append(calendar[unit][0])
            days = days + calendar[unit][1] * _CALENDAR[unit][1]
    return columns, days


def _likeliest(readings: list[Floats], layout: Layout, column: int) -> Floats:
    """Of day-first and month-first, the reading in which time runs one way most evenly."""
    steady = [days for days in readings if (_steps(days) >= 0).all() or (_steps(days) <= 0).all()]
    if steady:
        return min(steady, key=lambda days: np.std(_steps(days)) if len(days) > 1 else 0)
    # Year-first with two digits is the rarest order, and counts only when no other fits.
    orders = [np.argsort(days, kind="stable") for days in readings[:2]]
    if (orders[0] != orders[-1]).any():
        row = np.argmax(np.nan_to_num(readings[0] - readings[1]) != 0)
        raise InputError(
            f"its rows are not in time order, and {shown(layout.body.cells[row, column])} on "
            f"{layout.body.place(row)} may have the day or the month first. "
            "Write the dates as YYYY-MM-DD, or sort the rows"
        )
    return readings[0]
