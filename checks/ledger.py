"""Where the claims are, and what no program can check."""

from importlib import import_module
from pathlib import Path

from rnnproofs.claims import Claim, collect

NOT_CHECKED = (
    "That recurrent networks, or NARX networks, can simulate every Turing machine.",
    "That real-time recurrent learning converges faster: the text does not say than what.",
    "The historical remarks.",
)


def ledger() -> dict[str, list[Claim]]:
    """The claims of each module in this package's folders, each claim listed once."""
    modules, seen = {}, set[Claim]()
    for path in sorted(Path(__file__).parent.glob("*/[!_]*.py")):
        name = f"{__package__}.{path.parent.name}.{path.stem}"
        modules[name] = [claim for claim in collect(import_module(name)) if claim not in seen]
        seen.update(modules[name])
    return modules
