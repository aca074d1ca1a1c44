"""A column of dates as days, in whichever spelling it has."""

import re
from string import digits
from typing import Any

import numpy as np

from rnnproofs.files.series.cells import CLOCK, MONTHS, ZONE, month_of, plain, runs_one_way
from rnnproofs.files.series.table import TEXT, Cells
from rnnproofs.networks import Floats

# Spellings are brought to one form first: fields with single spaces between them.
_NAMED = ["%d %b %Y", "%b %d %Y", "%b %Y", "%Y %b", "%Y %b %d", "%m %Y", "%Y %m", "%Y %m %d"]
_ORDERS = [
    [*_NAMED, "%Y%m%d", "%d %m %Y", "%d %m %y", "%d %b %y", "%b %d %y", "%b %y", "%d %m"],
    [*_NAMED, "%m %d %Y", "%m %d %y", "%b %d", "%d %b", "%m %d", "%m %y"],
    ["%y %m %d", "%y %b", "%y %m"],
    ["%m %y"],
]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %H%M%S"]
_CLOCK = re.compile(rf"(?:^|[t, ]+)({CLOCK}|(?<=\d{{8}}[t ])\d+) ?{ZONE}$")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_PERIOD = re.compile(r"(\d{4})[-/ :]?([qmw]\d\d?)|([qh]\d|\dq)[-/ ']?(\d{4}|\d\d)", re.IGNORECASE)
_PER_YEAR = {"h": 2, "q": 4, "m": 12, "w": 52.18}
_CENTURY = 36525


def date_readings(cells: Cells) -> list[Floats]:
    """The cells as days since 1970, once for each order of day and month that reads the most.

    A cell that is no date is NaN.
    """
    import pandas

    first = plain(cells[0])
    if all(map(_is_season, cells)) and len(set(cells)) > 1:
        return [np.array([365.25 * (int(plain(cell)[:4]) - 1970) for cell in cells])]
    if _PERIOD.fullmatch(first):
        return [_unwrapped(np.array([_period(cell) for cell in cells]), _CENTURY)]
    if re.match(r"\d{4}-\d\d|\d{8}", first):
        days = _days(
            pandas.to_datetime(cells.tolist(), format="ISO8601", errors="coerce", utc=True)
        )
        if not np.isnan(days).any():
            # A bare year among finer dates is that year's total, not its first day.
            return [np.where(np.strings.str_len(cells) == 4, np.nan, days)]
    # Days and times of day repeat, so each distinct one is read once.
    parts = [_parts(cell) for cell in cells]
    day_codes, days = pandas.factorize(np.array([day for day, _ in parts], dtype=object))
    clock_codes, clocks = pandas.factorize(np.array([clock for _, clock in parts], dtype=object))
    times = _read([_clock(clock) for clock in clocks], [f"%Y{clock}" for clock in _CLOCKS])
    if not any(days):
        return [np.unwrap(times[clock_codes], period=1)]
    readings, fields = [], [_fields(day) for day in days]
    for formats in _ORDERS:
        reading = _read(fields, formats)[day_codes]
        if not re.search(r"\d{4}", days[0]):
            reading = _unwrapped(reading, _CENTURY)
            # Dates without a year start again at New Year.
            onward = _unwrapped(reading, 365)
            if len(fields[0].split()) == 2 and _in_one_year(reading) and runs_one_way(onward, 0):
                reading = onward
        readings.append(reading + times[clock_codes])
    fewest = min(np.isnan(reading).sum() for reading in readings)
    return [reading for reading in readings if np.isnan(reading).sum() == fewest]


def _unwrapped(days: Floats, period: int) -> Floats:
    """The days, with whole periods added where the count started again."""
    known, onward = ~np.isnan(days), days.copy()
    onward[known] = np.unwrap(days[known], period=period)
    return onward


def _in_one_year(days: Floats) -> bool:
    return bool(np.ptp(days) < 365)


def _is_season(cell: str) -> bool:
    """Whether the cell spans two years, as 2011/12 does."""
    match = re.fullmatch(r"(\d{4})[-/](\d{2}|\d{4})", plain(cell))
    return match is not None and (int(match[2]) - int(match[1])) % 100 == 1


def _parts(cell: str) -> tuple[str, str]:
    """The day and the time of day. A zone is dropped: it changes the order of no two days."""
    text = plain(cell).lower()[:60]
    match = _CLOCK.search(text)
    return (text[: match.start()], match[1]) if match else (text, "")


def _fields(day: str) -> str:
    fields = re.findall(r"\d+|[^\W\d]{3,}", _WEEKDAY.sub("", day))
    return " ".join(MONTHS[month - 1][:3] if (month := month_of(f)) else f for f in fields)


def _clock(clock: str) -> str:
    return re.sub(r"(?<=\d)(?=[ap]m)", " ", f"1970 {clock}".replace(",", ".")).strip()


def _read(texts: list[str], formats: list[str]) -> Floats:
    """Each text in the first of the formats that fits it, or NaN."""
    import pandas

    days = np.full(len(texts), np.nan)
    cells = np.array(texts, dtype=TEXT)
    for layout in formats:
        left = np.flatnonzero(np.isnan(days))
        if not len(left):
            break
        days[left] = _days(pandas.to_datetime(cells[left].tolist(), format=layout, errors="coerce"))
    return days


def _days(dates: Any) -> Floats:
    return (dates.tz_localize(None).to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(
        1, "D"
    )


def _period(cell: str) -> float:
    """A quarter, month or week of a year, such as 1990Q3."""
    match = _PERIOD.fullmatch(plain(cell).lower())
    if not match:
        return np.nan
    year, part = match.group(1, 2) if match[1] else match.group(4, 3)
    number, per_year = int(part.strip("hqmw")), _PER_YEAR[part.strip(digits)]
    return 365.25 * (int(year) - 1970 + (number - 1) / per_year)
