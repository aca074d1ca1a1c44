"""The --scale option: how the data were scaled for the model."""

import numpy as np

from rnnproofs.networks import Floats, Scaling
from rnnproofs.support import InputError

CHOICES = (
    "--scale minmax (to 0..1), minmax=-1:1, standard, standard=MEAN:STD or none, "
    "or the data's range and the model's outright, as in --scale 104:622=0:1"
)


def scaling_of(scale: str, values: Floats | None, columns: int) -> Scaling:
    """The scaling that the text names, fitted on the series' values where it needs them."""
    parts = [part.strip() for part in scale.lower().split(",")]
    if len(parts) not in (1, columns):
        raise InputError(f"--scale has {len(parts)} parts, but the model has {columns} column(s).")
    with np.errstate(all="ignore"):
        pairs = [
            _column(parts[k % len(parts)], None if values is None else values[:, k])
            for k in range(columns)
        ]
    offset, factor = np.array(pairs).T
    if not (np.isfinite(pairs).all() and factor.all()):
        raise InputError(
            f"--scale {scale} has an empty or infinite range: is the series constant? "
            "Give the ranges of the training data, as in --scale 104:622=0:1."
        )
    return Scaling(offset, factor)


def _column(text: str, values: Floats | None) -> tuple[float, float]:
    """The offset and factor that take the model's units to the data's."""
    if text == "none":
        return 0.0, 1.0
    data, _, model = text.partition("=")
    if data == "standard" and model:
        return _range(model, text)
    if data != "minmax" and text != "standard":
        (low, high), (bottom, top) = _range(data, text), _range(model, text)
    elif values is None:
        raise InputError(
            f"--scale {text} is fitted on the series. Give --series, or the ranges outright, "
            "as in --scale 104:622=0:1."
        )
    elif text == "standard":
        return float(np.nanmean(values)), float(np.nanstd(values))
    else:
        (low, high), (bottom, top) = (
            (np.nanmin(values), np.nanmax(values)),
            _range(model or "0:1", text),
        )
    factor = (high - low) / (top - bottom)
    return low - factor * bottom, factor


def _range(text: str, whole: str) -> tuple[float, float]:
    try:
        low, high = map(np.float64, text.split(":"))
    except ValueError:
        raise InputError(f"Cannot understand --scale {whole}. Give {CHOICES}.") from None
    return low, high
