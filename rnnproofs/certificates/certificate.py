"""The certificate file, and the check that each finding in it follows from its proof."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from rnnproofs.certificates.balls import Balls
from rnnproofs.certificates.boxes import is_inside
from rnnproofs.certificates.evidence import Rejected, insist
from rnnproofs.certificates.fate import check_fate
from rnnproofs.certificates.findings import Census, Destiny, Examiner, findings_as_json
from rnnproofs.certificates.fixed_points import FixedPoints, check_fixed_points
from rnnproofs.certificates.setting import Setting
from rnnproofs.certificates.window import WindowPoints, check_window_points
from rnnproofs.networks import Floats
from rnnproofs.support import InputError, write_atomically

FORMAT = 1
KIND = "rnnproofs-certificate"
MAX_BYTES = 500_000_000
FINDINGS = tuple(findings_as_json(None, None))
_PROOF = ("fixed_points", "no_stability", "fate", "settles_after")
_ENCLOSURES = ("state", "output", "limit", "undecided_regions")


@dataclass(frozen=True, eq=False)
class Certificate:
    """A setting, the findings reported about it as JSON data, and their proof.

    `proof` has the evidence for `fixed_points` and for `fate`, each null if there is none. One
    arithmetic may prove more than another, so it also says how much it claims: `settles_after`, and
    in `no_stability` the numbers of the points whose stability it leaves undecided.
    """

    setting: Setting
    findings: dict[str, Any]
    proof: dict[str, Any]

    def save(self, path: str | Path) -> None:
        """Write the whole certificate as one JSON file."""
        data = {"format": FORMAT, "kind": KIND, **self.findings, **self.setting.encode()}
        text = json.dumps(data | {"proof": self.proof}, allow_nan=False, separators=(",", ":"))
        write_atomically(path, text + "\n")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a certificate without checking it. A malformed file raises InputError."""
        try:
            if Path(path).stat().st_size > MAX_BYTES:
                raise InputError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
            return cls._decode(json.loads(Path(path).read_bytes()))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except (KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
            cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
            cause = "it is not JSON" if isinstance(error, UnicodeError) else cause
            raise InputError(
                f"{path} is not a usable certificate: {cause[:300].rstrip('.')}. "
                "Write one with: rnnproofs analyze MODEL --certificate FILE"
            ) from error

    @classmethod
    def _decode(cls, data: Any) -> Self:
        if not isinstance(data, dict) or data.get("kind") != KIND:
            raise InputError(f'its "kind" is not "{KIND}"')
        if data["format"] != FORMAT:
            raise InputError(f"it has format {data['format']!r}, and this version reads {FORMAT}")
        proof = {part: data["proof"][part] for part in _PROOF}
        proof["no_stability"] = sorted(map(int, proof["no_stability"]))
        return cls(Setting.decode(data), {name: data[name] for name in FINDINGS}, proof)

    def check(self, balls: type[Balls]) -> tuple[Census | None, Destiny | None]:
        """Derive the findings from the proof. Raise Rejected unless the reported ones follow."""
        examiner = Examiner(self.setting, balls)
        try:
            fate, found = self._fate(examiner), self._points(examiner)
            census = examiner.census(found, set(self.proof["no_stability"])) if found else None
            for name, proved in findings_as_json(census, fate).items():
                _compare(self.findings[name], proved, name)
            if found:
                _check_alone(self.findings["fixed_points"], found.exclusive)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise Rejected(f"the proof is damaged ({error!r:.200})") from error
        return census, fate

    def _fate(self, examiner: Examiner) -> Destiny | None:
        if self.proof["fate"] is None and self.findings["fate"] is None:
            return None
        start, evidence = self.setting.start, self.proof["fate"]
        fate = examiner.destiny(check_fate(examiner.loop, start, examiner.tolerance, evidence))
        claimed, proved = self.proof["settles_after"], fate.settles_after
        insist(
            claimed is None or type(claimed) is int and proved is not None and proved <= claimed,
            f"the forecast is not shown to be settled from step {claimed!r:.40} on",
        )
        return replace(fate, settles_after=claimed)

    def _points(self, examiner: Examiner) -> FixedPoints | WindowPoints | None:
        evidence = self.proof["fixed_points"]
        if evidence is None:
            return None
        if self.setting.window:
            return check_window_points(examiner.loop, evidence)
        return check_fixed_points(self.setting.closed, evidence, examiner.balls)


def _check_alone(points: list[Any], exclusive: Floats) -> None:
    """A reported box may be wider than the proved one, but must not reach a second point."""
    for point, outer in zip(points, exclusive.swapaxes(0, 1)):
        box = np.transpose([_ends(pair) for pair in point["state"]])
        insist(is_inside(box, outer), "a fixed point is not shown alone in its box")


def _compare(reported: Any, proved: Any, where: str) -> None:
    """A reported enclosure must hold the proved one. Everything else must be equal."""
    if isinstance(proved, dict):
        same_fields = isinstance(reported, dict) and reported.keys() == proved.keys()
        insist(same_fields, f"{where} must have the fields {', '.join(proved)}")
        for name, item in proved.items():
            _compare(reported[name], item, f"{where}.{name}")
    elif isinstance(proved, list):
        count = len(reported) if isinstance(reported, list) else "no"
        insist(
            count == len(proved), f"{where} has {count} entries, but the proof gives {len(proved)}"
        )
        if _is_enclosure(proved, where):
            (low, high), (lower, upper) = _ends(reported), _ends(proved)
            insist(low <= lower and upper <= high, _differs(reported, proved, where))
            return
        for k, pair in enumerate(zip(reported, proved)):
            _compare(*pair, f"{where}[{k}]")
    else:
        same = reported == proved and isinstance(reported, bool) == isinstance(proved, bool)
        insist(same, _differs(reported, proved, where))


def _is_enclosure(proved: list[Any], where: str) -> bool:
    is_pair = len(proved) == 2 and not isinstance(proved[0], list | dict)
    return is_pair and any(name in where for name in _ENCLOSURES)


def _ends(pair: list[Any]) -> list[float]:
    """Null is an infinite end. What is no number becomes NaN, which fails every comparison."""
    return [
        infinite if end is None else end if type(end) in (int, float) else math.nan
        for end, infinite in zip(pair, (-math.inf, math.inf))
    ]


def _differs(reported: Any, proved: Any, where: str) -> str:
    return f"{where} is reported as {reported!r:.100}, but the proof gives {proved!r}"
