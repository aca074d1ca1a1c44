"""What every command does with its result, and the options that they share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from rnnproofs.results.base import Result
from rnnproofs.support import InputError, notice

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show the details too.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a report: FILE.html or FILE.md.")
]


def finish(work: Callable[[], Result], as_json: bool, verbose: bool = False) -> NoReturn:
    """Do the work, print its result or the user's mistake, and exit with the matching code."""
    from rnnproofs.reports import terminal

    try:
        result = work()
    except InputError as error:
        notice(f"Error: {terminal.printable(str(error))}")
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        notice("Interrupted.")
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps(result.to_dict(), allow_nan=False))
    else:
        terminal.show(result.document(), verbose)
    raise typer.Exit(result.exit_code)
