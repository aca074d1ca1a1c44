"""Decide a user's conjecture about the one-unit map."""

from contextlib import suppress
from pathlib import Path

from rnnproofs.conjectures import decide
from rnnproofs.reports.saving import check_report
from rnnproofs.results.prove import Conjecture
from rnnproofs.support import InputError
from rnnproofs.workflows.classify import classify


def prove(
    given: str, then: str, *, budget: float = 20.0, report: str | Path | None = None
) -> Conjecture:
    """Prove that `then` holds at every theta, b and z0 that `given` admits, or find a witness.

    `given` is a condition such as "theta > 1 and b > b_l". `then` is "solutions == K", "converges"
    or "oscillates". After about `budget` seconds the verdict is "undecided".
    """
    check_report(report)
    decision = decide(given, then, budget)
    at_witness = None
    if witness := decision.witness:
        # A formula, such as b_l - 0.001, is no input for classify.
        with suppress(InputError):
            at_witness = classify(witness["theta"], witness["b"], witness["z0"])
    return Conjecture(
        **vars(decision),
        given=" ".join(given.split()),
        then=" ".join(then.split()),
        budget=budget,
        at_witness=at_witness,
    ).save_report(report)
