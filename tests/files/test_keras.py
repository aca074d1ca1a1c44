"""Keras files: against Keras 3 itself, and in the layout that Keras 2 wrote."""

import json
import os

import numpy as np
import pytest

from rnnproofs import InputError, analyze
from rnnproofs.files import read_model
from rnnproofs.networks import simulate

h5py = pytest.importorskip("h5py")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
ROWS = np.random.default_rng(0).normal(0, 1.5, (6, 2))


@pytest.fixture(scope="module")
def keras():
    pytest.importorskip("torch")
    os.environ.setdefault("KERAS_BACKEND", "torch")
    return pytest.importorskip("keras", minversion="3")


STACKS = {
    "lstm": lambda k: [k.LSTM(3, return_sequences=True), k.Dropout(0.5), k.LSTM(4), k.Dense(2)],
    "hard": lambda k: [k.LSTM(3, "relu", "hard_sigmoid"), k.Dense(2, "sigmoid", use_bias=False)],
    "gru": lambda k: [k.GRU(3), k.Dense(4, "relu"), k.Dense(2), k.Activation("tanh")],
    "gru reset first": lambda k: [k.GRU(3, reset_after=False), k.ReLU(), k.Dense(2)],
    "cell": lambda k: [k.Dense(3), k.RNN(k.GRUCell(3, use_bias=False)), k.Dense(2)],
    "each step": lambda k: [
        k.SimpleRNN(3, "linear", return_sequences=True),
        k.TimeDistributed(k.Dense(2)),
    ],
    "deep": lambda k: [k.SimpleRNN(2), *(k.Dense(2, "tanh") for _ in range(12))],
}


def built(keras, layers, functional):
    value = start = keras.Input(ROWS.shape)
    if not functional:
        return keras.Sequential([start, *layers])
    for layer in layers:
        value = layer(value)
    return keras.Model(start, value)


@pytest.mark.parametrize("functional", [False, True])
@pytest.mark.parametrize("stack", STACKS)
def test_files_match_keras(keras, tmp_path, stack, functional):
    model = built(keras, STACKS[stack](keras.layers), functional)
    generator = np.random.default_rng(1)
    model.set_weights([generator.normal(0, 0.7, each.shape) for each in model.get_weights()])
    model.compile("adam", "mse", metrics=["mae"])
    model.optimizer.build(model.trainable_variables)
    expected = keras.ops.convert_to_numpy(model(ROWS[None])).reshape(-1, 2)[-1]
    for name in ("model.keras", "model.h5"):
        model.save(tmp_path / name)
        ours = read_model(tmp_path / name)
        assert simulate(ours.network, ROWS)[0][-1] == pytest.approx(expected, rel=1e-4, abs=1e-5)
        assert ours.window == (None if stack == "each step" else len(ROWS))


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_a_stateful_model_is_read_from_its_reset_state(keras, tmp_path, name):
    cell = keras.layers.LSTM(3, stateful=True, dropout=0.2)
    model = keras.Sequential([keras.Input(batch_shape=(1, 6, 2)), cell, keras.layers.Dense(2)])
    expected = keras.ops.convert_to_numpy(model(ROWS[None]))[0]
    model.save(tmp_path / name)
    ours = read_model(tmp_path / name)
    assert simulate(ours.network, ROWS)[0][-1] == pytest.approx(expected, abs=1e-5)
    assert ours.window is None


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        (lambda k: [k.Bidirectional(k.LSTM(2))], "is a Bidirectional"),
        (lambda k: [k.Conv1D(2, 2), k.LSTM(2)], "is a Conv1D"),
        (lambda k: [k.LSTM(2, go_backwards=True)], "go_backwards"),
        (lambda k: [k.LSTM(2, return_sequences=True), k.Flatten()], "is a Flatten"),
        (lambda k: [k.LSTM(2), k.RepeatVector(3)], "is a RepeatVector"),
        (lambda k: [k.GRU(2), k.ReLU(max_value=6.0)], "max_value"),
        (lambda k: [k.GRU(2), k.Dense(2, "gelu")], "activation gelu"),
        (lambda k: [k.GRU(2), k.Lambda(lambda x: 2 * x)], "is a Lambda"),
        (lambda k: [k.GRU(2), lambda x: k.Add()([x, k.Dense(2)(x)])], "The Add"),
        (lambda k: [lambda x: k.LSTM(2, return_state=True)(x)[2], k.Dense(2)], "The Dense"),
        (lambda k: [k.GRU(2), lambda x: k.Dropout(0.5)(x, training=True)], "training=True"),
    ],
)
def test_other_models_are_refused_by_name(keras, tmp_path, layers, message):
    built(keras, layers(keras.layers), functional=True).save(tmp_path / "model.keras")
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "model.keras")


def test_a_live_model_and_a_partly_stateful_one_are_refused(keras, tmp_path):
    cells = [keras.layers.GRU(2, stateful=True, return_sequences=True), keras.layers.GRU(1)]
    model = keras.Sequential([keras.Input(batch_shape=(1, 1, 1)), *cells])
    with pytest.raises(InputError, match="model.save"):
        read_model(model)
    model.save(tmp_path / "model.keras")
    with pytest.raises(InputError, match="stateful and others are not"):
        read_model(tmp_path / "model.keras")


def test_a_window_given_as_the_features_of_one_step(keras, tmp_path):
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((1, 3)), keras.layers.LSTM(4), keras.layers.Dense(1)])
    model.save(path := tmp_path / "model.keras")
    with pytest.raises(InputError, match="give --window 3"):
        analyze(path)
    values = [0.3, -2.0, 1.0, 0.5]
    result = analyze(path, window=3, series=values, scale="none", budget=600)
    for _ in result.forecast:
        values.append(keras.ops.convert_to_numpy(model(np.array([[values[-3:]]]))).item())
    assert result.forecast[:, 0] == pytest.approx(values[4:], abs=1e-6)
    assert result.complete and result.fate.kind == "fixed-point"


def legacy_gru(path, version="2.1.4", **options):
    """One GRU unit as Keras 2.1 saved it, with no reset_after."""
    config = {"name": "gru", "batch_input_shape": [None, 3, 1], "activation": "tanh"}
    config |= {"recurrent_activation": "hard_sigmoid", **options}
    tensors = {
        "kernel": [[1.0, -0.5, 2.0]],
        "recurrent": [[0.3, 0.7, -1.5]],
        "bias": [0.1, 0.2, 0.4],
    }
    with h5py.File(path, "w") as file:
        layers = [{"class_name": "GRU", "config": config}]
        file.attrs["model_config"] = json.dumps({"class_name": "Sequential", "config": layers})
        file.attrs["keras_version"] = np.bytes_(version)
        group = file.create_group("model_weights/gru")
        group.attrs["weight_names"] = np.array([f"gru/{name}:0" for name in tensors], dtype="S")
        for name, values in tensors.items():
            group[f"gru/{name}:0"] = values
    return path


@pytest.mark.parametrize(("version", "slope"), [("2.1.4", 0.2), ("2.2.4-tf", 0.2), ("3.0", 1 / 6)])
def test_the_hard_sigmoid_follows_the_version(tmp_path, version, slope):
    model = read_model(legacy_gru(tmp_path / "old.h5", version))
    h = 0.0
    for x in (0.5, -1.0, 4.0):
        z, r = np.clip(slope * np.array([x + 0.3 * h + 0.1, -x / 2 + 0.7 * h + 0.2]) + 0.5, 0, 1)
        h = z * h + (1 - z) * np.tanh(2 * x - 1.5 * r * h + 0.4)
    assert simulate(model.network, [0.5, -1.0, 4.0])[0][-1, 0] == pytest.approx(h, abs=1e-14)
    assert model.window == 3


def test_files_that_do_not_determine_the_model(tmp_path):
    path = tmp_path / "old.h5"
    with pytest.raises(InputError, match="Keras 1.2.2"):
        read_model(legacy_gru(path, "1.2.2"))
    with pytest.raises(InputError, match="time_major"):
        read_model(legacy_gru(path, time_major=True))
    with h5py.File(legacy_gru(path), "a") as file:
        file["model_weights/gru/gain"] = [2.0]
    with pytest.raises(InputError, match="no layer uses.*gain"):
        read_model(path)
    with h5py.File(legacy_gru(path), "a") as file:
        file.create_dataset("model_weights/gru/huge", (10**6, 10**6), "f4", chunks=True)
    with pytest.raises(InputError, match="too large"):
        read_model(path)
    with h5py.File(path, "a") as file:
        del file.attrs["model_config"]
    with pytest.raises(InputError, match="no architecture"):
        read_model(path)
