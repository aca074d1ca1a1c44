"""The time that a decision may take."""

import time
from dataclasses import dataclass, field


class OutOfTimeError(Exception):
    """The budget is spent."""


@dataclass(frozen=True)
class Budget:
    """So many seconds, counted from `start`."""

    seconds: float
    start: float = field(default_factory=time.monotonic)

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return self.start + self.seconds - time.monotonic()

    def milliseconds(self, share: float) -> int:
        """Allot a share of the whole budget, or raise OutOfTimeError if nothing remains."""
        if (left := self.left) <= 0:
            raise OutOfTimeError
        return int(1000 * min(left, share * min(self.seconds, 600))) + 1
