"""Whatever holds a series, as a table: a file, a stream, an array or a pandas object."""

import sys
from collections.abc import Mapping
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rnnproofs.files.series.layout import Layout, find_layout
from rnnproofs.files.series.rows import column_kinds
from rnnproofs.files.series.table import TEXT, Cells, Table, check_size, split_text
from rnnproofs.support import InputError

MAX_BYTES = 200_000_000
EXAMPLE = "example"

_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1": "a Parquet file",
    b"\x93NUMPY": "a NumPy file",
    b"\x89HDF": "an HDF5 file",
    b"%PDF": "a PDF document",
    b"{": "JSON",
    b"[{": "JSON",
}


def is_file(source: Any) -> bool:
    """Whether the source is text to be read, rather than data in memory."""
    return isinstance(source, str | PathLike) or hasattr(source, "read")


def source_name(source: Any) -> str:
    """What messages call the source."""
    if isinstance(source, str | PathLike):
        return "standard input" if str(source) == "-" else str(source)
    return "the data"


def file_layout(source: Any, decimal: str | None) -> Layout:
    """The table in a file, a stream, standard input (-) or the example."""
    from charset_normalizer import from_bytes

    content = _content(source)
    if len(content) > MAX_BYTES:
        raise InputError(
            f"it is larger than the limit of {MAX_BYTES // 10**6} MB. "
            "Keep only the rows and columns that you need"
        )
    if isinstance(content, bytes):
        for signature, kind in _NOT_TEXT.items():
            if content.startswith(signature):
                raise InputError(f"it is {kind}, not a text table. Save the series as CSV")
        encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
        content = str(from_bytes(content, cp_isolation=encodings, threshold=100).best() or "")
    return find_layout(split_text(content, decimal))


def _content(source: Any) -> str | bytes:
    if hasattr(source, "read"):
        return source.read(MAX_BYTES + 1)
    if str(source) == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    if str(source) == EXAMPLE and not Path(source).is_file():
        return (files(__package__) / "example.csv").read_bytes()
    try:
        with open(source, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "not a file name").lower()
        raise InputError(f'{cause}. Give a CSV file, - for standard input, or "example"') from error


def memory_layout(data: Any) -> Layout:
    """The table in a list, an array, a dictionary of columns or a pandas object."""
    if hasattr(data, "to_frame"):
        data = data.to_frame("" if data.name is None else data.name)
    if hasattr(data, "iloc"):
        columns = [(name, _column(data.iloc[:, c])) for c, name in enumerate(data.columns)]
        # Last, so that the columns keep their numbers.
        columns += _time_index(data.index)
    elif isinstance(data, Mapping):
        columns = [(name, _column(values)) for name, values in data.items()]
    else:
        array = _array(data)
        if array.ndim not in (1, 2) or not array.size:
            raise InputError(f"it has shape {array.shape}. Give a row for each time step")
        check_size(len(array), array[0:1].size)
        columns = [("", _column(values)) for values in array.reshape(len(array), -1).T]
    shapes = {cells.shape for _, cells in columns}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or not shape[0]:
        raise InputError("its columns are empty or differ in length. Give one value per time step")
    cells = np.stack([cells for _, cells in columns], axis=1)
    rows = np.arange(1, len(cells) + 1)
    table = Table(cells, rows, np.full(len(rows), len(columns)), row_word="row")
    return Layout(table, column_kinds(cells), [[str(name)] for name, _ in columns])


def _time_index(index: Any) -> list[tuple[Any, Cells]]:
    """A pandas index as a column, unless it is a plain row count, which says nothing."""
    if index.nlevels > 1:
        levels = map(index.get_level_values, range(index.nlevels))
        return [(level.name or "index", _column(level)) for level in levels]
    kind = index.dtype.kind
    years = kind in "iu" and len(index) and 1500 <= index.min() <= index.max() <= 2200
    if not (kind in "MmO" or index.name or years and index.is_monotonic_decreasing):
        return []
    return [(index.name or "time", _column(index))]


def _array(data: Any) -> Any:
    if np.ma.isMaskedArray(data):
        return np.ma.filled(data.astype(float), np.nan)
    try:
        return np.asarray(data.detach().cpu() if hasattr(data, "detach") else data)
    except (TypeError, ValueError) as error:
        raise InputError("its rows differ in length. Give each the same columns") from error


def _column(values: Any) -> Cells:
    """The values as cells, durations in seconds. A float's decimal reads back as that float."""
    array = _array(values)
    if array.dtype.kind == "c":
        raise InputError("it holds complex numbers. Give their parts as two columns")
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "s")
    return (array.astype(float) if array.dtype.kind in "bf" else array).astype(TEXT)
