"""A sweep's results file: one JSON line per analysis, appended as each arrives."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rnnproofs.support import InputError, check_writable, notice, write_atomically

Line = dict[str, Any]
OPENING = b'{"format": 1, "model": '


class Journal:
    """The lines that earlier runs left, by key, and the way to add to them."""

    def __init__(self, path: str | Path) -> None:
        check_writable(path)
        self.path = Path(path)
        *whole, torn = (self.path.read_bytes() if self.path.exists() else b"").split(b"\n")
        lines = [self._parsed(text, number) for number, text in enumerate(whole, 1) if text.strip()]
        if not OPENING.startswith(torn[: len(OPENING)]):
            raise self._foreign(len(whole) + 1)
        self.results = {line["key"]: line for line in lines if "key" in line}
        if torn:
            write_atomically(self.path, _text(lines))

    def append(self, line: Line) -> None:
        """Add a line, so that it outlives a kill."""
        _append(self.path, [line])

    def finish(self, lines: Sequence[Line]) -> None:
        """Leave exactly these lines, in order. Results of other settings move to a file beside."""
        current = {line.get("key") for line in lines}
        if others := [line for key, line in self.results.items() if key not in current]:
            beside = self.path.with_name(f"{self.path.name}.earlier")
            _append(beside, others)
            notice(f"{len(others)} result(s) for other models or options moved to {beside}.")
        write_atomically(self.path, _text(lines))

    def _parsed(self, text: bytes, number: int) -> Line:
        try:
            if text.startswith(OPENING):
                return json.loads(text)
        except (ValueError, RecursionError):
            pass
        raise self._foreign(number)

    def _foreign(self, number: int) -> InputError:
        return InputError(
            f"Line {number} of {self.path} is not a result of a sweep, so the file is left alone. "
            "Choose another --out."
        )


def _append(path: Path, lines: Iterable[Line]) -> None:
    try:
        with path.open("a") as file:
            file.write(_text(lines))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _text(lines: Iterable[Line]) -> str:
    return "".join(f"{json.dumps(line, allow_nan=False)}\n" for line in lines)
