"""What all results share: JSON, text, reports and notebook display."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from rnnproofs.reports.document import Document


class Result:
    """The answer of one public function. `rnnproofs.reports.<command>` describes it."""

    command: ClassVar[str]

    @property
    def exit_code(self) -> int:
        """The command's exit code."""
        return 0

    def fields(self) -> dict[str, Any]:
        """The result as JSON data, without the format number."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"format": 1, **self.fields()}

    def save_report(self, path: str | Path | None) -> Self:
        """Write an HTML or Markdown report, by the path's extension. None writes nothing."""
        if path is not None:
            _reports("saving").save(self.document(), Path(path))
        return self

    def document(self) -> "Document":
        """The result in words, tables and figures, ready for any renderer."""
        return _reports(self.command).describe(self)

    def __str__(self) -> str:
        return _reports("terminal").as_text(self.document())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return _reports("html").as_fragment(self.document())


def _reports(module: str) -> Any:
    # Found by name when a view is asked for: results do not depend on their views.
    return import_module(f"rnnproofs.reports.{module}")
