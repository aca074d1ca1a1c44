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
from rnnproofs.dynamics.fate import prove_fate
from rnnproofs.dynamics.fixed_points import FixedPointSearch
from rnnproofs.dynamics.window import prove_window_points
from rnnproofs.results.analyze import Analysis, Estimates
from rnnproofs.workflows.estimating import estimate
from rnnproofs.workflows.problem import Problem

FIRST_STEPS = 10
# The shares of the budget by which each stage must end. Estimates get what is left, up to a limit.
NEWTON_ENDS, FATE_ENDS, PROOFS_END = 0.25, 0.75, 0.95
ESTIMATE_SECONDS = 0.25, 2.0


def solve(problem: Problem, executor: Executor | None = None) -> Analysis:
    """What can be proved about the problem within its budget, or until Ctrl-C."""
    run = _Run(problem)
    with run.interruptible():
        run.search(executor)
    census, examiner = run.census(), run.examiner
    points = census.fixed_points if census else ()
    open_points = [k for k, point in enumerate(points) if point.stability == "undecided"]
    analysis = Analysis(
        model=problem.model,
        setting=problem.setting,
        history=problem.history,
        notes=problem.notes,
        forecast=examiner.forecast(FIRST_STEPS),
        census=census,
        fate=run.fate and examiner.destiny(run.fate),
        course=run.fate,
        estimates=Estimates(),
        budget=problem.budget,
        seed=problem.seed,
        interrupted=False,
        proof=run.proof | {"no_stability": open_points},
    )
    if not run.interrupted:
        with run.interruptible():
            seconds = np.clip((1 - PROOFS_END) * problem.budget, *ESTIMATE_SECONDS)
            return replace(analysis, estimates=estimate(analysis, examiner, seconds))
    return replace(analysis, interrupted=True)


class _Run:
    """The searches of one analysis, and what they have found so far."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.began = problem, monotonic()
        self.examiner = Examiner(problem.setting, FloatBalls)
        self.loop = self.examiner.loop
        self.proof: dict[str, Any] = {"fixed_points": None, "fate": None}
        self.fate = None if problem.only == "fixed-points" else Fate()
        self.roots: FixedPointSearch | None = None
        if problem.only != "fate" and not problem.window:
            self.roots = FixedPointSearch(problem.setting.closed, seed=problem.seed)
        self.window_points: Any = None

    @property
    def interrupted(self) -> bool:
        return self.loop.interrupted or bool(self.roots and self.roots.interrupted)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.loop.interrupted = True

    def deadline(self, share: float) -> float:
        return self.began + share * self.problem.budget

    def search(self, executor: Executor | None) -> None:
        only, start = self.problem.only, self.problem.setting.start
        if self.roots:
            self.roots.find(self.deadline(NEWTON_ENDS))
        if self.fate and not self.interrupted:
            deadline = self.deadline(PROOFS_END if only else FATE_ENDS)
            self.proof["fate"], self.fate = prove_fate(
                self.loop, start, self.examiner.tolerance, deadline
            )
        if only == "fate" or self.interrupted:
            return
        if self.roots:
            self.roots.complete(self.deadline(PROOFS_END), executor)
        else:
            self.proof["fixed_points"], self.window_points = prove_window_points(
                self.loop, self.deadline(PROOFS_END)
            )

    def census(self) -> Census | None:
        if self.roots:
            self.proof["fixed_points"] = self.roots.evidence()
            return self.examiner.census(self.roots.findings())
        return self.window_points and self.examiner.census(self.window_points)
