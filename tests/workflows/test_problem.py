"""How the options of `analyze` are settled, and what is asked for."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from rnnproofs import InputError
from rnnproofs.networks import Model, Scaling, forecast, lstm, simulate
from rnnproofs.workflows.problem import COMPILED_ROWS, pose

NETWORK = lstm(1, 2, 1).randomised(0)
SERIES = np.array([104.0, 300, 622, 410, 350])


@pytest.mark.parametrize(
    ("scale", "scaled"),
    [
        ("none", SERIES),
        ("minmax", (SERIES - 104) / 518),
        ("minmax=-1:1", (SERIES - 104) / 259 - 1),
        ("standard=4:2", (SERIES - 4) / 2),
        ("standard", (SERIES - SERIES.mean()) / SERIES.std()),
        ("0:1000=0:2", SERIES / 500),
    ],
)
def test_a_window_starts_from_the_scaled_end_of_the_series(scale, scaled):
    setting = pose(NETWORK, window=3, series=SERIES, scale=scale).setting
    assert setting.start == pytest.approx(scaled[-3:])
    assert setting.scaling.to_data(scaled[:, None])[:, 0] == pytest.approx(SERIES)
    assert setting.tolerance == pytest.approx([0.518])


def test_a_carried_forecast_continues_the_series():
    setting = pose(NETWORK, loop="carry", series=SERIES, scale="0:500=0:1").setting
    first = simulate(NETWORK, SERIES / 500)[0][-1, 0]
    second = simulate(NETWORK, [*SERIES / 500, first])[0][-1, 0]
    assert forecast(setting.closed, 2, setting.start)[:, 0] / 500 == pytest.approx([first, second])


@pytest.mark.slow
def test_a_long_series_leads_to_the_same_start():
    series = np.sin(np.arange(COMPILED_ROWS + 1.0))
    start = pose(NETWORK, loop="carry", series=series, scale="none").setting.start
    assert start == pytest.approx(simulate(NETWORK, series)[1], abs=1e-12)


def test_what_the_model_records_is_the_default():
    assert pose(Model(NETWORK, "", window=7)).setting.window == 7
    scaling, state = Scaling(np.array([10.0]), np.array([2.0])), np.arange(4.0)
    fitted = Model(NETWORK, "", scaling=scaling, state=state)
    setting = pose(fitted).setting
    assert (setting.loop, setting.start.tolist(), setting.scaling) == (
        "carry",
        [0, 1, 2, 3],
        scaling,
    )
    assert pose(fitted, input="14").setting.input.tolist() == [2.0]


def test_a_fitted_model_finds_its_column(tmp_path):
    (tmp_path / "data.csv").write_text("price,sales\n1.5,7\n2.5,9\n1.2,8\n")
    model = Model(NETWORK, "", scaling=Scaling.identity(1), columns=("sales",))
    assert pose(model, window=2, series=tmp_path / "data.csv").setting.start.tolist() == [9, 8]


def test_a_problem_travels_and_varies():
    problem = pickle.loads(pickle.dumps(pose(NETWORK, input=[0.5])))
    assert problem.setting.input == 0.5
    assert replace(problem, input=np.array([2.0])).setting.input == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "does not record its loop"),
        ({"loop": "spin"}, "Unknown loop 'spin'"),
        ({"loop": "window"}, "--window N"),
        ({"window": 0}, "positive whole number"),
        ({"window": 10**9}, "limit"),
        ({"loop": "hold"}, "needs --input"),
        ({"input": "1,2"}, "has 2 value"),
        ({"input": "nan"}, "finite"),
        ({"loop": "carry", "window": 3}, "--window does not apply"),
        ({"loop": "carry", "input": 1}, "--input does not apply"),
        ({"loop": "carry", "series": SERIES}, "how its data were scaled"),
        ({"loop": "carry", "scale": "minmax"}, "Give --series"),
        ({"loop": "carry", "scale": "1:1=0:1"}, "empty"),
        ({"loop": "carry", "scale": "log"}, "Cannot understand"),
        ({"loop": "carry", "series": np.ones((5, 2)), "scale": "none"}, "one --column for each"),
        ({"window": 9, "series": SERIES, "scale": "none"}, "fewer than the window"),
        ({"loop": "carry", "tolerance": 0}, "positive"),
        ({"loop": "carry", "budget": float("nan")}, "--budget"),
        ({"loop": "carry", "only": "both"}, "--only"),
    ],
)
def test_what_is_open_or_wrong_is_named(options, message):
    with pytest.raises(InputError, match=message):
        pose(NETWORK, **options)


def test_loops_that_cannot_be_closed():
    with pytest.raises(InputError, match="many steps at once"):
        pose(lstm(1, 2, 6), window=4)
    with pytest.raises(InputError, match="1 output.* and 3 input"):
        pose(lstm(3, 2, 1), loop="carry")
