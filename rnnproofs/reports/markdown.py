"""A document as Markdown, with its figures as files."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from urllib.parse import quote

from rnnproofs.reports.document import (
    Block,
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
from rnnproofs.reports.pictures import panels


def as_markdown(document: Document, stem: str) -> tuple[str, dict[str, bytes]]:
    """The text, and the pictures that it links to by file names that start with the stem."""
    pictures: dict[str, bytes] = {}

    def paragraphs(blocks: Sequence[Block], depth: int) -> Iterator[str]:
        for block in blocks:
            match block:
                case Text():
                    yield f"**{_plain(block.text)}**" if block.strong else _plain(block.text)
                case Items():
                    yield "\n".join(f"- {_plain(item)}" for item in block.items)
                case Code():
                    yield _fenced(block.text)
                case Formula():
                    yield _fenced(block.latex, "math")
                case Table():
                    rows = [block.header, ["---"] * len(block.header), *block.rows]
                    yield "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in rows)
                case Figure():
                    for panel in panels(block):
                        name = f"{stem}-figure-{len(pictures) + 1}.svg"
                        pictures[name] = panel
                        yield f"![{_plain(block.caption)}]({quote(name)})"
                    yield f"*{_plain(block.caption)}*"
                case Section(folded=True):
                    yield f"<details><summary>{escape(' '.join(block.title.split()))}</summary>"
                    yield from paragraphs(block.blocks, depth + 1)
                    yield "</details>"
                case Section() if block.blocks:
                    yield f"{'#' * depth} {_plain(block.title)}"
                    yield from paragraphs(block.blocks, depth + 1)
                case Finding():
                    yield f"{'#' * depth} {_plain(block.id)}"
                    yield f"**{block.verdict}**: {_plain(block.title)}"
                    remarks = map(Text, block.remarks)
                    yield from paragraphs([*block.blocks, *remarks, *block.corrections], depth + 1)

    parts = [f"# {_plain(document.title)}", *paragraphs(document.blocks, 2)]
    return "\n\n".join(parts) + "\n", pictures


def _plain(text: str) -> str:
    """One line that Markdown shows as it is."""
    marked = re.sub(r"([\\`*\[\]|$#~]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
    return escape(marked, quote=False)


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
