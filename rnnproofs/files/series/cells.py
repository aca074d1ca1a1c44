"""What one cell of a table looks like: a number, a date, a missing value or text."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "none", "nil"}
    | {"missing", "\\n", ".", "..", "...", "?", "-", "--", "\u2013", "\u2014"}
)
LONGEST_VALUE = 400

MONEY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF)"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<money>{MONEY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?)(?:[eEdD](?P<exponent>[-+]?\d+))?"
    rf"(?P<after>[-)]?) ?(?P<unit>%|{MONEY}|(?!rows?|lines|items|obs)°?[^\W\d_]{{1,5}}"
    r"(?:/[^\W\d_]{1,3}[23]?)?)?"
    r"(?P<last>\)?)(?: +#.*)?"
)
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
_STYLES = {
    ".": re.compile(r"(?:\d*|" + _GROUPED.format("[,' ]") + r")(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
# How each month's name begins, in English first and then in other European languages.
MONTHS = (
    *("jan|ene|gen|jän", "feb|fév|fev", "mar|mär|mrz|mrt", "apr|avr|abr", "may|mai|mag|mei"),
    *("jun|juin|giu", "jul|juil|lug", "aug|aoû|ago", "sep|set", "oct|okt|ott|out", "nov"),
    "dec|dez|déc|dic",
)
_MONTH = rf"(?:{'|'.join(MONTHS)})[^\W\d]{{0,7}}\.?"
ZONE = r"(?:z|[a-z]{1,3}t|utc)? ?(?:[-+]\d\d?(?::?\d\d)?)?"
_DAY = r"\d{1,4}(?:st|nd|rd|th)?"
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    r"(?:\d{1,4}[-/]\d{1,4}(?:[-/]\d{1,4})?|\d{1,4}\. ?\d{1,2}\. ?\d{1,4}"
    rf"|{_DAY}(?:(?:[-/]|\. ?){_MONTH}| (?:{'|'.join(month[:3] for month in MONTHS)}))"
    rf"|(?:{_DAY}\.?[-/ ]?)?{_MONTH}(?:[-/, ']{{0,2}}{_DAY}){{1,2}}|\d{{4}}[-/ ]?{_MONTH}"
    r"|\d{4}[-/ :]?[qmw]\d{1,2}|(?:q[1-4]|[1-4]q|h[12])[-/ ']?(?:\d\d){1,2}"
    r"|\d{4}年\d{1,2}月(?:\d{1,2}日)?)"
    rf"(?:(?:t|,? +){CLOCK} ?{ZONE})?"
    rf"|{CLOCK}|\d{{8}}[t ][\d:]{{4,8}}z?",
    re.IGNORECASE,
)
_INFINITE = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}


class Kind(Enum):
    """What a cell, or most of a column, holds."""

    MISSING = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


class Spelling(NamedTuple):
    """A number's value with each decimal mark that its digits allow, and the unit beside it."""

    readings: dict[str, float]
    digits: str
    unit: str


def plain(cell: str) -> str:
    """The cell with ordinary digits, spaces and signs."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell)
        cell = cell.replace("\u2212", "-").replace("\u2019", "'").replace("\u200b", "")
    return cell.strip()


def spelling(cell: str) -> Spelling | None:
    """How a plain cell reads as a number, if it does."""
    if len(cell) > LONGEST_VALUE:
        return None
    match = _NUMBER.fullmatch(cell)
    if not match:
        return Spelling({".": float("inf")}, "", "") if _INFINITE.fullmatch(cell) else None
    before, money, sign, digits, exponent, after, unit, last = match.groups("")
    minus = _SIGNS.get(before + sign + after + last)
    if minus is None:
        return None
    readings = {}
    for mark, style in _STYLES.items():
        if style.fullmatch(digits):
            whole, _, fraction = digits.partition(mark)
            whole = whole if whole.isdigit() else re.sub(r"\D", "", whole)
            readings[mark] = float(f"{minus}{whole}.{fraction}e{exponent or 0}")
    return Spelling(readings, digits, money + unit) if readings else None


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> Kind:
    """The kind of one cell."""
    cell = plain(cell)
    if cell.lower() in MISSING:
        return Kind.MISSING
    if len(cell) <= LONGEST_VALUE and _DATE.fullmatch(cell):
        return Kind.DATE
    return Kind.NUMBER if spelling(cell) else Kind.TEXT


@lru_cache(maxsize=256)
def month_of(word: str) -> int | None:
    """The month, from 1, that a word names."""
    return next((n for n, start in enumerate(MONTHS, 1) if re.match(start, word.lower())), None)


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date."""
    return kind_of(cell) in (Kind.NUMBER, Kind.DATE)


def runs_one_way(values: ArrayLike, slack: float) -> bool:
    """Whether the numbers rise, or fall, with at most this share of steps the other way."""
    numbers = np.asarray(values, dtype=float)
    rises, falls = (numbers[1:] > numbers[:-1]).sum(), (numbers[1:] < numbers[:-1]).sum()
    return bool(min(rises, falls) <= slack * max(rises, falls) and rises + falls)


def shown(cell: object) -> str:
    """A cell as a message quotes it."""
    text = str(cell)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'
