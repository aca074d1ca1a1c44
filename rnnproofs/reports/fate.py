"""A forecast's fate for a forecaster: the answer, why, and what to try."""

import math

import numpy as np

from rnnproofs.reports.findings import counted, digits_for, fate_sentence, joined
from rnnproofs.results.analyze import Analysis, Movement

_AGAINST_FLATNESS = (
    "Trust only the first steps, and forecast again as new data arrive.",
    "Train on several steps of the model's own output, or train a model for each horizon.",
    "Take the trend and the season out first, or give the calendar as inputs.",
)
_OWN_SWING = "Compare the period with your season: the swing is the model's own, not the data's."


def sentence(analysis: Analysis) -> str:
    """The answer in the user's units."""
    if analysis.fate is None:
        return "The forecast's fate was not examined."
    text, movement = fate_sentence(analysis.fate, analysis.setting), analysis.estimates.movement
    return f"{text} {_movement(movement, analysis)}" if movement else text


def advice(analysis: Analysis) -> list[str]:
    """Why the forecast ends as it does, then what to try."""
    return [*explanation(analysis), *remedies(analysis)]


def explanation(analysis: Analysis) -> list[str]:
    """What lies behind the fate."""
    fate, points = analysis.course, analysis.fixed_points
    if fate is None:
        return []
    if fate.kind == "undecided":
        why = "Ctrl-C stopped the search" if analysis.interrupted else fate.reason
        lines = [f"No proof was found: {why}."] if why else []
        if analysis.complete and all(
            point.stability in ("repelling", "saddle") for point in points
        ):
            lines.append("No fixed point attracts (proved).")
        return lines
    lines = []
    if fate.runaway:
        growing = counted(len(fate.runaway), "value")
        lines.append(f"The state has {growing} growing without bound, so it is not at rest itself.")
    elif not fate.attracting and not (analysis.census and analysis.census.contraction):
        lines.append(
            "From this very start, part of the state never moves. The proof is for it alone."
        )
    rests = sum(point.stability == "attracting" for point in points)
    if (half_life := analysis.estimates.half_life) is not None and math.isfinite(half_life):
        pace = "within a step" if half_life < 1.005 else f"every {half_life:.3g} steps"
        memory = "its start" if analysis.model.data_range is None else "the data"
        opening = f"It forgets {memory}: near" if rests < 2 else "Near"
        lines.append(f"{opening} the limit, the distance to it halves {pace} (estimate).")
    if rests > 1:
        lines.append(f"{rests:,} fixed points attract, so another start can end at another one.")
    return lines + [text for text, _ in _against_data(analysis)]


def remedies(analysis: Analysis) -> list[str]:
    """What the user could do next."""
    fate, movement = analysis.fate, analysis.estimates.movement
    if fate is None or analysis.interrupted:
        return []
    if fate.kind == "undecided":
        if movement and movement.diverges:
            return ["Check --scale and the activations. If they are right, the loop is unstable."]
        if "fate" in analysis.timed_out:
            return [f"A longer --budget than {analysis.budget:g} seconds may prove where it ends."]
        if movement and movement.period and analysis.setting.loop != "hold":
            return [_OWN_SWING]
        return []
    if analysis.setting.loop == "hold":
        return []
    outside = any(is_outside for _, is_outside in _against_data(analysis))
    check = ["Check the scaling: the model was not trained on values near this limit."] * outside
    return check + list(_AGAINST_FLATNESS if fate.kind == "fixed-point" else [_OWN_SWING])


def _against_data(analysis: Analysis) -> list[tuple[str, bool]]:
    """For each column, where the limit lies beside the data, and whether that is outside."""
    model, fate = analysis.model, analysis.fate
    if model.data_range is None or fate is None:
        return []
    values, lines = np.mean(fate.limit, axis=-1), []
    for k, (low, high) in enumerate(model.data_range.T):
        outside = bool(values[:, k].min() < low or values[:, k].max() > high)
        name = f" of {model.columns[k]}" if len(model.columns) > 1 else ""
        where = "outside" if outside else "inside"
        digits = digits_for(high, analysis.setting.tolerance[k])
        span = f"{low:.{digits}g} to {high:.{digits}g}"
        lines.append((f"The limit{name} lies {where} the data's range, {span}.", outside))
    return lines


def _is_still(movement: Movement, analysis: Analysis) -> bool:
    return bool(np.all(movement.high - movement.low <= analysis.setting.tolerance))


def _movement(movement: Movement, analysis: Analysis) -> str:
    if movement.diverges:
        return "In simulation it grows without bound (not proved)."
    if _is_still(movement, analysis):
        level = joined(f"{value:.6g}" for value in (movement.low + movement.high) / 2)
        return f"In simulation it comes to rest near {level} (not proved)."
    span = joined(f"{low:.4g} to {high:.4g}" for low, high in zip(movement.low, movement.high))
    traits = []
    if movement.period:
        traits.append(f"a period of about {movement.period:.4g} steps")
    if movement.lyapunov is not None and math.isfinite(movement.lyapunov):
        chaos = ", which suggests chaos" * (movement.lyapunov > 0.01)
        traits.append(f"a Lyapunov exponent of {movement.lyapunov:.2g} per step{chaos}")
    with_traits = f", with {' and '.join(traits)}" * bool(traits)
    return (
        f"In a simulation of {movement.steps:,} steps it keeps moving in the range {span}"
        f"{with_traits} (estimates)."
    )
