"""rnnproofs sweep"""

from pathlib import Path
from typing import Annotated

import typer

import rnnproofs
from rnnproofs.cli import analyze
from rnnproofs.cli.output import Json, Report, Seed, finish


def sweep(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Files, as for analyze.")],
    out: Annotated[
        Path, typer.Option(metavar="RESULTS.jsonl", help="Written as results arrive, and resumed.")
    ],
    vary: Annotated[
        str | None,
        typer.Option(
            metavar="NAME=START:STOP:COUNT",
            help="A held input such as input[0], or a weight such as rnn.bias_hh_l0[3].",
        ),
    ] = None,
    loop: analyze.Loop = None,
    window: analyze.Window = None,
    input: analyze.Input = None,
    series: analyze.Series = None,
    column: analyze.Column = None,
    decimal: analyze.Decimal = None,
    scale: analyze.Scale = None,
    activation: analyze.Activation = None,
    head_activation: analyze.HeadActivation = None,
    layers: analyze.Layers = None,
    only: analyze.Only = None,
    budget: analyze.Budget = 20.0,
    tolerance: analyze.Tolerance = None,
    seed: Seed = 0,
    jobs: analyze.Jobs = None,
    scheduler: analyze.Scheduler = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Analyse many models, or one across a range of an input or a weight."""
    options = {name: value for name, value in locals().items() if name not in ("models", "json")}
    finish(lambda: rnnproofs.sweep(models, **options), json)
