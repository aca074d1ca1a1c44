"""Figures as SVG, in one style."""

from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure as Canvas
from matplotlib.rcsetup import cycler

from rnnproofs.reports.document import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7"
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=[BLUE, RED, GREEN, ORANGE, PURPLE, "#56b4e9"]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8.5,
    "svg.hashsalt": "rnnproofs",
    # Labels may hold users' column names, whose dollar signs are not mathematics.
    "text.parse_math": False,
}


def panels(figure: Figure) -> list[bytes]:
    """Each panel of the figure as an SVG file."""
    pictures = []
    for draw in [figure.draw] if callable(figure.draw) else figure.draw:
        with rc_context(STYLE):
            canvas, picture = Canvas(figure.size, layout="constrained"), BytesIO()
            draw(canvas)
            canvas.savefig(picture, format="svg", dpi=150, metadata={"Date": None})
        pictures.append(picture.getvalue())
    return pictures
