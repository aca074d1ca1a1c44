"""rnnproofs recheck"""

from pathlib import Path
from typing import Annotated

import typer

import rnnproofs
from rnnproofs.cli.output import Json, Report, finish


def recheck(
    certificate: Annotated[Path, typer.Argument(help="A file from analyze --certificate.")],
    report: Report = None,
    json: Json = False,
) -> None:
    """Verify every finding in a certificate again, in Arb, from that file alone."""
    finish(lambda: rnnproofs.recheck(certificate, report=report), json)
