"""Running the command line in this process."""

import json

from typer.testing import CliRunner

from rnnproofs.cli import app


def run(*arguments, input=None):
    """The finished command, with `exit_code`, `stdout` and `stderr`. A traceback fails the test."""
    return CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)


def run_json(*arguments):
    """What the command prints with --json."""
    return json.loads(run(*arguments, "--json").stdout)
