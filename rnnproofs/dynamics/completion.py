"""The growing proof that no solution is missing, made alone or by an executor's workers."""

from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from itertools import count
from time import monotonic
from typing import Any

import numpy as np

from rnnproofs.certificates.boxes import is_empty
from rnnproofs.certificates.cover import Cover, replayed
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.dynamics.newton import RootList
from rnnproofs.support import notice, progress

SPELL = 0.5  # the most seconds that one task works
LOADERS = 16  # tasks that make the workers load the solver
TASK_BOXES = 64
MAX_EVIDENCE = 300 * 2**20  # bytes
MAX_OWED = 2**24  # numbers in all the boxes that wait


class Completion:
    """The rounds so far, and the checker's cover that has accepted them."""

    def __init__(self, relaxation: Relaxation, known: RootList, radius: float | None) -> None:
        self.relaxation, self.known, self.radius = relaxation, known, radius
        self.cover = Cover(relaxation, radius)
        self.rounds: list[dict[str, Any]] = []
        self._accepted = self.bytes = self._given_up = 0
        self.outgrown = False  # whether the proof has met a limit of size
        self._closed: set[int] = set()  # boxes that are settled or stuck
        self._running: dict[Future[Any], list[int]] = {}
        self._workers: set[Any] = set()  # an executor does not say how many it has
        self._firsts = count(2**32, 2**32)  # each task has numbers of its own for its boxes

    def waiting(self) -> list[int]:
        """The numbers of the boxes that need work and have no worker, oldest first."""
        taken = self._closed.union(*self._running.values())
        numbers = np.array([number for number in self.cover.owed if number not in taken], int)
        boxes = self.cover.stacked(numbers.tolist())
        settled = self.known.holds(boxes) | is_empty(boxes)
        self._closed.update(numbers[settled].tolist())
        return numbers[~settled].tolist()

    def advance(self, deadline: float, executor: Executor | None) -> None:
        """Add rounds until no box waits, or time or room runs out."""
        seconds = deadline - monotonic()
        if seconds <= 0 or not self.waiting():
            return
        # Numba loads late, since a contraction needs none of it, and not at the budget's cost.
        from rnnproofs.dynamics.exploring import explore, load_solver, round_size

        if not round_size(self.relaxation):
            self.outgrown = True
            return
        loading = [executor.submit(load_solver) for _ in range(LOADERS)] if executor else []
        load_solver()
        start = monotonic()
        try:
            with progress("Looking for other fixed points", seconds) as show:
                while (spent := monotonic() - start) < seconds and not self.outgrown:
                    show(spent)
                    waiting = self.waiting()
                    # Short spells keep workers evenly busy, and long ones cost less to hand out.
                    spell = min(seconds - spent, SPELL, 0.02 + spent / 20)
                    ready = len(waiting) >= 2 * TASK_BOXES and any(f.done() for f in loading)
                    if executor and (ready or self._running):
                        # Two tasks a worker keep it busy. More would only make the rounds smaller.
                        free = 2 * max(2, len(self._workers)) - len(self._running)
                        tasks = min(free, -(-len(waiting) // TASK_BOXES))
                        for numbers in (waiting[k::tasks] for k in range(tasks)):
                            future = executor.submit(explore, *self._task(numbers, spell))
                            self._running[future] = numbers
                        self._collect()
                    elif waiting:
                        self._accept(explore(*self._task(waiting, spell)))
                    else:
                        break
        except BrokenExecutor:
            notice("A worker has died, so the proof goes on in this process.")
            self._running.clear()
            self.advance(start + seconds, None)
        finally:
            # These end within a spell. A cancelled task would break the shutdown of loky's pool.
            self._running.clear()
            if self._accepted != len(self.rounds):  # Ctrl-C came in the middle of a round
                self.cover = replayed(self.relaxation, self.radius, self.rounds)
                self._accepted = len(self.rounds)

    def _task(self, numbers: list[int], seconds: float) -> tuple[Any, ...]:
        boxes = {number: self.cover.owed[number] for number in numbers}
        first = next(self._firsts)
        return self.known.equations, self.known.roots, boxes, first, self._given_up, seconds

    def _collect(self) -> None:
        for future in wait(self._running, SPELL, FIRST_COMPLETED).done:
            self._accept(exploration := future.result())
            self._workers.add(exploration.worker)
            del self._running[future]

    def _accept(self, exploration: Any) -> None:
        self.known.merge(exploration.roots)
        for data, outcome in exploration.rounds:
            self.rounds.append(data)
            self.cover.accept(outcome)
            self._accepted += 1
            self.bytes += sum(len(part) for part in data.values() if isinstance(part, str))
        self._closed.update(exploration.stuck)
        self._given_up += len(exploration.stuck)
        owed = len(self.cover.owed) * self.cover.width
        self.outgrown = self.bytes > MAX_EVIDENCE or owed > MAX_OWED
