"""Every example in the README and the docs runs as it is printed."""

import re
import shlex
from pathlib import Path

import pytest

from tests.command import run

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text()):
        if named := re.match(r"# file: (\S+)", code):
            Path(named[1]).write_text(code)
        elif language == "python":
            run_python(compile(code, page.name, "exec"), namespace)
        else:
            for line in re.findall(r"^rnnproofs (.*)", code.replace("\\\n", " "), re.MULTILINE):
                expected = re.search(r"# exit (\d+)", line)
                finished = run(*shlex.split(line, comments=True))
                assert finished.exit_code == int(expected[1] if expected else 0), finished.output


def run_python(code, namespace):
    try:
        exec(code, namespace)
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "keras"):
            raise
        pytest.skip(f"{error.name} is not installed")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
