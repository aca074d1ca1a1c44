"""The search for every fixed point of a closed network, and for the proof that none is missing."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from time import monotonic
from typing import Any

import numpy as np

from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.bands import in_floats
from rnnproofs.certificates.contraction import is_contraction
from rnnproofs.certificates.equations import equations_of
from rnnproofs.certificates.evidence import pack
from rnnproofs.certificates.fixed_points import FixedPoints, conclude
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.certificates.roots import batches
from rnnproofs.dynamics.completion import Completion
from rnnproofs.dynamics.newton import RootList, newton
from rnnproofs.dynamics.regions import merged
from rnnproofs.networks import Arrays, Floats, Network, tick

STARTS = 32
MAX_BATCHES = 16
ORBIT_STEPS = 100
LEAST_SECONDS = 2.0  # for the first starts, so that the smallest budget still finds a point
LONG_PROOF = 10**7  # bytes: not worth keeping, if most of the range is still undecided
REGION = 100.0  # times the largest known solution, where the range is unbounded


class FixedPointSearch:
    """A search in two stages, `find` and `complete`, with valid evidence before and after each.

    Deadlines are values of `time.monotonic`. Ctrl-C ends a stage and sets `interrupted`.
    """

    def __init__(self, closed: Network, seed: int = 0, start: Floats | None = None) -> None:
        self.closed, self.interrupted = closed, False
        self._start = closed.initial_state if start is None else start
        self._random = np.random.default_rng(seed)
        self._equations = equations_of(closed)
        self._relaxation = Relaxation(self._equations, FloatBalls)
        self._known = RootList(self._equations)
        self._contraction = False
        self._proof = Completion(self._relaxation, self._known, None)
        self._range = self._proof.cover.owed[0][:, : self._equations.state_size]

    def find(self, deadline: float) -> None:
        """Run Newton's method from batches of starts, until they stop giving new points."""
        with self._interruptible():
            known, size = self._known, self._equations.state_size
            end = max(deadline, monotonic() + LEAST_SECONDS)
            for batch in range(MAX_BATCHES):
                before, starts = len(known), self._starts() if batch else self._orbit_ends()
                for part in batches(len(starts), size):
                    known.add(newton(self._equations, starts[part], 20, self._range, end))
                    if not before and len(known) == 1 and not part.start:
                        self._contraction = is_contraction(self.closed, FloatBalls)
                    if self._contraction or monotonic() > deadline:
                        return
                if batch and len(known) == before:
                    break

    @property
    def outgrown(self) -> bool:
        """Whether the proof that no point is missing has stopped at a limit of size."""
        return self._proof.outgrown

    def complete(self, deadline: float, executor: Executor | None = None) -> None:
        """Prove by branch and bound that no point is missing, and list any that was.

        With an executor in the style of `concurrent.futures`, its workers share the boxes.
        """
        if self._contraction or self.interrupted:
            return
        with self._interruptible():
            unbounded = self._proof.radius is None and not np.isfinite(self._range).all()
            if unbounded and self._proof.waiting():
                radius = 2 * self._relaxation.radius()
                if radius == np.inf:
                    radius = REGION * np.abs(self._known.roots.centres).max(initial=1)
                self._proof = Completion(self._relaxation, self._known, float(np.ceil(radius)))
            self._proof.advance(deadline, executor)

    def evidence(self) -> dict[str, Any]:
        """JSON data from which `check_fixed_points` proves the findings."""
        owed = self._proof.cover.remaining()[..., : self._equations.state_size]
        undecided = merged(owed[:, ~self._known.holds(owed) & (not self._contraction)])
        rounds, whole = list(self._proof.rounds), merged(self._range[:, None])
        if self._proof.bytes > LONG_PROOF and np.isfinite(whole).all():
            shares = (undecided[1] - undecided[0]) / (whole[1] - whole[0])
            if (shares.mean(axis=1) > 0.5).any():
                rounds, undecided = [], merged(np.hstack([undecided, whole]))
        return {
            "count": len(self._known),
            "roots": pack(self._known.in_order(), "<f8"),
            "contraction": self._contraction,
            "radius": self._proof.radius,
            "rounds": rounds,
            "undecided_count": undecided.shape[1],
            "undecided": pack(undecided, "<f8"),
        }

    def findings(self) -> FixedPoints:
        """What the checker concludes in floats. It has checked each round as it was made."""
        return conclude(self.closed, self._relaxation, self._proof.cover, self.evidence())

    @np.errstate(all="ignore")
    def _orbit_ends(self) -> Floats:
        """Where the forecast and some random orbits slow down, or zero for one that does not."""
        states = self._random.uniform(-1, 1, (STARTS, self.closed.state_size))
        states[0], arithmetic = self._start, Arrays(self.closed.weights)
        for _ in range(ORBIT_STEPS):
            last, states[:] = states.copy(), tick(self.closed, arithmetic, states)[0]
        slow = np.abs(states - last).max(axis=1, keepdims=True) < 0.01
        ends = np.where(slow, states, 0)[:, self._equations.positions]
        return ends[np.sort(np.unique(ends.round(2), axis=0, return_index=True)[1])]

    @np.errstate(all="ignore")
    def _starts(self) -> Floats:
        """Points between the known solutions, where saddles tend to lie, and random points.

        Most of those are moved by some steps of the map, towards the solutions.
        """
        lower, upper = np.where(np.isfinite(self._range), self._range, [[-3.0], [3.0]])
        starts = lower + (upper - lower) * self._random.random((STARTS, len(lower)))
        starts[0] = 0
        arithmetic = Arrays(self._equations.weights, in_floats)
        for first in range(1, STARTS, 3):
            starts[first:] += tick(self._equations, arithmetic, starts[first:])[0]
            starts[first:] /= 2
        if len(self._known) < 2:
            return starts
        pairs = self._random.choice(self._known.roots.centres, (2, STARTS))
        return np.vstack([pairs.mean(axis=0), starts])

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
