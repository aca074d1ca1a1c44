"""`verify`: run the ledger's claims, or a user's."""

import os
import platform
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import as_completed
from difflib import get_close_matches
from functools import cache
from importlib.metadata import version
from pathlib import Path

from rnnproofs.checks.ledger import NOT_CHECKED, ledger
from rnnproofs.checks.paper.experiments import recomputed_cases
from rnnproofs.claims import Claim, Outcome, collect, run
from rnnproofs.reports.saving import check_report
from rnnproofs.results.verify import Verification
from rnnproofs.support import InputError, progress
from rnnproofs.workflows.workers import cores, workers

MAX_EXAMPLES = 100_000
PACKAGES = ("rnnproofs", "sympy", "mpmath", "python-flint", "z3-solver", "hypothesis", "numpy")
# Starting a worker costs about as much as running this many claims.
CLAIMS_PER_WORKER = 15

Target = str | os.PathLike[str] | Claim


def verify(
    *targets: Target | Sequence[Target],
    seed: int = 0,
    examples: int = 50,
    jobs: int | None = None,
    report: str | Path | None = None,
) -> Verification:
    """Compute the verdict of each claim. With no target, that is every claim of the four sources.

    A target is an id or its prefix, such as "theorem-7" or "eq"; a Python file of claims, which is
    run; or a Claim. Each property aims at `examples` examples that meet its hypotheses.
    """
    flat = [each for item in targets for each in _listed(item)]
    check_report(report, *flat)
    if not 1 <= examples <= MAX_EXAMPLES:
        raise InputError(f"--examples must be between 1 and {MAX_EXAMPLES:,}, not {examples}.")
    chosen = [claim for target in flat for claim in _select(target)] if flat else _shipped()
    claims = list(dict.fromkeys(chosen))
    outcomes: dict[Claim, Outcome] = {}
    cases, interrupted = (), False
    try:
        with progress("Checking claims", len(claims)) as show:
            for claim, outcome in _run_all(claims, seed, examples, jobs):
                outcomes[claim] = outcome
                show(len(outcomes))
        ids = {claim.id for claim in claims if claim in _shipped() and outcomes[claim].as_expected}
        if any(name.startswith("case-4") for name in ids):
            cases = tuple(case for case in recomputed_cases(seed) if f"case-{case.id}" in ids)
    except KeyboardInterrupt:
        interrupted = True
    named = [os.fspath(target) for target in flat if not isinstance(target, Claim)]
    return Verification(
        tuple(outcomes[claim] for claim in claims if claim in outcomes),
        cases,
        () if flat else NOT_CHECKED,
        seed,
        examples,
        {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}},
        shlex.join(["rnnproofs", "verify", *named, f"--seed={seed}", f"--examples={examples}"]),
        interrupted,
    ).save_report(report)


def _listed(item: Target | Sequence[Target]) -> Sequence[Target]:
    return [item] if isinstance(item, str | os.PathLike | Claim) else item


@cache
def _shipped() -> list[Claim]:
    return [claim for claims in ledger().values() for claim in claims]


def _select(target: Target) -> list[Claim]:
    if isinstance(target, Claim):
        return [target]
    name = os.fspath(target)
    if name.lower().endswith(".py"):
        return collect(name)
    prefix = re.compile(rf"{re.escape(name.rstrip('/-.'))}($|[/.-])", re.IGNORECASE)
    if found := [claim for claim in _shipped() if prefix.match(claim.id)]:
        return found
    nearest = get_close_matches(name.lower()[:100], [claim.id for claim in _shipped()], 5, cutoff=0)
    raise InputError(
        f"No claim has the id {name!r}. The nearest are: {', '.join(nearest)}. "
        "A file of your own claims must end in .py, and is run whole."
    )


def _run_all(
    claims: list[Claim], seed: int, examples: int, jobs: int | None
) -> Iterator[tuple[Claim, Outcome]]:
    """Yield each claim with its outcome, in any order."""
    shipped = {claim.id: claim for claim in claims if claim in _shipped()}
    if jobs is None:
        jobs = max(1, min(cores(), len(shipped) // CLAIMS_PER_WORKER))
    with workers(jobs) as pool:
        # Claims hold closures, so a worker finds them again by id, and users' claims stay here.
        batches = _batches(shipped.values())
        sent = [pool.submit(_run_shipped, ids, seed, examples) for ids in batches] if pool else []
        here = [claim for claim in claims if not (pool and claim in _shipped())]
        yield from zip(here, run(here, seed=seed, examples=examples))
        for future in as_completed(sent):
            yield from ((shipped[outcome.id], outcome) for outcome in future.result())


def _batches(claims: Collection[Claim]) -> list[list[str]]:
    """The ids to send together: a lemma goes with those that use it, so that it is run once."""
    linked = {each for claim in claims if claim.uses for each in (claim, *claim.uses)}
    alone = ([claim.id] for claim in claims if claim not in linked)
    return [[claim.id for claim in claims if claim in linked], *alone]


def _run_shipped(ids: list[str], seed: int, examples: int) -> list[Outcome]:
    claims = [claim for claim in _shipped() if claim.id in ids]
    return list(run(claims, seed=seed, examples=examples))
