"""The `classify` command."""

from typing import Annotated

import typer

import rnnproofs
from rnnproofs.cli.output import Json, Report, finish


def classify(
    theta: Annotated[str, typer.Option(metavar="T", help="The gain, w1 w2 + w3. It is exact.")],
    b: Annotated[
        str,
        typer.Option(
            "--b", metavar="B", help="The bias: a number, or b_l, b_r, b_flip or -b_flip."
        ),
    ],
    z0: Annotated[
        str | None, typer.Option(metavar="Z", help="A start to follow: a number, or fixed-point.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, all certified.")] = 50,
    json: Json = False,
    report: Report = None,
) -> None:
    """Show the fixed points, cycle and limit of z -> tanh(theta z + b).

    Example: rnnproofs classify --theta 1.3 --b 0.101 --z0 0.2
    """
    finish(lambda: rnnproofs.classify(theta, b, z0, digits=digits, report=report), json)
