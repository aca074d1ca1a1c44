"""Cutting a user's text into whitelisted tokens, and pointing at mistakes in it."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from rnnproofs.conjectures.terms import CURVES, VARIABLES
from rnnproofs.support import InputError

MAX_LENGTH = 4_000

_WORDS = (*VARIABLES, *CURVES, "abs", "and", "or", "not")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<sign>\*\*|[<>=!]=|[-+*/()<>])|(?P<word>\w+)|\S"
)
_SPELLINGS = {
    "=": "==",
    "^": "**",
    "&": "and",
    "|": "abs(x) for |x|, and or between conditions",
    "!": "not",
    ",": "and between conditions, and a point in decimals",
    "sqrt": "x**0.5",
    "z": "z0",
    "\N{GREEK SMALL LETTER THETA}": "theta",
    "\N{MINUS SIGN}": "-",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
}
_SHOWN = 35


@dataclass(frozen=True)
class Token:
    """A number, a word or a sign, and the text that it was found in. The end has no `text`."""

    text: str
    start: int
    source: str

    @property
    def is_number(self) -> bool:
        """Whether this is a decimal literal."""
        return self.text[:1].isdigit() or self.text.startswith(".")

    def mistake(self, problem: str) -> InputError:
        """Make an error that shows the text, with a mark under this token."""
        first = max(0, self.start - _SHOWN)
        line = "".join(
            character if character.isprintable() else " "
            for character in self.source[first : self.start + _SHOWN]
        )
        mark = " " * (self.start - first) + "^" * max(1, min(len(self.text), _SHOWN))
        return InputError(
            f"In the condition, at character {self.start + 1}: {problem}\n  {line}\n  {mark}"
        )


def tokenize(text: str) -> list[Token]:
    """Return the tokens of `text` and an end marker, or raise InputError at the first stranger."""
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"The condition has {len(text):,} characters. Shorten it to at most {MAX_LENGTH:,}."
        )
    tokens = []
    for match in _TOKEN.finditer(text):
        token = Token(match[0], match.start(), text)
        if match.lastgroup not in ("number", "sign") and token.text not in _WORDS:
            raise token.mistake(f"{token.text[:_SHOWN]!r} is not allowed. {_advice(token.text)}")
        tokens.append(token)
    return [*tokens, Token("", len(text), text)]


def _advice(stranger: str) -> str:
    if stranger in _SPELLINGS:
        return f"Write {_SPELLINGS[stranger]}."
    if near := get_close_matches(stranger.lower(), _WORDS, 1, 0.7):
        return f"Did you mean {near[0]}?"
    return f"Use numbers, + - * / **, comparisons and {', '.join(_WORDS)}."
