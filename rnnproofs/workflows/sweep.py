"""`sweep`: many analyses, in parallel, that resume after a kill."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, as_completed, wait
from inspect import signature
from pathlib import Path
from typing import Any

from rnnproofs import __version__
from rnnproofs.files import read_model
from rnnproofs.files.journal import Journal, Line
from rnnproofs.reports.saving import check_report
from rnnproofs.results.sweep import Sweep
from rnnproofs.support import InputError, check_writable, progress
from rnnproofs.workflows.problem import Problem, pose
from rnnproofs.workflows.solving import solve
from rnnproofs.workflows.varying import Variation
from rnnproofs.workflows.workers import cores, workers

# Enough to keep a cluster busy, without holding every model in memory.
MAX_WAITING = 256
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
READING_OPTIONS = ("activation", "head_activation", "layers")


def sweep(
    *models: Any,
    out: str | Path | None = None,
    vary: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: str | Path | None = None,
    **options: Any,
) -> Sweep:
    """Analyse each model, at each value of `vary`, with the `options` of `analyze`.

    `vary` is NAME=START:STOP:COUNT, for a held input or one weight. Each result is appended to
    `out` as it arrives, and a later run reuses those whose model and options are unchanged. The
    work goes to `jobs` processes, by default one per core, or to a Dask `scheduler`.
    """
    many = list | tuple | Iterator
    sources = _in_order(
        [m for item in models for m in (item if isinstance(item, many) else [item])]
    )
    if unknown := options.keys() - signature(pose).parameters.keys():
        raise InputError(f"sweep has no option {min(unknown)}.")
    if not sources:
        raise InputError("Give at least one model to sweep.")
    check_report(report, out, options.get("series"), *sources)
    if out is not None:
        check_writable(out, options.get("series"), *sources)
    variation = None if vary is None else Variation.parse(vary)
    total = len(sources) * (len(variation.values) if variation else 1)
    journal = None if out is None else Journal(out)
    known = journal.results if journal else {}
    lines: list[Line] = []
    reused = 0

    def missing() -> Iterator[tuple[Line, Problem]]:
        nonlocal reused
        for line, problem in _plan(sources, variation, options):
            reused += line.get("key") in known
            lines.append(known.get(line.get("key", ""), line))
            if problem and line["key"] not in known:
                yield line, problem

    interrupted = False
    try:
        with (
            workers(min(cores(), total) if jobs is None else jobs, scheduler) as executor,
            progress("Analysing", total) as show,
        ):
            for solved, (line, fields) in enumerate(_solve_all(missing(), executor), start=1):
                line |= fields
                if "error" in line:
                    del line["key"]
                if journal:
                    journal.append(line)
                show(reused + solved)
    except KeyboardInterrupt:
        interrupted = True
    if journal and not interrupted:
        journal.finish(lines)
    finished = tuple(line for line in lines if "error" in line or "loop" in line)
    return Sweep(finished, total, reused, interrupted).save_report(report)


def _in_order(sources: list[Any]) -> list[Any]:
    """Files whose names differ only in their numbers go by those: a shell puts 100 before 20."""
    if not all(isinstance(source, str | os.PathLike) for source in sources):
        return sources
    if len({_NUMBER.sub("", str(source)) for source in sources}) > 1:
        return sources
    return sorted(sources, key=lambda source: list(map(float, _NUMBER.findall(str(source)))))


def _plan(
    sources: Sequence[Any], variation: Variation | None, options: dict[str, Any]
) -> Iterator[tuple[Line, Problem | None]]:
    """Each analysis' line so far, and its problem, unless the line already holds an error."""
    reading = {name: options.pop(name, None) for name in READING_OPTIONS}
    if options.get("series") is not None:
        from rnnproofs.files.series import read_series

        chosen = options.pop("column", None)
        options["series"] = read_series(options["series"], chosen, decimal=options.get("decimal"))
    refusals = []
    for number, source in enumerate(sources, start=1):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"model {number}"
        line, model = {"format": 1, "model": name}, None
        try:
            model = read_model(source, **reading)
            held: dict[str, Any] = (
                {"input": 0} if _varies_the_only_input(variation, model, options) else {}
            )
            yield from _varied(line, pose(model, **options | held), variation)
        except InputError as error:
            refusals += [error] if model else []
            if len(refusals) == len(sources):
                # Every file is sound and none suits the options, so the options are at fault.
                raise refusals[0] from None
            yield line | {"error": str(error)}, None


def _varies_the_only_input(
    variation: Variation | None, model: Any, options: dict[str, Any]
) -> bool:
    varied = variation is not None and variation.tensor == "input"
    varied = varied and options.get("loop") in (None, "hold")
    return varied and model.network.inputs == 1 and options.get("input") is None


def _varied(
    line: Line, base: Problem, variation: Variation | None
) -> Iterator[tuple[Line, Problem]]:
    if variation is None:
        yield _keyed(line, base)
        return
    for value in variation.values:
        varied = line | {"vary": {"name": variation.name, "value": value}}
        yield _keyed(varied, variation.applied(base, value))


def _keyed(line: Line, problem: Problem) -> tuple[Line, Problem]:
    """Add a digest of everything that the result depends on."""
    effort = [problem.only, float(problem.budget), problem.seed, __version__]
    everything = json.dumps([line, problem.setting.encode(), effort])
    return line | {"key": hashlib.sha256(everything.encode()).hexdigest()}, problem


def _solve_all(
    tasks: Iterable[tuple[Line, Problem]], executor: Executor | None
) -> Iterator[tuple[Line, Line]]:
    """Each line with its new fields, as they arrive."""
    waiting: dict[Future[Line], Line] = {}
    for line, problem in tasks:
        if executor is None:
            yield line, _fields(problem)
            continue
        waiting[executor.submit(_fields, problem)] = line
        patience = None if len(waiting) >= MAX_WAITING else 0
        for future in wait(waiting, patience, FIRST_COMPLETED).done:
            yield waiting.pop(future), _collected(future)
    yield from ((waiting[future], _collected(future)) for future in as_completed(waiting))


def _fields(problem: Problem) -> Line:
    try:
        analysis = solve(problem)
    except InputError as error:
        return {"error": str(error)}
    if analysis.interrupted:
        raise KeyboardInterrupt
    return analysis.fields()


def _collected(future: Future[Line]) -> Line:
    error = future.exception()
    return {"error": f"The worker failed: {error!r}"} if error else future.result()
