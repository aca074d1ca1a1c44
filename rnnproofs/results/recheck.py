"""The result of `recheck`."""

from dataclasses import dataclass
from typing import Any

from rnnproofs.certificates.findings import Census, Destiny, findings_as_json
from rnnproofs.certificates.setting import Setting
from rnnproofs.results.base import Result


@dataclass(frozen=True, eq=False)
class Recheck(Result):
    """The findings as Arb derived them, or the `reason` why the certificate was rejected."""

    command = "recheck"

    setting: Setting
    census: Census | None = None
    fate: Destiny | None = None
    reason: str | None = None

    @property
    def accepted(self) -> bool:
        """Whether every reported finding follows from the proof."""
        return self.reason is None

    @property
    def exit_code(self) -> int:
        return 0 if self.accepted else 1

    def fields(self) -> dict[str, Any]:
        findings = findings_as_json(self.census, self.fate) if self.accepted else {}
        return {"accepted": self.accepted, "reason": self.reason, **findings}
