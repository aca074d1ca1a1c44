"""The values that training's options may take."""

from collections.abc import Callable, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np

from rnnproofs.support import InputError

_STEPS = ("rate", "optimizer", "decay")
OPTIONS = {
    "lm": ("decay", "tolerance"),
    "bptt": _STEPS,
    "truncated": (*_STEPS, "online", "ticks"),
    "rtrl": (*_STEPS, "online"),
    "dekf": ("covariance", "drift", "decoupled"),
}
Range = tuple[str, Callable[[Any], bool]]

_COUNT: Range = "a whole number, 1 or more", lambda x: isinstance(x, Integral) and int(x) >= 1
_WHOLE: Range = "a whole number, 0 or more", lambda x: isinstance(x, Integral) and int(x) >= 0
_POSITIVE: Range = "a number above 0", lambda x: isinstance(x, Real) and 0 < float(x) < inf
_SIZE: Range = "a number, 0 or more", lambda x: isinstance(x, Real) and 0 <= float(x) < inf
_FLAG: Range = "True or False", lambda x: isinstance(x, bool | np.bool_)
_RANGES: dict[str, Range] = {
    "restarts": _COUNT,
    "seed": _WHOLE,
    "passes": _WHOLE,
    "goal": _SIZE,
    "decay": _SIZE,
    "tolerance": _SIZE,
    "rate": _POSITIVE,
    "optimizer": ("adam or descent", lambda x: x in ("adam", "descent")),
    "ticks": _COUNT,
    "online": _FLAG,
    "covariance": _POSITIVE,
    "drift": _SIZE,
    "decoupled": _FLAG,
}
_OPTIONAL = ("passes", "goal", "rate", "drift")


def check_options(**options: Any) -> None:
    """Refuse a value out of range."""
    for name, value in options.items():
        wanted, accepts = _RANGES[name]
        if not (accepts(value) or value is None and name in _OPTIONAL):
            raise InputError(f"{name} must be {wanted}, not {value!r}.")


def check_rule(rule: str, options: Mapping[str, Any]) -> None:
    """Refuse an unknown rule, an option that the rule lacks, or a value out of range."""
    if not isinstance(rule, str):
        raise InputError("Give inputs and targets together, as Example(inputs, targets).")
    if rule not in OPTIONS:
        raise InputError(f"Unknown rule {rule}. Use one of: {', '.join(OPTIONS)}.")
    for name in options:
        if name not in OPTIONS[rule]:
            known = ", ".join(OPTIONS[rule])
            raise InputError(f"The rule {rule} has no option {name}. It has: {known}.")
    check_options(**options)
