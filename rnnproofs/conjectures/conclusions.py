"""Where each conclusion fails, according to the proved classification."""

import re

from rnnproofs.conjectures.parser import parse
from rnnproofs.conjectures.terms import ON_ROOT, Term, both, guarded, negation
from rnnproofs.support import InputError

_SOLUTIONS = {
    1: "theta <= 1 or abs(b) > b_l",
    2: "theta > 1 and abs(b) == b_l",
    3: "theta > 1 and abs(b) < b_l",
}
_CYCLE = "theta < -1 and abs(b) < b_flip"
_COUNTING = ("theorem-3", "theorem-4")
_FATES = (*(f"theorem-{n}" for n in range(5, 12)), "theorem-12/sharp")


def failures(then: str) -> tuple[list[Term], tuple[str, ...]]:
    """Give the guarded conditions under which a conclusion fails, and the theorems that say so."""
    cycle = parse(_CYCLE)
    if then.strip() == "converges":
        off_root = Term("or", (parse("abs(z0) >= 1"), guarded(negation(ON_ROOT))))
        return [both(guarded(cycle), off_root)], _FATES
    if then.strip() == "oscillates":
        return [guarded(negation(cycle)), guarded(both(cycle, ON_ROOT))], _FATES
    if count := re.fullmatch(r"\s*solutions\s*==\s*([0-9]{1,9})\s*", then):
        return [guarded(negation(parse(_SOLUTIONS.get(int(count[1]), "0 > 1"))))], _COUNTING
    raise InputError(
        f"The conclusion {then[:60]!r} is not understood. "
        "Write converges, oscillates, or solutions == K with a whole number K."
    )
