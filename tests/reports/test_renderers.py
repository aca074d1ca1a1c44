import pytest

from rnnproofs import InputError
from rnnproofs.reports import html, markdown, saving, terminal
from rnnproofs.reports.document import (
    Code,
    Document,
    Figure,
    Finding,
    Formula,
    Items,
    Section,
    Table,
    Text,
)

HOSTILE = '<script>alert("$x_{1}$")</script>\x1b[2J'


def draw(canvas):
    canvas.subplots().set_title(r"costs in $ and $\notacommand$")


def everywhere(text):
    blocks = [
        Text(text),
        Items([text]),
        Table([text], [[text]]),
        Figure(text, draw),
        Section(text, [Text(text)], folded=True),
        Finding(text, "proved", text, remarks=[text]),
    ]
    return Document(text, blocks)


def test_users_text_stays_text():
    document = everywhere(HOSTILE)
    assert "<script" not in html.as_page(document)
    assert "<script" not in markdown.as_markdown(document, "report")[0]
    assert "\x1b" not in terminal.as_text(document, verbose=True)


@pytest.mark.parametrize(
    "latex", [r"\text{<script>x</script>}", r"\href{javascript:x}{y}", r"\frac{", "&lt;script&gt;"]
)
def test_a_formula_carries_no_markup(latex):
    page = html.as_page(Document("", [Formula("plain", latex)]))
    assert "<script" not in page
    assert "javascript:" not in page


def test_code_cannot_leave_its_fence():
    text, _ = markdown.as_markdown(Document("", [Code("```\n<b>")]), "report")
    assert "````text\n```\n<b>\n````" in text


def test_folded_parts_open_on_request():
    document = Document(
        "", [Finding("a", "proved", "Title", [Section("Steps", [Text("one")], True)])]
    )
    assert "one" not in terminal.as_text(document)
    assert "one" in terminal.as_text(document, verbose=True)
    assert "<details><summary>Steps" in html.as_page(document)


def test_markdown_puts_its_figures_beside_it(tmp_path):
    saving.save(everywhere("text"), tmp_path / "my report.md")
    assert "(my%20report-figure-1.svg)" in (tmp_path / "my report.md").read_text()
    assert b"<svg" in (tmp_path / "my report-figure-1.svg").read_bytes()


def test_an_unknown_kind_of_report_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.html or \.md"):
        saving.check_report(tmp_path / "report.pdf")
