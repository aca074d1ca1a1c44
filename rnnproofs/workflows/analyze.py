"""Proving a network's fixed points, and where its forecast ends up."""

from pathlib import Path
from typing import Any

from rnnproofs.files.reading import Names
from rnnproofs.reports.saving import check_report
from rnnproofs.results.analyze import Analysis
from rnnproofs.support import check_writable
from rnnproofs.workflows.problem import BUDGET, Numbers, pose
from rnnproofs.workflows.solving import solve
from rnnproofs.workflows.workers import workers


def analyze(
    model: Any,
    *,
    loop: str | None = None,
    window: int | None = None,
    input: Numbers = None,
    series: Any = None,
    column: Any = None,
    decimal: str | None = None,
    scale: str | None = None,
    activation: str | None = None,
    head_activation: Names = None,
    layers: Names = None,
    only: str | None = None,
    budget: float = BUDGET,
    tolerance: Numbers = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    certificate: str | Path | None = None,
    report: str | Path | None = None,
) -> Analysis:
    """Prove the fixed points of a model in its loop, and the fate of its forecast.

    `model` is a file, a state dict, a PyTorch module, a Network or a result of `fit`. `loop` is
    "carry", "window" (of `window` steps) or "hold" (at `input`). The forecast starts from `series`,
    scaled as `scale` says. The keywords are the command's options, and what neither they nor the
    model determine raises InputError. After `budget` seconds, or Ctrl-C, the result has what is
    proved so far.
    """
    check_report(report, model, series, certificate)
    if certificate is not None:
        check_writable(certificate, model, series)
    problem = pose(
        model,
        loop=loop,
        window=window,
        input=input,
        series=series,
        column=column,
        decimal=decimal,
        scale=scale,
        activation=activation,
        head_activation=head_activation,
        layers=layers,
        only=only,
        budget=budget,
        tolerance=tolerance,
        seed=seed,
    )
    with workers(jobs, scheduler) as executor:
        analysis = solve(problem, executor)
    if certificate is not None:
        analysis.certificate.save(certificate)
    return analysis.save_report(report)
