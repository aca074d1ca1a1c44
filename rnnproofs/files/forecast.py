"""A forecast as CSV."""

import csv
import io
from math import isfinite
from pathlib import Path

from rnnproofs.networks import Floats
from rnnproofs.support import write_atomically


def save_forecast(forecast: Floats, columns: tuple[str, ...], path: str | Path) -> None:
    """Write a row per step, with exact values. One that overflowed is left empty."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    # Quoted, so that no spreadsheet splits a name at a semicolon and runs the rest.
    header = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    names = ["step", *map(_as_text, columns)]
    (header if any(set(name) & set(";\t\r") for name in names) else writer).writerow(names)
    for step, row in enumerate(forecast.tolist(), 1):
        writer.writerow([step, *(value if isfinite(value) else "" for value in row)])
    write_atomically(path, text.getvalue())


def _as_text(name: str) -> str:
    """The name, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@")) else name
