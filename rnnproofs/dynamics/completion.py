"""The growing proof that no solution is missing, made alone or by an executor's workers."""

from itertools import count
from time import monotonic, sleep
from typing import Any

import numpy as np

from rnnproofs.certificates.boxes import is_empty
from rnnproofs.certificates.cover import Cover, replayed
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.dynamics.newton import RootList
from rnnproofs.support import progress

SPELL = 0.5  # seconds that one task works
MAX_TASKS = 16
TASK_BOXES = 64
MAX_EVIDENCE = 300 * 2**20  # bytes
MAX_OWED = 2**24  # numbers in all the boxes that wait


class Completion:
    """The rounds so far, and the checker's cover that has accepted them."""

    def __init__(self, relaxation: Relaxation, known: RootList, radius: float | None) -> None:
        self.relaxation, self.known, self.radius = relaxation, known, radius
        self.cover = Cover(relaxation, radius)
        self.rounds: list[dict[str, Any]] = []
        self._accepted = self._bytes = 0
        self._closed: set[int] = set()  # boxes that are settled or stuck
        self._running: dict[Any, list[int]] = {}
        self._firsts = count(2**32, 2**32)  # each task has numbers of its own for its boxes

    def waiting(self) -> list[int]:
        """The numbers of the boxes that need work and have no worker, oldest first."""
        taken = self._closed.union(*self._running.values())
        numbers = np.array([number for number in self.cover.owed if number not in taken], int)
        boxes = self.cover.stacked(numbers.tolist())
        settled = self.known.holds(boxes) | is_empty(boxes)
        self._closed.update(numbers[settled].tolist())
        return numbers[~settled].tolist()

    def advance(self, deadline: float, executor: Any) -> None:
        """Add rounds until no box waits, or time or memory runs out."""
        seconds = deadline - monotonic()
        if seconds <= 0 or not self.waiting():
            return
        # Loading the solver is no part of the budget: the first time, it is compiled.
        from rnnproofs.dynamics.exploring import explore
        from rnnproofs.dynamics.simplex import best_multipliers

        best_multipliers(np.ones((1, 1, 1)), *np.zeros((2, 1, 2, 1)))
        deadline = monotonic() + seconds
        try:
            with progress("Looking for other fixed points", seconds) as show:
                while (left := deadline - monotonic()) > 0 and self._has_room():
                    show(seconds - left)
                    waiting, spell = self.waiting(), min(left, SPELL)
                    if self._running or (executor and len(waiting) >= 2 * TASK_BOXES):
                        tasks = min(MAX_TASKS - len(self._running), -(-len(waiting) // TASK_BOXES))
                        for numbers in (waiting[k::tasks] for k in range(tasks)):
                            future = executor.submit(explore, *self._task(numbers, spell))
                            self._running[future] = numbers
                        self._collect(deadline)
                    elif waiting:
                        self._accept(explore(*self._task(waiting, 0 if executor else spell)))
                    else:
                        break
        finally:
            while self._running:
                self._running.popitem()[0].cancel()
            if self._accepted != len(self.rounds):  # Ctrl-C came in the middle of a round
                self.cover = replayed(self.relaxation, self.radius, self.rounds)
                self._accepted = len(self.rounds)

    def _task(self, numbers: list[int], seconds: float) -> tuple[Any, ...]:
        boxes = {number: self.cover.owed[number] for number in numbers}
        return self.known.equations, self.known.roots, boxes, next(self._firsts), seconds

    def _collect(self, deadline: float) -> None:
        # Polling suits every kind of future, where each library has a `wait` of its own.
        while not any(future.done() for future in self._running) and monotonic() < deadline:
            sleep(0.005)
        for future in [future for future in self._running if future.done()]:
            self._accept(future.result())
            del self._running[future]

    def _accept(self, exploration: Any) -> None:
        self.known.merge(exploration.roots)
        for data, outcome in exploration.rounds:
            self.rounds.append(data)
            self.cover.accept(outcome)
            self._accepted += 1
            self._bytes += sum(len(part) for part in data.values() if isinstance(part, str))
        self._closed.update(exploration.stuck)

    def _has_room(self) -> bool:
        return self._bytes < MAX_EVIDENCE and len(self.cover.owed) * self.cover.width < MAX_OWED
