"""A document as one HTML page that needs no network and runs no script."""

from base64 import b64encode
from html import unescape
from xml.etree.ElementTree import tostring

from jinja2 import Environment, PackageLoader
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from rnnproofs.reports.document import Document, Figure, Formula, Section
from rnnproofs.reports.pictures import panels


def as_page(document: Document) -> str:
    """The whole file."""
    return _render(document, page=True)


def as_fragment(document: Document) -> str:
    """The same content for a notebook cell."""
    return _render(document, page=False)


def _render(document: Document, page: bool) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(mathml=_mathml, pictures=_pictures, kind=lambda x: type(x).__name__)
    parts = (block for block in document.blocks if isinstance(block, Section))
    sections = [part for part in parts if part.blocks and not part.folded]
    template = environment.get_template("page.jinja")
    return template.render(document=document, sections=sections, page=page)


def _pictures(figure: Figure) -> list[str]:
    return [f"data:image/svg+xml;base64,{b64encode(panel).decode()}" for panel in panels(figure)]


def _mathml(formula: Formula) -> str:
    try:
        math = convert_to_element(formula.latex, display="block")
    except Exception:  # A user's LaTeX may be malformed, and the converter has no base error.
        return formula.text
    # The converter's own serialiser would let markup in a formula through.
    for element in math.iter():
        element.text = unescape(element.text or "")
        element.attrib.pop("href", None)
    return Markup(tostring(math, encoding="unicode"))
