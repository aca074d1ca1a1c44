"""Finding the claims of a module or of a user's file."""

import runpy
import sys
import traceback
from collections import Counter
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from rnnproofs.claims.claim import Claim
from rnnproofs.support import InputError

USER_MODULE = "user_claims"


def collect(source: ModuleType | str | PathLike[str]) -> list[Claim]:
    """The claims of a module or a .py file, in the order in which it names them.

    A claim counts if a top-level name holds it, alone or in a list or tuple. A file is run as
    Python, so it must be one that you trust.
    """
    names = vars(source) if isinstance(source, ModuleType) else _run_file(Path(source))
    groups = (value if isinstance(value, list | tuple) else [value] for value in names.values())
    found = (item for group in groups for item in group if isinstance(item, Claim))
    claims = list(dict.fromkeys(found))
    for name, count in Counter(claim.id for claim in claims).items():
        if count > 1:
            raise InputError(f"{count} claims in {source} have the id {name!r}. Rename one.")
    if not claims and not isinstance(source, ModuleType):
        raise InputError(
            f"{source} holds no claims. Give each a name at the top level: first = Claim(...)"
        )
    return claims


def _run_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    # As for a script, so that the file can import its neighbours.
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        return runpy.run_path(str(path), run_name=USER_MODULE)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(
            f"Cannot load {place}: {type(error).__name__}: {error}\nCorrect the file and run again."
        ) from error
    finally:
        sys.path.remove(folder)
