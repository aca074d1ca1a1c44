"""Bad model files get one message that names the cause."""

import numpy as np
import pytest

from rnnproofs import InputError
from rnnproofs.files import layers, read_model, tensors
from rnnproofs.networks import elman, lstm, simulate

WEIGHTS = dict(lstm(1, 3, 1).randomised(0).weights)


def test_an_npz_gives_the_network_back(tmp_path):
    np.savez(tmp_path / "net.npz", **WEIGHTS)
    model = read_model(tmp_path / "net.npz")
    expected, _ = simulate(lstm(1, 3, 1).with_weights(WEIGHTS), [1.0, -2.0, 0.5])
    assert simulate(model.network, [1.0, -2.0, 0.5])[0] == pytest.approx(expected, abs=1e-15)
    assert model.description == "1 input -> LSTM rnn (3 units, tanh) -> dense fc (1 unit, linear)"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fc.bias": np.array([np.nan])}, "fc.bias holds NaN"),
        ({"fc.weight": np.zeros((1, 36))}, r"fc.weight has shape \(1, 36\)"),
        ({"rnn.weight_hh_l0": np.zeros((6, 3))}, "rnn.weight_hh_l0 has shape"),
        ({"rnn.bias_ih_l0": np.zeros(1)}, "rnn.bias_ih_l0 has shape"),
        ({"rnn.weight_ih_l0": None}, "rnn.weight_ih_l0 is missing"),
        ({"rnn.bias_hh_l0": None}, "rnn.bias_hh_l0 is missing"),
        ({"rnn.weight_hh_l2": np.zeros((12, 3))}, "do not model: rnn.weight_hh_l2"),
        ({"h0": np.zeros(3)}, "do not model: h0"),
        ({"fc.bias": np.array([1j])}, "fc.bias has type complex"),
        ({"fc.bias": np.array([{}])}, "Cannot read"),
    ],
)
def test_bad_tensors_are_named(tmp_path, change, message):
    changed = {name: values for name, values in (WEIGHTS | change).items() if values is not None}
    np.savez(tmp_path / "net.npz", **changed)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "net.npz")


def test_activations_are_asked_for_and_never_ignored():
    with pytest.raises(InputError, match="--activation tanh"):
        read_model(elman(1, 2, 1).weights)
    with pytest.raises(InputError, match="always use tanh"):
        read_model(WEIGHTS, activation="relu")
    with pytest.raises(InputError, match="Unknown activation 'gelu'"):
        read_model(WEIGHTS, head_activation="gelu")


@pytest.mark.parametrize("suffix", [".npz", ".pt", ".h5", ".keras", ".onnx", ".safetensors"])
@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04cut", b"\x89HDF\r\n\x1a\n", b"a,b\n1,2\n", b"\x08\0\0\0\0\0\0\0{"]
)
def test_damaged_files(tmp_path, suffix, content):
    path = tmp_path / f"model{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError, match="model|package"):
        read_model(path)


def test_size_limits(tmp_path, monkeypatch):
    with (tmp_path / "big.pt").open("wb") as file:
        file.truncate(layers.MAX_BYTES + 1)
    with pytest.raises(InputError, match="too large"):
        read_model(tmp_path / "big.pt")
    np.savez_compressed(tmp_path / "packed.npz", padding=np.zeros(10**5), **WEIGHTS)
    monkeypatch.setattr(tensors, "MAX_BYTES", 10**5)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_model(tmp_path / "packed.npz")
