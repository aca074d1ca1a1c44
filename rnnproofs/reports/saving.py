"""Writing a document to the file that the user named."""

from pathlib import Path

from rnnproofs.reports.document import Document
from rnnproofs.support import InputError, check_writable, write_atomically


def check_report(path: str | Path | None, *inputs: object) -> None:
    """Refuse, before any long work, a report that could not be written. None is no report."""
    if path is None:
        return
    if Path(path).suffix.lower() not in (".html", ".htm", ".md"):
        raise InputError(
            f"Cannot tell what kind of report {path} is. End its name in .html or .md."
        )
    check_writable(path, *inputs)


def save(document: Document, path: Path) -> None:
    """Write one HTML file, or a Markdown file with its figures beside it."""
    from rnnproofs.reports import html, markdown

    check_report(path)
    if path.suffix.lower() != ".md":
        write_atomically(path, html.as_page(document))
        return
    text, pictures = markdown.as_markdown(document, path.stem)
    for name, picture in pictures.items():
        write_atomically(path.with_name(name), picture)
    write_atomically(path, text)
