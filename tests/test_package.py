"""What an installation offers: its public names, its files and its command."""

import inspect
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import rnnproofs
from tests.command import run

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["rnnproofs", *(f"rnnproofs.{room}" for room in rnnproofs._ROOMS)])
def test_every_public_function_is_documented(name):
    module = import_module(name)
    section = (ROOT / "docs/api.md").read_text().split(f"## `{name}`")[1].split("\n## ")[0]
    public = {each: getattr(module, each) for each in module.__all__}
    functions = {each: value for each, value in public.items() if inspect.isfunction(value)}
    assert functions
    assert [each for each, value in functions.items() if not value.__doc__] == []
    assert [each for each in functions if f"| `{each}` |" not in section] == []
    listed = [line.split("`")[1] for line in section.splitlines() if line.startswith("| `")]
    assert set(listed) <= set(public)


def test_the_wheel_lists_every_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([package, *path.parent.relative_to(ROOT / folder).parts])
        for package, folder in settings["package-dir"].items()
        for path in (ROOT / folder).rglob("*.py")
    }
    assert set(settings["packages"]) == found


def test_the_version_and_completion_are_offered():
    assert run("--version").stdout == f"rnnproofs {rnnproofs.__version__}\n"
    assert "--install-completion" in run("--help").stdout


def test_the_command_line_loads_nothing_heavy():
    code = "import sys, rnnproofs.cli; print(*{'numpy', 'sympy', 'numba'} & set(sys.modules))"
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert finished.stdout.strip() == b""
