"""`rnnproofs arma`."""

from typing import Annotated

import typer

import rnnproofs
from rnnproofs.cli.output import Json, Report, finish


def arma(
    depth: Annotated[int, typer.Option(help="How many past inputs to unroll over.")] = 5,
    order: Annotated[int, typer.Option(help="The highest power kept of tanh's series.")] = 1,
    weights: Annotated[
        str | None,
        typer.Option(metavar="w1,w2,w3,b_y,b_h", help="Exact decimals. Without them, symbols."),
    ] = None,
    biases: Annotated[bool, typer.Option(help="Keep b_y and b_h, or set them to 0.")] = True,
    latex: Annotated[bool, typer.Option("--latex", help="Print the formulas as LaTeX.")] = False,
    json: Json = False,
    report: Report = None,
) -> None:
    """Unroll the one-unit network, and compare it with an ARMA model."""
    finish(
        lambda: rnnproofs.arma(
            depth=depth, order=order, weights=weights, biases=biases, latex=latex, report=report
        ),
        json,
    )
