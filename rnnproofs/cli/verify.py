"""rnnproofs verify"""

from typing import Annotated

import typer

import rnnproofs
from rnnproofs.cli.output import Json, Report, Seed, Verbose, finish


def verify(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID-PREFIX | FILE.py]...",
            help="Such as theorem-7, eq or my_claims.py. By default, every claim.",
            show_default=False,
        ),
    ] = None,
    seed: Seed = 0,
    examples: Annotated[int, typer.Option(help="How many should count for each property.")] = 50,
    jobs: Annotated[int | None, typer.Option(help="Processes to use. [default: the cores]")] = None,
    verbose: Verbose = False,
    json: Json = False,
    report: Report = None,
) -> None:
    """Check the claims of the paper and three other texts, or your own."""
    finish(
        lambda: rnnproofs.verify(
            targets or [], seed=seed, examples=examples, jobs=jobs, report=report
        ),
        json,
        verbose,
    )
