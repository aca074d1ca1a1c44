"""rnnproofs fit"""

from pathlib import Path
from typing import Annotated

import typer

import rnnproofs
from rnnproofs.cli.analyze import Budget, Column, Decimal
from rnnproofs.cli.output import Json, Report, Seed, Verbose, finish

Series = Annotated[
    str, typer.Argument(help='A CSV or other text table, - for standard input, or "example".')
]
Network = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="scalar (the paper's one unit), elman, jordan, narx, rmlp, second-order, rtrn, gru or "
        "lstm.",
    ),
]
Hidden = Annotated[int | None, typer.Option(metavar="N", help="Hidden units.  [default: 8]")]
Rule = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="lm, bptt, truncated, rtrl or dekf.  [default: lm, and bptt past 1,000 weights]",
    ),
]
Restarts = Annotated[
    int | None, typer.Option(metavar="N", help="Random starts.  [default: 2 to 16, by their cost]")
]
Horizon = Annotated[int, typer.Option(metavar="STEPS", help="How far to forecast.")]
Holdout = Annotated[
    float | None,
    typer.Option(
        metavar="FRACTION",
        help="The share of rows kept for testing; 0 for none.  [default: 0.2 from 20 rows on]",
    ),
]
Tolerance = Annotated[
    float | None,
    typer.Option(metavar="X", help="What counts as settled.  [default: 0.1% of the data's range]"),
]
Out = Annotated[Path | None, typer.Option(metavar="MODEL.json", help="Save the model.")]
Forecast = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Save the forecast.")]


def fit(
    series: Series,
    column: Column = None,
    decimal: Decimal = None,
    network: Network = "scalar",
    hidden: Hidden = None,
    rule: Rule = None,
    restarts: Restarts = None,
    seed: Seed = 0,
    horizon: Horizon = 40,
    holdout: Holdout = None,
    tolerance: Tolerance = None,
    budget: Budget = 5.0,
    out: Out = None,
    forecast: Forecast = None,
    report: Report = None,
    json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Fit a network to a series, forecast, and prove where the forecast ends.

    Example: rnnproofs fit example --report fit.html
    """
    options = {name: value for name, value in locals().items() if name not in ("json", "verbose")}
    finish(lambda: rnnproofs.fit(**options), json, verbose)
