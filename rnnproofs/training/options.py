"""The values that training's options may take."""

from collections.abc import Callable, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np

from rnnproofs.support import InputError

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


def check_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a value out of range. Return the options that are set, which are those not None."""
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        wanted, accepts = _RANGES[name]
        if not accepts(value):
            raise InputError(f"{name} must be {wanted}, not {value!r}.")
    return given
