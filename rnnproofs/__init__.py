"""Machine-checked theory of recurrent networks, and proofs of where their forecasts end."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rnnproofs.support import InputError

if TYPE_CHECKING:
    from rnnproofs.workflows.analyze import analyze
    from rnnproofs.workflows.arma import arma
    from rnnproofs.workflows.classify import classify
    from rnnproofs.workflows.fit import fit
    from rnnproofs.workflows.prove import prove
    from rnnproofs.workflows.recheck import recheck
    from rnnproofs.workflows.sweep import sweep
    from rnnproofs.workflows.verify import verify

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "analyze",
    "arma",
    "classify",
    "fit",
    "prove",
    "recheck",
    "sweep",
    "verify",
]

COMMANDS = ("verify", "classify", "prove", "arma", "fit", "analyze", "recheck", "sweep")
_ROOMS = ("automata", "claims", "files", "networks", "scalar", "symbolic", "training")


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that no command pays for another's dependencies.
    if name in COMMANDS:
        return getattr(import_module(f"rnnproofs.workflows.{name}"), name)
    if name in _ROOMS:
        return import_module(f"rnnproofs.{name}")
    raise AttributeError(f"module 'rnnproofs' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_ROOMS, "__version__"])
