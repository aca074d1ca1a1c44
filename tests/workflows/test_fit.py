import csv
import json
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest

import rnnproofs
from rnnproofs import InputError, networks
from rnnproofs.networks import Model, Scaling
from rnnproofs.symbolic import gaps_along, to_arma
from rnnproofs.training import trainer
from rnnproofs.workflows.one_unit import explain
from tests.command import run, run_json
from tests.training.series import noisy, two_sines


@pytest.fixture(scope="module")
def example():
    return rnnproofs.fit("example", horizon=400)


def one_unit(state, **weights):
    scaling = Scaling(np.array([100.0]), np.array([10.0]))
    return Model(networks.scalar(**weights), "", None, scaling, np.array([state]))


def test_alternation_is_learned_exactly_and_its_cycle_proved():
    result = rnnproofs.fit([7, 3] * 10)
    assert result.loss < 1e-20
    np.testing.assert_allclose(result.forecast[:4, 0], [7, 3, 7, 3], atol=1e-9)
    assert (result.fate.kind, result.fate.period) == ("cycle", 2)
    np.testing.assert_allclose(np.ravel(result.fate.limit), [7, 7, 3, 3], atol=1e-9)
    assert result.one_unit.theorem == "theorem-12/sharp"
    assert not len(result.dissent)


def test_the_forecast_obeys_its_proved_fate(example):
    ((limit,),), step = example.fate.limit, example.fate.settles_after
    distance = abs(example.forecast[:, 0] - limit[0])
    tolerance = np.ptp(example.series.values) / 1000
    assert distance[step - 1 :].max() <= tolerance < distance[0]
    assert distance[-1] < 1e-6


def test_the_theorems_and_the_general_proof_agree(example):
    tolerance = example.analysis.setting.tolerance[0]
    _, fate = explain(example.model, example.series.filled, tolerance)
    (low, high), (lower, upper) = fate.limit[0][0], example.fate.limit[0][0]
    assert lower <= high and low <= upper and high - low < 1e-12
    distance = abs(example.forecast[:, 0] - low)
    assert fate.settles_after == np.flatnonzero(distance > tolerance)[-1] + 2
    assert fate.settles_after <= example.fate.settles_after


def test_the_theorems_decide_when_the_search_has_no_time(example):
    starved = rnnproofs.fit("example", budget=0)
    np.testing.assert_allclose(starved.fate.limit, example.fate.limit, rtol=1e-9)
    assert "(proved)" in str(starved)


def test_the_other_basin():
    rows = np.array([[100.0], [101.0]])
    unit, fate = explain(one_unit(0.1, w1=1, w2=2), rows, 0.01)
    assert fate.limit[0][0][0] == pytest.approx(109.57504024)
    assert (unit.other_limit, unit.boundary) == pytest.approx((90.42495976, 100))
    assert explain(one_unit(0.1, w1=1, w2=0.5), rows, 0.01)[0].other_limit is None
    assert explain(one_unit(0.1, w1=1, w3=1.0), rows, 0.01)[0].arma.gap is None


def test_the_arma_form_is_the_symbolic_one(example):
    unit, model, rows = example.one_unit, example.model, example.series.values
    form, arma = to_arma(unit.weights), unit.arma
    assert [arma.ar, arma.ma, arma.constant] == pytest.approx([form.ar, form.ma, form.constant])
    bounds = gaps_along(model.network, model.scaling.to_model(rows))
    assert arma.bound == pytest.approx(bounds.max() * model.scaling.factor[0])
    actual = networks.simulate(networks.scalar(**unit.weights), rows)[0][:, 0]
    linear, gaps = unit.weights["b_y"], []
    for value, real in zip(rows[:, 0], actual):
        linear = arma.constant + arma.ar * value + arma.ma * (value - linear)
        gaps.append(abs(linear - real))
    assert arma.gap == pytest.approx(max(gaps)) and arma.gap <= arma.bound


def test_disagreeing_restarts_and_longer_cycles_are_reported(example):
    assert "do not determine" in str(rnnproofs.fit([0, 0.12, 0.23, 0.38]))
    assert "repeat every 6 steps, but one unit" in str(rnnproofs.fit([1, 2, 4, 8, 5, 2] * 8))
    assert "do not determine" not in str(example) and "repeat every" not in str(example)


def test_a_limit_that_the_data_never_reached_is_called_so(example):
    text = " ".join(str(rnnproofs.fit(np.arange(50))).split())
    assert "never reached" in text and "differences" in text
    assert "never reached" not in " ".join(str(example).split())


def test_errors_within_a_hundredth_are_a_tie(example):
    errors = example.holdout.one_step
    assert errors.model == pytest.approx(errors.ar, rel=0.01) and errors.model < errors.last_value
    assert "beats repeating the last value and ties with a linear" in str(example)
    assert "loses to a linear" in str(rnnproofs.fit(two_sines(100)))


def test_json_fields_are_consistent(tmp_path):
    values = noisy(50)
    cells = ["NA" if row == 7 else repr(value) for row, value in enumerate(values.tolist())]
    (tmp_path / "s.csv").write_text("\n".join(["Level", *cells]))
    data = run_json("fit", tmp_path / "s.csv", "--horizon", 3)
    assert (data["series"]["columns"], data["series"]["rows"]) == (["Level"], 50)
    assert data["series"]["mean"] == pytest.approx([np.delete(values, 7).mean()])
    assert len(data["fitted"]) == 49 and data["fitted"][39:] == [None] * 10
    errors = np.delete(np.ravel(data["fitted"][:39]) - values[1:40], 6)
    assert data["loss"] == pytest.approx(errors @ errors)
    holdout = data["holdout"]
    assert holdout["last_value"] == pytest.approx(np.sqrt(np.mean(np.diff(values)[-10:] ** 2)))
    misses = np.ravel(holdout["predicted"]) - values[40:]
    assert holdout["model"] == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert np.shape(data["forecast"]) == (3, 1)


@pytest.mark.parametrize("network", ["scalar", "jordan"])
def test_analyze_on_the_saved_model_agrees(tmp_path, network):
    fitted = run_json("fit", "example", "--network", network, "--out", tmp_path / "m.json")
    analysed = run_json("analyze", tmp_path / "m.json", "--only", "fate")
    assert fitted["fate"]["kind"] == "fixed-point"
    assert analysed["fate"] == fitted["fate"]
    np.testing.assert_allclose(analysed["forecast"], fitted["forecast"][:10], rtol=1e-12)


def test_files_keep_names_as_text(tmp_path):
    name = "=cmd|<script>$x$"
    paths = {"forecast": tmp_path / "f.csv", "report": tmp_path / "r.html"}
    result = rnnproofs.fit({name: noisy(40)}, horizon=3, **paths)
    header, *rows = csv.reader(paths["forecast"].read_text().splitlines())
    assert header == ["step", f"'{name}"]
    assert [float(value) for _, value in rows] == result.forecast[:, 0].tolist()
    page = paths["report"].read_text()
    assert "<script>$x$" not in page and "theta-b plane" in page


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--out", "other.csv"], ".json"),
        (["--forecast", "./s.csv"], "overwrite"),
        (["--forecast", "12"], ".csv"),
        (["--out", "absent/m.json"], "does not exist"),
        (["--report", "r.txt"], ".html"),
        (["--network", "tcn"], "elman"),
        (["--rule", "sgd"], "bptt"),
        (["--hidden", "4"], "--network"),
        (["--holdout", "20"], "fraction"),
        (["--holdout", "0.9"], "leaves"),
        (["--horizon", "0"], "--horizon"),
        (["--tolerance", "0"], "--tolerance"),
    ],
)
def test_bad_options_are_refused_and_lose_nothing(tmp_path, monkeypatch, options, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.csv").write_text("1\n5\n2\n4\n3\n")
    done = run("fit", "s.csv", *options)
    assert done.exit_code == 2 and said in done.stderr and not done.stdout
    assert [path.read_text() for path in tmp_path.iterdir()] == ["1\n5\n2\n4\n3\n"]


@pytest.mark.parametrize(
    ("values", "said"),
    [([1, 2], "Too few"), ([5] * 9, "constant"), ([1e200, 0, 1, 2], "another unit")],
)
def test_series_that_cannot_be_fitted(values, said):
    with pytest.raises(InputError, match=said):
        rnnproofs.fit(values)


@pytest.mark.parametrize(("network", "steps"), [("scalar", 5), ("elman", 5), ("elman", 200)])
def test_ctrl_c_keeps_the_best_weights(tmp_path, monkeypatch, network, steps):
    calls = iter(range(steps))

    def show(done):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "progress", lambda label, total: nullcontext(show))
    series = "\n".join(map(str, two_sines(100) + noisy(100) / 100))
    done = run(
        "fit", "-", "--network", network, "--out", tmp_path / "m.json", "--json", input=series
    )
    data = json.loads(done.stdout)
    assert done.exit_code == 130 and data["interrupted"]
    assert data["loss"] < 80 * two_sines(80).var()
    assert json.loads((tmp_path / "m.json").read_text())["format"] == 1


def test_a_file_on_standard_input_is_not_overwritten(tmp_path):
    data = tmp_path / "s.csv"
    data.write_text("1\n5\n2\n4\n3\n")
    with data.open() as stream:
        command = [sys.executable, "-m", "rnnproofs", "fit", "-", "--forecast", data]
        assert subprocess.run(command, stdin=stream, capture_output=True).returncode == 2
    assert data.read_text() == "1\n5\n2\n4\n3\n"


def test_narx_keeps_a_clean_season():
    week = np.array([5.0, 5, 5, 5, 5, 1, 1])
    series = np.tile(week, 20) + np.random.default_rng(1).normal(0, 0.01, 140)
    forecast = rnnproofs.fit(series, network="narx", horizon=35, budget=0).forecast
    assert abs(forecast[:, 0] - np.tile(week, 5)).max() < 0.5
