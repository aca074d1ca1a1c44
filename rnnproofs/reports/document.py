"""A report as data, before it is terminal text, HTML or Markdown. All strings are plain text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

Draw = Callable[["Canvas"], None]
REAL_ARITHMETIC = "Proofs are about real arithmetic on the exact weights, not about rounded runs."


@dataclass(frozen=True)
class Text:
    """A paragraph. A `strong` one carries the answer."""

    text: str
    strong: bool = False


@dataclass(frozen=True)
class Items:
    """A list of short points."""

    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    """Text whose lines and spacing matter, such as a command."""

    text: str


@dataclass(frozen=True)
class Formula:
    """Mathematics: `text` for a terminal, `latex` for a page."""

    text: str
    latex: str


@dataclass(frozen=True)
class Table:
    """Rows under a header."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Figure:
    """A picture that `draw` puts on an empty Matplotlib figure. A terminal leaves it out.

    Several functions make several panels, which a narrow page stacks. `size` is in inches.
    """

    caption: str
    draw: Draw | Sequence[Draw]
    size: tuple[float, float] = (5.6, 3.6)


@dataclass(frozen=True)
class Section:
    """A titled part. A `folded` one opens on request: by a click, or by --verbose."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False


@dataclass(frozen=True)
class Finding:
    """A verdict on one claim, with the findings that correct it set beside it.

    A terminal gives it one line and its `remarks`, and its blocks with --verbose or if `urgent`.
    """

    id: str
    verdict: str
    title: str
    blocks: Sequence["Block"] = ()
    corrections: Sequence["Finding"] = ()
    urgent: bool = False
    remarks: Sequence[str] = ()


Block = Text | Items | Code | Formula | Table | Figure | Section | Finding


@dataclass(frozen=True)
class Document:
    """A whole report. A terminal omits the title, so the first block should be the answer."""

    title: str
    blocks: Sequence[Block]
