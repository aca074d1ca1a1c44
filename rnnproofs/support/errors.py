"""Mistakes that the user can put right."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the remedy."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the package {module.partition('.')[0]}. "
            f'In your clone of rnnproofs, run: pip install ".[{extra}]"'
        ) from error
