"""A document as terminal text."""

import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from textwrap import fill, indent

from rnnproofs.reports.document import (
    Block,
    Code,
    Document,
    Finding,
    Formula,
    Items,
    Section,
    Table,
    Text,
)

WIDTH = 100
ID_WIDTH = 28
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text with control characters replaced, so that a user's text cannot drive a terminal."""
    return _CONTROL.sub(" ", text)


def as_text(document: Document, verbose: bool = False, width: int = WIDTH) -> str:
    """The document as plain text. `verbose` opens what is folded."""
    return printable(_blocks(document.blocks, verbose, width))


def show(document: Document, verbose: bool = False) -> None:
    """Print the document: wrapped and with coloured verdicts on a terminal, else a line a point."""
    if not sys.stdout.isatty():
        print(as_text(document, verbose, sys.maxsize))
        return
    from rich.console import Console
    from rich.text import Text as Styled

    width = min(shutil.get_terminal_size().columns, 120)
    text = Styled(as_text(document, verbose, max(width, 60)))
    colours = {"proved": "green", "refuted": "red", "tested": "cyan", "undecided|error": "yellow"}
    for verdict, colour in colours.items():
        text.highlight_regex(rf"(?m)^ *({verdict})(?=  )", colour)
    Console().print(text, soft_wrap=True)


def _blocks(blocks: Sequence[Block], verbose: bool, width: int, gap: str = "\n\n") -> str:
    text, previous = "", None
    for block in blocks:
        if part := "\n".join(_lines(block, verbose, width)):
            listed = isinstance(block, Finding) and isinstance(previous, Finding) and not verbose
            text += ("" if not text else "\n" if listed else gap) + part
            previous = block
    return text


def _lines(block: Block, verbose: bool, width: int) -> Iterator[str]:
    match block:
        case Text():
            yield _wrapped("", block.text, width)
        case Items():
            yield from (_wrapped("- ", item, width) for item in block.items)
        case Code() | Formula():
            yield indent(block.text, "  ")
        case Table():
            rows = [block.header, *block.rows]
            widths = [max(map(len, column)) for column in zip(*rows)]
            yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        case Section() if verbose or not block.folded:
            if body := _blocks(block.blocks, verbose, width - 2):
                yield from (block.title, indent(body, "  "))
        case Finding():
            yield _wrapped(f"{block.verdict:<9}  {block.id:<{ID_WIDTH}}  ", block.title, width)
            yield from (_wrapped(" " * 11, remark, width) for remark in block.remarks)
            if block.blocks and (verbose or block.urgent):
                yield indent(_blocks(block.blocks, verbose, width - 4, gap="\n"), "    ")
            for correction in block.corrections:
                yield from _lines(correction, verbose, width)


def _wrapped(prefix: str, text: str, width: int) -> str:
    return fill(
        text,
        width,
        initial_indent=prefix,
        subsequent_indent=" " * len(prefix),
        break_long_words=False,
        break_on_hyphens=False,
    )
