"""Analysing one problem within its budget: the cheap, useful proofs first, completeness last."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np

from rnnproofs.certificates import FloatBalls
from rnnproofs.certificates.fate import Fate
from rnnproofs.certificates.findings import Census, Examiner
from rnnproofs.certificates.window import WindowPoints
from rnnproofs.dynamics.fate import prove_fate
from rnnproofs.dynamics.fixed_points import FixedPointSearch
from rnnproofs.dynamics.window import prove_window_points
from rnnproofs.results.analyze import Analysis, Estimates
from rnnproofs.support import notice
from rnnproofs.workflows.estimating import estimate
from rnnproofs.workflows.problem import Problem

FIRST_STEPS = 10
LEAST_REACH = 16.0  # How far an unbounded window is searched, in the model's units.
# The most of the budget that each may take. Estimates come last, and take some of what is left.
FATE_SHARE, NEWTON_SHARE = 0.75, 0.25
ESTIMATE_SECONDS = 0.5, 2.0


def solve(problem: Problem, executor: Executor | None = None) -> Analysis:
    """What can be proved about the problem within its budget, or until Ctrl-C."""
    run = _Run(problem)
    with run.interruptible():
        run.search(executor)
    try:
        census = run.census()
    except KeyboardInterrupt:  # Only a second Ctrl-C may lose what was proved.
        run.loop.interrupted = True
        census = run.census()
    examiner = run.examiner
    if census and not census.undecided_regions:
        run.timed_out.discard("fixed-points")
    points = census.fixed_points if census else ()
    claims = {
        "no_stability": [k for k, point in enumerate(points) if point.stability == "undecided"],
        "settles_after": run.fate.settles_after if run.fate else None,
    }
    analysis = Analysis(
        model=problem.model,
        setting=problem.setting,
        history=problem.history,
        notes=problem.notes,
        forecast=examiner.forecast(FIRST_STEPS),
        census=census,
        fate=examiner.destiny(run.fate) if run.fate else None,
        course=run.fate,
        estimates=Estimates(),
        budget=problem.budget,
        seed=problem.seed,
        timed_out=frozenset(run.timed_out),
        interrupted=False,
        proof=run.proof | claims,
    )
    if not run.interrupted:
        with run.interruptible():
            seconds = np.clip(run.end - monotonic(), *ESTIMATE_SECONDS)
            return replace(analysis, estimates=estimate(analysis, examiner, seconds))
    return replace(analysis, interrupted=True)


class _Run:
    """The searches of one analysis, and what they have found so far."""

    def __init__(self, problem: Problem) -> None:
        self.examiner = Examiner(problem.setting, FloatBalls)
        self.problem, self.loop = problem, self.examiner.loop
        self.end = monotonic() + problem.budget
        self.proof: dict[str, Any] = {"fixed_points": None, "fate": None}
        self.fate = None if problem.only == "fixed-points" else Fate()
        self.roots: FixedPointSearch | None = None
        self.window_points: WindowPoints | None = None
        self.timed_out: set[str] = set()

    @property
    def interrupted(self) -> bool:
        return self.loop.interrupted or bool(self.roots and self.roots.interrupted)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.loop.interrupted = True

    def search(self, executor: Executor | None) -> None:
        if self.problem.only != "fixed-points":
            self._fate(self.end if self.problem.only else self._after(FATE_SHARE))
        if self.problem.only != "fate" and not self.interrupted:
            self._fixed_points(executor)

    def _after(self, share: float) -> float:
        return min(self.end, monotonic() + share * self.problem.budget)

    def _fate(self, deadline: float) -> None:
        start, tolerance = self.problem.setting.start, self.examiner.tolerance
        self.proof["fate"], self.fate = prove_fate(self.loop, start, tolerance, deadline)
        if not self.fate.limit and monotonic() >= deadline:
            self.timed_out.add("fate")

    def _fixed_points(self, executor: Executor | None) -> None:
        setting = self.problem.setting
        if setting.window:
            reach = max(LEAST_REACH, 4 * np.abs(setting.start).max())
            proved = prove_window_points(self.loop, self.end, reach)
            self.proof["fixed_points"], self.window_points = proved
        else:
            self.roots = FixedPointSearch(setting.closed, self.problem.seed, setting.start)
            self.roots.find(self._after(NEWTON_SHARE))
            self.roots.complete(self.end, executor)
            if self.roots.outgrown and not self.interrupted:
                notice("The proof that no fixed point is missing has reached its limit of size.")
                self.roots.find(self.end)
        if monotonic() >= self.end:
            self.timed_out.add("fixed-points")

    def census(self) -> Census | None:
        if self.roots:
            self.proof["fixed_points"] = self.roots.evidence()
            return self.examiner.census(self.roots.findings())
        return self.examiner.census(self.window_points) if self.window_points else None
