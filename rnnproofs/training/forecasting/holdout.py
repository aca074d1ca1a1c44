"""A model's errors on rows that it was not trained on, beside those of the baselines."""

from dataclasses import dataclass

import numpy as np

from rnnproofs.networks import Arrays, Floats, Network, Scaling, tick
from rnnproofs.networks.gaps import interpolated
from rnnproofs.training.forecasting.baselines import Autoregression, Integers
from rnnproofs.training.gradients import run

MOST_STEPS = 100
MOST_ORIGINS = 200


@dataclass(frozen=True, eq=False)
class Errors:
    """Root mean squared errors in the data's units, one per column, over 1 to `steps` ahead."""

    steps: int
    model: Floats
    last_value: Floats
    ar: Floats


@dataclass(frozen=True, eq=False)
class Holdout:
    """The test on the last `rows` rows. `predicted` is the model's one-step prediction of each."""

    rows: int
    order: int
    predicted: Floats
    one_step: Errors
    multi_step: Errors


def origins_after(rows: Floats, split: int) -> Integers:
    """The rows from which the tail is predicted.

    None has a gap: an interpolated input would give the next value away.
    """
    return split - 1 + np.flatnonzero(~np.isnan(rows[split - 1 : -1]).any(axis=1))


def can_score(rows: Floats, split: int) -> bool:
    """Whether each column has a held-out value to predict."""
    return bool((~np.isnan(rows[origins_after(rows, split) + 1])).any(axis=0).all())


def score(
    network: Network, linear: Autoregression, scaling: Scaling, rows: Floats, split: int, steps: int
) -> Holdout:
    """Test the network and the baselines from row `split` on. Rows are in the model's units."""
    filled, origins = interpolated(rows), origins_after(rows, split)
    predicted = run(network, filled[:-1])[0]

    def errors(starts: Integers, model: Floats) -> Errors:
        ahead = model.shape[1]
        padded = np.vstack([rows, np.full((ahead, rows.shape[1]), np.nan)])
        truth = padded[starts[:, None] + np.arange(1, ahead + 1)]

        def error(guess: Floats) -> Floats:
            known = ~np.isnan(truth)
            squares = np.where(known, guess - truth, 0) ** 2
            return scaling.factor * np.sqrt(squares.sum(axis=(0, 1)) / known.sum(axis=(0, 1)))

        last_value, ar = filled[starts, None], linear.forecasts(filled, starts, ahead)
        return Errors(ahead, error(model), error(last_value), error(ar))

    steps = max(1, min(steps, len(rows) - split, MOST_STEPS))
    some = origins[:: len(origins) // MOST_ORIGINS + 1]
    # A forecast that runs away has an infinite error, which is the answer.
    with np.errstate(over="ignore", invalid="ignore"):
        return Holdout(
            len(rows) - split,
            linear.order,
            scaling.to_data(predicted[split - 1 :]),
            errors(origins, predicted[origins, None]),
            errors(some, _forecasts(network, filled, some, steps)),
        )


def _forecasts(network: Network, filled: Floats, origins: Integers, steps: int) -> Floats:
    """From each origin, the predictions of the next rows: (origins, steps, columns)."""
    states, state, done = [], network.initial_state, 0
    for origin in origins:
        state = run(network, filled[done:origin], state)[1] if origin > done else state
        states.append(state)
        done = origin
    batch, output, outputs = np.array(states), filled[origins], []
    for _ in range(steps):
        batch, output = tick(network, Arrays(network.weights), batch, output)
        outputs.append(output)
    return np.stack(outputs, axis=1)
