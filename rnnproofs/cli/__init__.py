"""The command line: arguments in, exit code out."""

from importlib import import_module
from typing import Annotated

import typer

from rnnproofs import COMMANDS, __version__

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

for _name in COMMANDS:
    app.command()(getattr(import_module(f"{__name__}.{_name}"), _name))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rnnproofs {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Verify the theory of recurrent networks, and prove where a forecast ends up."""


def main() -> None:
    """Run the command that the arguments name."""
    app(prog_name="rnnproofs")
