"""The time that a decision may take."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

_LONGEST_SHARED = 600


class OutOfTimeError(Exception):
    """The budget is spent."""


@dataclass
class Budget:
    """So many seconds, counted from `start`, or until Ctrl-C."""

    seconds: float
    start: float = field(default_factory=time.monotonic)
    interrupted: bool = False

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return 0 if self.interrupted else self.start + self.seconds - time.monotonic()

    def milliseconds(self, share: float) -> int:
        """Allot a share of the whole budget, or raise OutOfTimeError if nothing remains."""
        if (left := self.left) <= 0:
            raise OutOfTimeError
        return int(1000 * min(left, share * min(self.seconds, _LONGEST_SHARED))) + 1

    @contextmanager
    def ended_by_interrupt(self) -> Iterator[None]:
        """Let Ctrl-C spend the budget. As an exception, z3's destructors would swallow it."""
        is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not is_ours or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGINT, lambda *_: setattr(self, "interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
