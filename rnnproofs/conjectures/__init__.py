"""A user's own conjecture about the one-unit map: read it, then prove it or find a witness."""

from rnnproofs.conjectures import facts
from rnnproofs.conjectures.deciding import Decision, Region, decide

__all__ = ["Decision", "Region", "decide", "facts"]
