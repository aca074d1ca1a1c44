import json
import os
import shutil

import pytest

import rnnproofs
from rnnproofs.claims import Certificate, Claim, Finding
from tests.command import run, run_json

CLAIMS = """
from rnnproofs.claims import Certificate, Claim, Finding

broken = Claim("broken", "Divides by zero.", [Certificate("1 / 0", lambda: 1 / 0)])
wrong = Claim("wrong", "Is false.", [Certificate("No.", lambda: Finding(False))])
sound = Claim("sound", "Holds.", [Certificate("Yes.", lambda: Finding(True, ["the one step"]))])
"""


@pytest.fixture
def my_claims(tmp_path):
    (tmp_path / "mine.py").write_text(CLAIMS)
    return tmp_path / "mine.py"


def test_a_prefix_ends_at_a_separator():
    assert [claim["id"] for claim in run_json("verify", "eq-4", "EQ-4")["claims"]] == ["eq-4"]
    assert [claim.id for claim in rnnproofs.verify("theorem-1", examples=1).claims] == ["theorem-1"]
    assert len(rnnproofs.verify("observability/printed").claims) == 2


def test_an_unknown_id_gets_the_nearest():
    finished = run("verify", "theorem7")
    assert (finished.exit_code, finished.stdout) == (2, "")
    assert "theorem-7" in finished.stderr


def test_an_error_is_reported_and_the_rest_still_run(my_claims):
    finished = run("verify", my_claims, "--json")
    verdicts = [claim["verdict"] for claim in json.loads(finished.stdout)["claims"]]
    assert (finished.exit_code, verdicts) == (1, ["error", "refuted", "proved"])


def test_problems_come_first_and_steps_on_request(my_claims):
    text = run("verify", my_claims).stdout
    assert text.index("ZeroDivisionError") < text.index("sound")
    assert "(mine.py, line 4)" in text
    assert "the one step" not in text
    assert "the one step" in run("verify", my_claims, "--verbose").stdout


def test_ctrl_c_keeps_the_verdicts_so_far():
    def interrupt():
        raise KeyboardInterrupt

    first = Claim("first", "Holds.", [Certificate("Yes.", lambda: Finding(True))])
    result = rnnproofs.verify(first, Claim("second", "Is cut short.", interrupt))
    assert (result.exit_code, [claim.id for claim in result.claims]) == (130, ["first"])


def test_a_case_comes_with_its_recomputed_row():
    (case,) = run_json("verify", "case-4.1.1")["cases"]
    assert (case["id"], case["solutions"], round(case["z0"], 4)) == ("4.1.1", 1, 0.3748)


@pytest.mark.slow
def test_the_whole_report_loads_offline_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    browser_path = shutil.which("chromium") or pytest.skip("no browser")
    title = "<script>document.title = 'taken'</script>"
    hostile = Claim("hostile", title, [Certificate(title, lambda: Finding(True))], title=title)
    prefixes = ["theorem", "eq", "case", "arma", "observability"]
    report = tmp_path / "report.html"
    assert rnnproofs.verify(prefixes, hostile, report=report).exit_code == 0
    assert os.path.getsize(report) < 5_000_000

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=browser_path).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(report.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
        assert errors == []
        assert title in page.locator("#hostile").inner_text()
        assert page.locator("figure figcaption").count() == 14
        assert page.locator("math").count() > 10
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
