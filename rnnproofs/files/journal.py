"""A sweep's results file: one JSON line per analysis, appended as each arrives."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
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
        self._beside = self.path.with_name(f"{self.path.name}.earlier")
        self._own = _read(self.path)
        self.results = _read(self._beside) | self._own

    def append(self, line: Line) -> None:
        """Add a line, so that it outlives a kill."""
        try:
            with self.path.open("a") as file:
                file.write(_text([line]))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from error

    def finish(self, lines: Sequence[Line]) -> None:
        """Leave exactly these lines, in order. Results of other settings move to a file beside."""
        if moved := self._own.keys() - {line.get("key") for line in lines}:
            kept = (
                line for key, line in self.results.items() if key in moved or key not in self._own
            )
            write_atomically(self._beside, _text(kept))
            notice(f"{len(moved)} result(s) for other models or options moved to {self._beside}.")
        write_atomically(self.path, _text(lines))


def _read(path: Path) -> dict[str, Line]:
    """A file's results by key. A last line that a kill has torn is cut off."""
    *whole, torn = (path.read_bytes() if path.exists() else b"").split(b"\n")
    lines = [_parsed(text, path, number) for number, text in enumerate(whole, 1) if text.strip()]
    if not OPENING.startswith(torn[: len(OPENING)]):
        raise _foreign(path, len(whole) + 1)
    if torn:
        write_atomically(path, _text(lines))
    return {line["key"]: line for line in lines if "key" in line}


def _parsed(text: bytes, path: Path, number: int) -> Line:
    with suppress(ValueError, RecursionError):
        if text.startswith(OPENING):
            return json.loads(text)
    raise _foreign(path, number)


def _foreign(path: Path, number: int) -> InputError:
    return InputError(
        f"Line {number} of {path} is not a result of a sweep, so the file is left alone. "
        "Choose another --out."
    )


def _text(lines: Iterable[Line]) -> str:
    return "".join(f"{json.dumps(line, allow_nan=False)}\n" for line in lines)
