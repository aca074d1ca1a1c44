import json
import random

import numpy as np
import pytest

from rnnproofs import InputError
from rnnproofs.files.saved import load_saved, save_model
from rnnproofs.networks import Model, Scaling, carry, encode_network, forecast, lstm


@pytest.fixture
def model():
    scaling = Scaling(np.array([1e12 / 3, -0.1]), np.array([1e-9 / 7, 3.0]))
    state, extremes = np.array([0.1, -1 / 3, 5e-324, 0.7]), np.array([[0.1, 0.2], [0.3, 0.4]])
    return Model(
        lstm(2, 2, 2).randomised(1), "an LSTM", None, scaling, state, ("é", "=b"), extremes
    )


def test_a_saved_model_comes_back_exactly(model, tmp_path):
    save_model(model, tmp_path / "m.json")
    loaded = load_saved(tmp_path / "m.json")
    assert encode_network(loaded.network) == encode_network(model.network)
    assert loaded.scaling.offset.tolist() == model.scaling.offset.tolist()
    assert loaded.scaling.factor.tolist() == model.scaling.factor.tolist()
    assert loaded.state.tolist() == model.state.tolist()
    assert loaded.data_range.tolist() == model.data_range.tolist()
    assert (loaded.columns, loaded.description) == (model.columns, model.description)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format": 2}, "format 2"),
        ({"kind": "other"}, "kind"),
        ({"state": [0.0]}, "state must be 4 finite"),
        ({"scaling": {"offset": [0, 0], "factor": [1, 0]}}, "factor of zero"),
        ({"columns": ["a"]}, "1 columns"),
    ],
)
def test_damage_is_named(model, tmp_path, change, said):
    path = tmp_path / "m.json"
    save_model(model, path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=said):
        load_saved(path)


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00", b"[" * 100_000, b"[1]", b"9" * 5000])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(InputError, match="saved model"):
        load_saved(tmp_path / "m.json")


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def test_damaged_models_work_or_are_refused(model, tmp_path):
    path = tmp_path / "m.json"
    save_model(model, path)
    original, generator, refused = path.read_text(), random.Random(0), 0
    junk = [
        None,
        True,
        -1,
        0,
        10**6,
        10**400,
        0.5,
        float("nan"),
        "",
        "input",
        [],
        [[]],
        {},
        [1, [2]],
    ]
    for _ in range(600):
        data = json.loads(original)
        holder, key = generator.choice(list(places(data)))
        if generator.random() < 0.2:
            del holder[key]
        else:
            holder[key] = generator.choice(junk)
        path.write_text(json.dumps(data))
        try:
            loaded = load_saved(path)
        except InputError:
            refused += 1
        else:
            assert forecast(carry(loaded.network), 1, loaded.state).shape == (1, 2)
    assert 100 < refused < 600
