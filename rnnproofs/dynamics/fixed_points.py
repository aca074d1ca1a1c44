"""The search for every fixed point of a closed network, and for the proof that none is missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from time import monotonic, sleep
from typing import Any

import numpy as np

from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.bands import in_floats
from rnnproofs.certificates.boxes import is_empty
from rnnproofs.certificates.contraction import is_contraction
from rnnproofs.certificates.cover import Cover
from rnnproofs.certificates.equations import equations_of
from rnnproofs.certificates.evidence import pack
from rnnproofs.certificates.fixed_points import FixedPoints, conclude
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.dynamics.newton import RootList, newton
from rnnproofs.dynamics.regions import merged
from rnnproofs.networks import Arrays, Floats, Network, tick
from rnnproofs.support import progress

STARTS = 32
MAX_BATCHES = 64
SLICE = 0.5  # seconds of work between two looks at the progress and at the other processes
MAX_TASKS = 32
TASK_BOXES = 32
MAX_EVIDENCE = 200 * 2**20
MAX_OWED = 2**24  # numbers in all the boxes that wait
UNBOUNDED_RADIUS = 100.0


class FixedPointSearch:
    """A search in two stages, `find` and `complete`. Its evidence is valid at every moment.

    Deadlines are values of `time.monotonic`. Ctrl-C ends a stage and sets `interrupted`.
    """

    def __init__(self, closed: Network, seed: int = 0) -> None:
        self.closed, self.interrupted = closed, False
        self._random = np.random.default_rng(seed)
        self._equations = equations_of(closed)
        self._relaxation = Relaxation(self._equations, FloatBalls)
        self._known = RootList(self._equations)
        self._contraction = False
        self._radius: float | None = None
        self._cover = Cover(self._relaxation, np.inf)
        self._range = self._cover.owed[0][:, : self._relaxation.unknowns]
        self._rounds: list[dict[str, Any]] = []
        self._bytes = 0
        self._taken: set[int] = set()  # boxes that are stuck, settled or being worked on
        self._firsts = count(2**32, 2**32)

    def find(self, deadline: float) -> None:
        """Run Newton's method from batches of starts, until they stop giving new points."""
        with self._interruptible():
            for batch in range(MAX_BATCHES):
                before = len(self._known)
                self._known.add(newton(self._equations, self._starts(batch), self._range))
                if batch == 0 and len(self._known) == 1:
                    self._contraction = is_contraction(self.closed, FloatBalls)
                if self._contraction or len(self._known) == before or monotonic() > deadline:
                    break

    def complete(self, deadline: float, executor: Any = None) -> None:
        """Prove by branch and bound that no point is missing, and list any that was.

        With an executor in the style of `concurrent.futures`, its workers share the boxes.
        """
        from rnnproofs.dynamics.exploring import explore  # loads Numba

        if self._contraction or self.interrupted or not self._waiting():
            return
        if self._radius is None and not np.isfinite(self._range).all():
            self._radius = UNBOUNDED_RADIUS * float(
                np.ceil(np.abs(self._known.roots.centres).max(initial=1))
            )
            self._cover = Cover(self._relaxation, self._radius)
        running: dict[Any, list[int]] = {}
        start = monotonic()
        with (
            self._interruptible(),
            progress("Looking for other fixed points", deadline - start) as show,
        ):
            while (left := deadline - monotonic()) > 0 and self._has_room():
                show(monotonic() - start)
                waiting = self._waiting()
                if not waiting and not running:
                    break
                if executor is None or (not running and len(waiting) < 2 * TASK_BOXES):
                    seconds = min(left, SLICE) if executor is None else 0
                    self._accept(explore(*self._task(waiting[-4096:], seconds)))
                    continue
                tasks = min(MAX_TASKS - len(running), -(-len(waiting) // TASK_BOXES))
                for numbers in (waiting[k::tasks] for k in range(tasks)):
                    running[executor.submit(explore, *self._task(numbers, min(left, SLICE)))] = (
                        numbers
                    )
                    self._taken.update(numbers)
                while not any(future.done() for future in running) and monotonic() < deadline:
                    sleep(0.005)
                for future in [future for future in running if future.done()]:
                    self._accept(future.result())
                    self._taken.difference_update(running.pop(future))
        for future, numbers in running.items():
            future.cancel()
            self._taken.difference_update(numbers)

    def evidence(self) -> dict[str, Any]:
        """JSON data from which `check_fixed_points` proves the findings."""
        owed = self._cover.remaining()[..., : self._relaxation.unknowns]
        undecided = merged(owed[:, ~self._known.holds(owed) & (not self._contraction)])
        return {
            "count": len(self._known),
            "roots": pack(self._known.in_order(), "<f8"),
            "contraction": self._contraction,
            "radius": self._radius,
            "rounds": list(self._rounds),
            "undecided_count": undecided.shape[1],
            "undecided": pack(undecided, "<f8"),
        }

    def findings(self) -> FixedPoints:
        """What the checker concludes in floats. It has checked each round as it was made."""
        return conclude(self.closed, self._relaxation, self._cover, self.evidence())

    def _starts(self, batch: int) -> Floats:
        """Random points, moved by a few steps of the map to where solutions tend to be."""
        lower, upper = np.where(np.isfinite(self._range), self._range, [[-3.0], [3.0]])
        starts = lower + (upper - lower) * self._random.random((STARTS, len(lower)))
        starts[0] = 0
        arithmetic = Arrays(self._equations.weights, in_floats)
        with np.errstate(all="ignore"):
            for first in np.linspace(1, STARTS, 12)[:-1].astype(int):
                starts[first:] = (
                    starts[first:] + tick(self._equations, arithmetic, starts[first:])[0]
                ) / 2
        return starts

    def _waiting(self) -> list[int]:
        """The numbers of the boxes that still need work, oldest first."""
        numbers = [number for number in self._cover.owed if number not in self._taken]
        if not numbers:
            return []
        boxes = self._cover.stacked(numbers)
        settled = self._known.holds(boxes) | is_empty(boxes)
        self._taken.update(np.compress(settled, numbers).tolist())
        return np.compress(~settled, numbers).tolist()

    def _task(self, numbers: list[int], seconds: float) -> tuple[Any, ...]:
        boxes = {number: self._cover.owed[number] for number in numbers}
        return self._equations, self._known.roots, boxes, next(self._firsts), seconds

    def _accept(self, exploration: Any) -> None:
        self._known.merge(exploration.roots)
        for data, outcome in exploration.rounds:
            self._cover.accept(outcome)
            self._rounds.append(data)
            self._bytes += sum(len(part) for part in data.values() if isinstance(part, str))
        self._taken.update(exploration.stuck)

    def _has_room(self) -> bool:
        return self._bytes < MAX_EVIDENCE and len(self._cover.owed) * self._cover.width < MAX_OWED

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
