"""Which columns tell the time, and the time of each row."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from string import digits
from typing import cast

import numpy as np

from rnnproofs.files.series.cells import CLOCK, Kind, month_of, plain, runs_one_way, shown
from rnnproofs.files.series.dates import date_readings
from rnnproofs.files.series.layout import Layout
from rnnproofs.files.series.numbers import read_numbers
from rnnproofs.files.series.table import TEXT
from rnnproofs.networks import Floats
from rnnproofs.support import InputError

Calendar = dict[str, tuple[int, Floats]]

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
    dates, numeric = layout.of_kind(Kind.DATE), layout.of_kind(Kind.NUMBER)
    timing = Timing(certain=list(dates))
    calendar: Calendar = {}
    counters: dict[int, Floats] = {}
    indexes: dict[int, Floats] = {}
    for column in numeric + layout.of_kind(Kind.TEXT):
        names = [_words(name) for name in layout.names[column]]
        edge = column in numeric[:1] + numeric[-1:] and len(numeric) > 1
        if not (edge or _named(names, _INDEX) or _named(names, rf".*\b(?:{_TIME})\b.*")):
            continue
        values = _values(layout, column)
        unit = next((u for u, (words, _, _) in _CALENDAR.items() if _named(names, words)), None)
        if not (names[0] or dates or column in chosen + numeric[-1:] or values is None):
            unit = _unnamed_unit(column, values, calendar)
        # Beside dates, a lone column named T or minutes is what was measured.
        could_be_time = not dates or len(numeric) > 1
        if unit or _named(names, _DATE) or could_be_time and _is_clock(names, values):
            timing.certain.append(column)
            if values is not None:
                cyclic = unit and unit != "year"
                counters[column] = _unwound(values) if cyclic else _compact_dates(values)
                if unit and _whole(values) and np.nanmax(values) <= _CALENDAR[unit][2]:
                    calendar.setdefault(unit, (column, values))
        elif column not in chosen and _counts(values, names[0], column == 0, bool(dates)):
            indexes[column] = _compact_dates(cast(Floats, values))
    if not set(numeric) - set(timing.certain) - set(indexes) and indexes:
        del indexes[max(indexes)]
    timing.guessed = list(indexes)
    if dates:
        timing.columns, timing.times = _dated(layout, dates, calendar)
    elif "year" in calendar and len(calendar) > 1:
        timing.columns, timing.times = _from_calendar(calendar)
    if timing.times is None:
        usable = [(column, values) for column, values in counters.items() if _advances(values)]
        year = [calendar["year"]] if "year" in calendar else []
        for column, values in [*usable, *year, *indexes.items()][:1]:
            timing.columns, timing.times = [column], values
    return timing


def _unnamed_unit(column: int, values: Floats, calendar: Calendar) -> str | None:
    """In a table with no header, a first column of years, and one of months beside them."""
    if not _whole(values) or np.isnan(values).any():
        return None
    if column == 0 and 1500 <= values.min() <= values.max() <= 2200 and runs_one_way(values, 0):
        return "year"
    repeated = "year" in calendar and (_steps(calendar["year"][1]) == 0).any()
    return "month" if column == 1 and repeated and 1 <= values.min() <= values.max() <= 12 else None


def _is_clock(names: list[str], values: Floats | None) -> bool:
    return _named(names, _TIME) and _advances(values)


def _advances(values: Floats | None) -> bool:
    """Whether the values could be times: they run one way, or would be even if sorted."""
    if values is None or not len(steps := _steps(np.sort(values))):
        return False
    even = steps.min() > 0 and np.isclose(steps, np.median(steps), rtol=0.12, atol=0).mean() >= 0.9
    return bool(even or runs_one_way(values[~np.isnan(values)], 0.02))


def _unwound(values: Floats) -> Floats:
    """A field that starts again and again, such as the hour of the day, as a plain count."""
    if runs_one_way(values, 0) or not runs_one_way(values, 0.5):
        return values
    return np.sign(np.nanmedian(np.diff(values))) * np.arange(len(values))


def _words(name: str) -> str:
    """A name in lower case, without its unit or a word such as "number"."""
    name = re.sub(r"[(\[].*", "", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain(name))).lower()
    name = " ".join(re.findall(r"[^\W_]+", name))
    return re.sub(r" (?:number|num|no|nr|index|id|s|ms|sec|utc)$", "", name)


def _named(names: list[str], pattern: str) -> bool:
    return any(re.fullmatch(pattern, name) for name in names[:1] + list(filter(None, names)))


def _values(layout: Layout, column: int) -> Floats | None:
    """A column as numbers: months count from 1, and "Week 3" is 3."""
    if layout.kinds[column] is Kind.TEXT:
        cells = layout.body.cells[:, column]
        if all(months := [month_of(cell) for cell in cells]):
            return np.array(months, dtype=float)
        counts = np.strings.replace(cells, cells[0].rstrip(digits), "", 1)
        return counts.astype(float) if np.strings.isdecimal(counts).all() else None
    with suppress(InputError):
        return read_numbers(layout.body, column)
    names = [_words(name) for name in layout.names[column]]
    needed = _named(names, _CALENDAR["year"][0]) or column == 0 and _named(names, _TIME)
    return read_numbers(layout.body, column, ".") if needed else None


def _steps(values: Floats) -> Floats:
    return np.diff(values[~np.isnan(values)])


def _whole(values: Floats) -> bool:
    return bool((values[~np.isnan(values)] % 1 == 0).all())


def _counts(values: Floats | None, name: str, first: bool, dated: bool) -> bool:
    """Whether a column that its name does not give away is an index or a time all the same."""
    if values is None:
        return False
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


def _from_calendar(calendar: Calendar) -> tuple[list[int], Floats]:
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
    if len(fields) == 2 and not runs_one_way(days, 0):
        days = _across_years(days, years, list(fields)[1], calendar)
    return [column for column, _ in fields.values()], days


def _across_years(days: Floats, years: Floats, unit: str, calendar: Calendar) -> Floats:
    """Fiscal years and ISO weeks do not begin in January: follow a field that counts steadily."""
    values, distinct = calendar[unit][1], len(np.unique(days)) > 0.9 * len(days)
    for way in (1, -1):
        counted = values[::way]
        steady = ((np.diff(counted) == 1) | (counted[1:] == 1)).all()
        if distinct and steady and (np.diff(years[::way]) >= 0).all():
            return np.arange(len(days), dtype=np.float64) * way * _CALENDAR[unit][1]
    return days


def _dated(layout: Layout, dates: list[int], calendar: Calendar) -> tuple[list[int], Floats | None]:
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
