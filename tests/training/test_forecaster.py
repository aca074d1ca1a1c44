import numpy as np
import pytest

from rnnproofs.networks import scalar, simulate
from rnnproofs.training import RULES, Example, loss, train
from rnnproofs.training.forecasting import NETWORKS, Settings, fit_series, untuned
from rnnproofs.training.forecasting.baselines import Autoregression, seasonal_period
from rnnproofs.training.forecasting.one_unit import along_valley
from tests.training.series import noisy, two_sines


def fitted(values, **settings):
    rows = np.reshape(values, (len(values), -1)).astype(float)
    return fit_series(rows, tuple("ab"[: rows.shape[1]]), Settings(**settings))


@pytest.mark.parametrize(
    ("network", "rule"),
    [
        pytest.param(
            network, rule, marks=[pytest.mark.slow] * (rule != "bptt" and network != "elman")
        )
        for network in NETWORKS
        for rule in RULES
    ],
)
def test_defaults_halve_the_error_of_the_last_value(network, rule):
    values = two_sines(200)
    result = fitted(values, network=network, rule=rule)
    assert result.loss < (np.diff(values[:160]) ** 2).sum() / 2
    errors = result.holdout.one_step
    assert errors.model**2 < errors.last_value**2 / 2


@pytest.mark.parametrize("network", ["scalar", "elman"])
def test_the_tail_reaches_neither_scaling_nor_training(network):
    values = noisy(100)
    values[79] = np.nan
    changed = np.concatenate([values[:80], 3 * values[80:]])
    first, second = (fitted(series, network=network) for series in (values, changed))
    assert first.loss == second.loss
    assert first.model.scaling.factor == second.model.scaling.factor
    assert (first.forecast != second.forecast).any()


@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1e12, 0), (1, 1e9)])
def test_everything_is_in_the_datas_units(factor, offset):
    plain, scaled = fitted(noisy(100)), fitted(offset + factor * noisy(100))
    assert scaled.loss / factor**2 == pytest.approx(plain.loss, rel=1e-5)
    np.testing.assert_allclose((scaled.forecast - offset) / factor, plain.forecast, rtol=1e-3)
    assert scaled.holdout.multi_step.ar / factor == pytest.approx(plain.holdout.multi_step.ar)


def test_the_seed_decides_the_result():
    runs = [fitted(noisy(30), network="gru", hidden=2, seed=seed).loss for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_forecasts_continue_from_each_origin_and_from_the_end():
    values = np.stack([noisy(30), noisy(30, 1)], axis=1)
    result = fitted(values, network="rtrn", horizon=3)
    network, scaling = result.model.network, result.model.scaling

    def onward(count):
        rows = scaling.to_model(values[:count])
        for _ in range(3):
            rows = np.vstack([rows, simulate(network, rows)[0][-1]])
        return scaling.to_data(rows[count:])

    np.testing.assert_allclose(result.forecast, onward(30))
    misses = np.vstack([onward(n)[: 30 - n] - values[n : n + 3] for n in range(24, 30)])
    np.testing.assert_allclose(result.holdout.multi_step.model, np.sqrt((misses**2).mean(axis=0)))


def test_an_interpolated_input_does_not_give_the_next_value_away():
    values = np.array([*noisy(20), 100, np.nan, 900, 900, 900])
    assert fitted(values).holdout.one_step.last_value == pytest.approx(
        abs(100 - values[19]) / np.sqrt(3)
    )


def test_a_large_network_learns_a_nonlinear_law_and_not_noise():
    chaos = [0.3]
    for _ in range(200):
        chaos.append(3.9 * chaos[-1] * (1 - chaos[-1]))
    errors = fitted(chaos, network="elman").holdout.one_step
    assert errors.model < errors.ar / 10
    errors = fitted(noisy(200), network="elman").holdout.one_step
    assert errors.model < 1.2 * errors.ar


@pytest.mark.parametrize("bend", [0, 1])
def test_the_valley_leads_as_low_as_the_general_rule(bend):
    values = (noisy(400) - 100) / 20
    inputs, targets = values[:-1], np.tanh(values[1:]) if bend else values[1:].copy()
    targets[7] = np.nan
    examples = [Example(inputs, targets), Example(inputs[200:], targets[200:])]
    general = train(scalar(), examples, restarts=4)
    special = train(scalar(), examples, restarts=4, method=along_valley)
    assert special.loss == pytest.approx(loss(special.network, examples), rel=1e-9)
    assert special.loss <= general.loss * (1 + 1e-8)
    assert len(special.history) < 40


def test_one_unit_learns_a_linear_law_to_the_bottom():
    assert fitted(0.9 ** np.arange(60)).loss < 1e-12


def test_a_widened_copy_helps_past_the_training_range(monkeypatch):
    steps = np.arange(300)
    values = (1 + steps / 100) ** 2 * (1 + np.sin(steps / 2)) + noisy(300) / 200
    widened = fitted(values, network="elman").holdout.one_step.model
    monkeypatch.setattr(untuned, "_WIDENING_COST", 0)
    assert widened < fitted(values, network="elman").holdout.one_step.model


def test_a_long_series_is_tuned_on_its_last_rows(monkeypatch):
    monkeypatch.setattr(untuned, "_ENOUGH_ROWS", 200)
    values = noisy(600)
    values[400:410] = np.nan
    errors = fitted(values, network="elman").holdout.one_step
    assert errors.model < 1.05 * errors.ar


def test_the_autoregression_finds_the_order_of_two_sines():
    rows = two_sines(100)[:, None]
    linear = Autoregression.fit(rows[:80])
    assert linear.order == 4
    np.testing.assert_allclose(linear.forecasts(rows, np.array([79]), 20)[0], rows[80:], atol=1e-8)


def test_seasonal_period():
    steps = np.arange(240)
    assert seasonal_period(steps + 30 * np.sin(2 * np.pi * steps / 12) + noisy(240) / 4) == 12
    assert seasonal_period(np.array([7.0, 3.0] * 10)) == 2
    assert seasonal_period(steps * 1.0) is None
    assert not any(seasonal_period(noisy(240, seed)) for seed in range(20))
