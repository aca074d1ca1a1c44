"""What every room needs: the error for bad input, progress, and safe writing."""

from rnnproofs.support.errors import InputError, require
from rnnproofs.support.messages import notice, progress
from rnnproofs.support.writing import check_writable, write_atomically

__all__ = ["InputError", "check_writable", "notice", "progress", "require", "write_atomically"]
