"""Writing files so that a failure loses nothing."""

import os
from pathlib import Path

from rnnproofs.support.errors import InputError


def check_writable(path: str | Path, *inputs: object) -> None:
    """Refuse, before any long work, an output that cannot be written or is one of the inputs."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: the folder is read-only. Choose another.")
    for other in inputs:
        if isinstance(other, str | Path) and _is_same(other, target):
            raise InputError(f"Writing {path} would overwrite another file of this run. Rename it.")


def _is_same(other: str | Path, target: Path) -> bool:
    if other == "-" and target.exists():
        return os.path.samestat(os.fstat(0), target.stat())
    return Path(other).resolve() == target.resolve()


def write_atomically(path: str | Path, content: str | bytes) -> None:
    """Replace the file with the whole content, or leave it as it was."""
    check_writable(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)
