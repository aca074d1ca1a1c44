"""`arma`: the paper's network unrolled, and its ARMA form."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Integral
from pathlib import Path
from typing import Any

from rnnproofs import networks, symbolic
from rnnproofs.reports.saving import check_report
from rnnproofs.results.arma import Unrolling
from rnnproofs.scalar import exact
from rnnproofs.support import InputError

NAMES = ("w1", "w2", "w3", "b_y", "b_h")
BIASES = NAMES[3:]
MAX_DEPTH = 100
MAX_ORDER = 25
MAX_COPIES = 4096  # of the oldest input: each tick repeats it once per term of the series
MAX_DIGITS = 4000  # of a coefficient: Python refuses to print much longer integers

Weights = str | Iterable[Any] | Mapping[str, Any] | networks.Network | networks.Model


def arma(
    depth: int = 5,
    order: int = 1,
    weights: Weights | None = None,
    *,
    biases: bool = True,
    latex: bool = False,
    report: str | Path | None = None,
) -> Unrolling:
    """Unroll the paper's network over `depth` inputs, with tanh's series cut at `order`.

    `weights` is w1, w2, w3, b_y, b_h as text or a list, some of them by name, or a one-unit network
    or model. Each is read as the decimal that it prints as, so 0.9 is 9/10. The rest stay symbols.
    """
    check_report(report)
    values = _read(weights)
    if not biases:
        if any(values.get(name) for name in BIASES):
            raise InputError("The weights include a bias that is not 0. Leave out --no-biases.")
        values |= dict.fromkeys(BIASES, Fraction(0))
    _check_size(depth, order, values)
    depth, order = int(depth), int(order)
    model = symbolic.to_arma(values)
    return Unrolling(
        depth,
        order,
        values,
        symbolic.unroll(depth, weights=values, order=order),
        model.ar,
        model.ma,
        model.constant,
        tuple(model.lags(depth)),
        symbolic.gap_bound(depth, weights=values, order=order),
        latex,
    ).save_report(report)


def _read(weights: Weights | None) -> dict[str, Fraction]:
    if weights is None:
        return {}
    if isinstance(weights, networks.Model):
        weights = weights.network
    if isinstance(weights, networks.Network):
        if weights.operations != networks.scalar().operations or weights.state_size != 1:
            raise InputError("Only the one-unit network has this ARMA form. Use symbolic.unroll.")
        weights = {name: values.item() for name, values in weights.weights.items()}
    if not isinstance(weights, Mapping):
        listed = weights.split(",") if isinstance(weights, str) else weights
        parts = list(listed) if isinstance(listed, Iterable) else [listed]
        if len(parts) != len(NAMES):
            raise InputError(
                f"Give five weights, {','.join(NAMES)}, not {len(parts)}. "
                "Write decimals with a point, as in 0.9,0.9,0.09,0.2,-0.08."
            )
        weights = dict(zip(NAMES, parts))
    return {name: exact(_as_typed(value), name) for name, value in weights.items()}


def _as_typed(value: Any) -> Any:
    return str(value) if isinstance(value, float) else value


def _check_size(depth: int, order: int, weights: Mapping[str, Fraction]) -> None:
    for name, value, most in (("depth", depth, MAX_DEPTH), ("order", order, MAX_ORDER)):
        if not (isinstance(value, Integral) and 1 <= int(value) <= most):
            raise InputError(f"The {name} must be a whole number from 1 to {most}, not {value}.")
    terms = (int(order) + 1) // 2
    if terms ** int(depth) > MAX_COPIES:
        deepest = max(d for d in range(1, depth) if terms**d <= MAX_COPIES)
        raise InputError(
            f"At order {order} each step makes the formula {terms} times longer, so the depth "
            f"can be at most {deepest}. Lower --depth or --order."
        )
    digits = {
        name: math.log10(max(abs(value.numerator), value.denominator))
        for name, value in weights.items()
    }
    if order * sum(digits.values()) + depth * digits.get("w3", 0) > MAX_DIGITS:
        raise InputError(
            f"The exact coefficients could have over {MAX_DIGITS:,} digits. "
            "Give the weights with fewer digits, or lower --depth or --order."
        )
