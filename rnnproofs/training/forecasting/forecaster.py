"""Fitting a network to a series: scaling, training, testing and forecasting."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from rnnproofs.networks import Floats, Model, Network, Scaling, carried_state, carry
from rnnproofs.networks.gaps import interpolated
from rnnproofs.support import InputError
from rnnproofs.training.examples import Example
from rnnproofs.training.forecasting import choices
from rnnproofs.training.forecasting.baselines import Autoregression
from rnnproofs.training.forecasting.holdout import Holdout, can_score, score
from rnnproofs.training.forecasting.untuned import EXACT, default_rule, train_untuned
from rnnproofs.training.gradients import run
from rnnproofs.training.trainer import Training

FEWEST_VALUES = 4
FEWEST_FOR_HOLDOUT = 20
HOLDOUT = 0.2
MOST_RESTARTS = 100_000
MOST_HORIZON = 1_000_000
LARGEST = 1e150

# Restarts are equally good if their losses differ by this share, or both fit all but exactly.
_AS_GOOD = 0.01
_MOST_RIVALS, _LONG_RUN, _TAIL = 32, 20_000, 2_000


@dataclass(frozen=True)
class Settings:
    """How to fit. None leaves the choice to the size of the series and the network."""

    network: str = "scalar"
    hidden: int | None = None
    rule: str | None = None
    restarts: int | None = None
    seed: int = 0
    horizon: int = 40
    holdout: float | None = None

    def __post_init__(self) -> None:
        limits = {"hidden": choices.MOST_HIDDEN, "restarts": MOST_RESTARTS, "horizon": MOST_HORIZON}
        for name, most in limits.items():
            value = getattr(self, name)
            unset = value is None and name != "horizon"
            if not (unset or isinstance(value, Integral) and 1 <= int(value) <= most):
                raise InputError(f"--{name} is a whole number from 1 to {most:,}, not {value!r}.")
        share = self.holdout
        if not (share is None or isinstance(share, Real) and 0 <= float(share) < 1):
            raise InputError(f"--holdout is a fraction from 0 to below 1, like 0.2, not {share!r}.")


@dataclass(frozen=True, eq=False)
class Forecaster:
    """A model fitted to the first `split` rows of a series. All values are in the data's units.

    `fitted` predicts each of those rows but the first, and `loss` sums its squared errors.
    `endings` has, for the model and then each restart that fits as well, the lowest and highest
    values far along its forecast: (restarts, 2, columns), by simulation.
    """

    model: Model
    hidden: int
    rule: str
    restarts: int
    split: int
    loss: float
    fitted: Floats
    holdout: Holdout | None
    forecast: Floats
    endings: Floats
    interrupted: bool


def fit_series(values: Floats, columns: tuple[str, ...], settings: Settings) -> Forecaster:
    """Train on the start of the rows, test on the rest, and forecast from their end.

    NaN is a missing value. Nothing of the held-out rows reaches the scaling or the training.
    """
    if problem := _unfit(values, columns):
        raise InputError(problem)
    split = _split(values, columns, settings.holdout)
    scaling = choices.scaling_for(settings.network, values[:split])
    rows = scaling.to_model(values)
    example = Example(interpolated(rows[:split])[:-1], rows[1:split])
    linear = Autoregression.fit(rows[:split])
    wiring, hidden = choices.build(settings.network, len(columns), settings.hidden, linear.order)
    rule = settings.rule or default_rule(wiring)
    noise = choices.penalty_unit(settings.network, linear.noise)
    training = train_untuned(wiring, example, rule, settings.restarts, settings.seed, noise)
    network, filled = training.network, interpolated(rows)
    predicted = run(network, example.inputs)[0]
    description = f"{settings.network} network of {hidden} hidden unit(s), fitted by {rule}"
    extremes = np.array([np.nanmin(values, axis=0), np.nanmax(values, axis=0)])
    state = _last_state(network, filled)
    tested = split < len(rows)
    return Forecaster(
        Model(network, description, None, scaling, state, columns, extremes),
        hidden,
        rule,
        len(training.restarts),
        split,
        float(np.nansum((scaling.factor * (predicted - example.targets)) ** 2)),
        scaling.to_data(predicted),
        score(network, linear, scaling, rows, split, settings.horizon) if tested else None,
        _forecast(network, scaling, state, settings.horizon),
        np.array([_ending(rival, scaling, filled) for rival in _rivals(training, example)]),
        training.interrupted,
    )


def _unfit(values: Floats, columns: tuple[str, ...]) -> str | None:
    """Why no network can be fitted to these rows, if so."""
    for name, column in zip(columns, values.T):
        known = column[~np.isnan(column)]
        if len(known) < FEWEST_VALUES:
            return (
                f"Too few points: {name} has {len(known)}, and a fit needs at least "
                f"{FEWEST_VALUES}. Give a longer series, with time running down the rows."
            )
        if known.min() == known.max():
            return (
                f"The series is constant: {name} is always {known[0]:.15g}, which is its own best "
                "forecast. There is nothing to fit; choose a column that varies."
            )
        if abs(known).max() > LARGEST or np.ptp(known) < 1 / LARGEST:
            return (
                f"The values of {name} pass {LARGEST:g} or vary by under {1 / LARGEST:g}, so their "
                "squared errors cannot be represented. Give them in another unit."
            )
    return None


def _split(values: Floats, columns: tuple[str, ...], holdout: float | None) -> int:
    """How many rows to train on."""
    count = len(values)
    if holdout == 0 or holdout is None and count < FEWEST_FOR_HOLDOUT:
        return count
    split = count - max(1, round(count * (holdout or HOLDOUT)))
    if not _unfit(values[:split], columns) and can_score(values, split):
        return split
    if holdout is None:
        return count
    raise InputError(
        f"--holdout {holdout} leaves {split} rows to train on and {count - split} to test. "
        f"Training needs {FEWEST_VALUES} values that are not all equal, and the test two values "
        "in a row. Choose another fraction, or 0 for none."
    )


def _last_state(network: Network, filled: Floats) -> Floats:
    outputs, state = run(network, filled)
    return carried_state(network, state, outputs[-1])


def _forecast(network: Network, scaling: Scaling, state: Floats, steps: int) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        return scaling.to_data(run(carry(network), np.empty((steps, 0)), state)[0])


def _rivals(training: Training, example: Example) -> list[Network]:
    """The best network, and those of the restarts that fit as well."""
    slack = _AS_GOOD * training.loss + EXACT * np.nansum(example.targets**2)
    others = [restart for restart in training.restarts if restart is not training.best]
    as_good = [restart for restart in others if restart.loss <= training.loss + slack]
    return [restart.network for restart in [training.best, *as_good][:_MOST_RIVALS]]


def _ending(network: Network, scaling: Scaling, filled: Floats) -> Floats:
    tail = _forecast(network, scaling, _last_state(network, filled), _LONG_RUN)[-_TAIL:]
    return np.array([tail.min(axis=0), tail.max(axis=0)])
