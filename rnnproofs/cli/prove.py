"""The `prove` command."""

from typing import Annotated

import typer

import rnnproofs
from rnnproofs.cli.output import Json, Report, finish


def prove(
    given: Annotated[
        str,
        typer.Option(
            metavar="CONDITION",
            help="Uses theta, b, z0, b_l, b_r, b_flip, numbers, + - * / **, abs, comparisons, "
            "and, or, not.",
        ),
    ],
    then: Annotated[
        str, typer.Option(metavar="CONCLUSION", help="solutions == K, converges or oscillates.")
    ],
    budget: Annotated[
        float, typer.Option(metavar="SECONDS", help="When to stop and say undecided.")
    ] = 20.0,
    json: Json = False,
    report: Report = None,
) -> None:
    """Prove or refute your own conjecture about z -> tanh(theta z + b).

    Example: rnnproofs prove --given "theta > 1 and b > b_l" --then "solutions == 1"

    The exit code is 0 if it is proved, 1 if refuted and 3 if undecided.
    """
    finish(lambda: rnnproofs.prove(given, then, budget=budget, report=report), json)
