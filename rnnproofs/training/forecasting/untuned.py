"""Training on one series so that the result holds on the rows after it, with nothing to tune."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

import numpy as np

from rnnproofs.networks import Network
from rnnproofs.training.examples import Example
from rnnproofs.training.forecasting.one_unit import along_valley
from rnnproofs.training.gradients import loss, run
from rnnproofs.training.program import flatten
from rnnproofs.training.trainer import Restart, Training, train

Learn = Callable[..., Training]

EXACT = 1e-9
"""A loss below this share of the targets' squares is an exact fit."""

# Weight penalties, as multiples of the noise that a linear model leaves, and so fixed priors.
_PENALTIES = (100.0, 20.0, 4.0, 0.8, 0.1, 0.005)
_USUAL_PENALTY = 2.0
_FEWEST_TO_SPLIT = 40
_ENOUGH_ROWS = 10_000  # to choose the penalty and the restart by
_WIDER, _WIDENING_COST = 1.4, 1.03
_FRAGILE = 1.2
_FAINT = 1e-3
_LM_PASSES, _LAST_PASSES = 40, 5
_MOST_FOR_LM = 1000


def default_rule(wiring: Network) -> str:
    """Levenberg-Marquardt, unless the weights are too many for its cubic cost."""
    return "lm" if len(flatten(wiring)) <= _MOST_FOR_LM else "bptt"


def train_untuned(
    wiring: Network,
    example: Example,
    rule: str,
    restarts: int | None,
    seed: int,
    noise: float | None,
) -> Training:
    """Train with a weight penalty in proportion to `noise`, which is None for the one unit."""
    count, weights = len(example.inputs), len(flatten(wiring))
    restarts = restarts or _affordable_restarts(count, weights)
    options: dict[str, Any] = {}
    if rule == "dekf":
        options = {"covariance": 1 / np.nanvar(example.targets)}
    elif rule == "lm" and noise is None:
        options = {"method": along_valley}
    elif noise is not None:
        options = {"decay": _USUAL_PENALTY * noise, "passes": _LM_PASSES if rule == "lm" else None}
    options |= {"rule": rule, "restarts": restarts, "seed": seed}
    learn: Learn = partial(train, wiring, **options)
    if count < _FEWEST_TO_SPLIT:
        return learn(example)
    # Only Levenberg-Marquardt gets far enough down to learn noise through a mild penalty.
    if rule == "lm" and noise is not None and noise > EXACT:
        stages = _validated(learn, example, noise)
    else:
        stages = _steadied(learn, example)
    training = next(stages)
    try:
        while not training.interrupted and (following := next(stages, None)):
            training = following
    except KeyboardInterrupt:
        return replace(training, interrupted=True)
    return training


def _affordable_restarts(ticks: int, weights: int) -> int:
    """Many starts for a few weights, whose fits differ most; fewer where each start is dear."""
    if weights < 10:
        return 16 if ticks < 1000 else 8 if ticks < 50_000 else 2
    return 4 if ticks * weights**2 < 20_000_000 else 2


def _validated(learn: Learn, example: Example, noise: float) -> Iterator[Training]:
    """Weaken the penalty while that helps to predict the last fifth of the rows from the rest.

    A widened copy of the series joins the training if that costs little there. The restarts then
    take a few steps on all the rows. Yields the best so far at each stage.
    """
    known = np.flatnonzero(~np.isnan(example.targets).all(axis=1))[-_ENOUGH_ROWS:]
    recent = example if len(known) < _ENOUGH_ROWS else _scored_from(example, known[0], 0)
    cut = known[len(known) * 4 // 5] - len(example.inputs) + len(recent.inputs)
    early, late = Example(recent.inputs[:cut], recent.targets[:cut]), _scored_from(recent, 0, cut)
    ranked: list[Restart] = []
    least, decay = inf, 0.0
    for penalty in _PENALTIES:
        training = learn(early, decay=penalty * noise)
        error, restarts = _ranked(training, late)
        if not ranked or error < 0.98 * least:
            least, ranked, decay = error, restarts, penalty * noise
        yield Training("lm", ranked[0], tuple(ranked), training.interrupted)
        if error > 1.15 * least:
            break
    examples, training = [example], learn([early, _widened(early)], decay=2 * decay)
    error, restarts = _ranked(training, late)
    if error <= _WIDENING_COST * least:
        ranked, decay, examples = restarts, 2 * decay, [example, _widened(recent)]
    yield Training("lm", ranked[0], tuple(ranked), training.interrupted)
    for number, restart in enumerate(ranked):
        training = train(restart.network, examples, passes=_LAST_PASSES, decay=decay)
        ranked[number] = training.best
        yield Training("lm", ranked[0], tuple(ranked), training.interrupted)


def _ranked(training: Training, late: Example) -> tuple[float, list[Restart]]:
    """The least loss of any restart on the late rows, and the restarts from best to worst."""
    errors = np.nan_to_num([loss(network, late) for network in training.networks], nan=inf)
    return errors.min(), [training.restarts[number] for number in errors.argsort()]


def _widened(example: Example) -> Example:
    """The series with larger swings above its lowest value.

    A network that has seen only the data's range can go astray at the first record high.
    """
    floor = example.inputs.min(axis=0)
    return Example(*(floor + _WIDER * (rows - floor) for rows in (example.inputs, example.targets)))


def _steadied(learn: Learn, example: Example) -> Iterator[Training]:
    """Train, and train again if the result works only when it starts at the very first row.

    Least squares can tune an unstable state so that its growth cancels on exactly these rows, and
    explodes on the next ones. No such trick survives runs that start at several rows.
    """
    training = learn(example)
    yield training
    count, outputs = len(example.inputs), run(training.network, example.inputs)[0]
    shifted = [_scored_from(example, count // part, count // 8) for part in (7, 3, 2)]
    own = sum(np.nansum((outputs[-len(part.inputs) :] - part.targets) ** 2) for part in shifted)
    allowed = _FRAGILE * own + _FAINT * np.nansum(example.targets**2)
    if not loss(training.network, shifted) <= allowed:
        steadier = learn([example, *shifted])
        yield replace(training, interrupted=True) if steadier.interrupted else steadier


def _scored_from(example: Example, start: int, skipped: int) -> Example:
    """The example from a later row on, without errors for its first rows."""
    targets = example.targets[start:].copy()
    targets[:skipped] = np.nan
    return Example(example.inputs[start:], targets)
