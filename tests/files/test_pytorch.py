"""State dicts and live modules, against PyTorch's own forward pass."""

import argparse

import numpy as np
import pytest

from rnnproofs import InputError
from rnnproofs.files import read_model
from tests.files.torch_models import Cells, Forecaster, assert_same, nn, recurrent, torch

pytestmark = pytest.mark.filterwarnings("ignore:LSTM with projections")
KINDS = [
    ("RNN", {}),
    ("RNN", {"nonlinearity": "relu", "num_layers": 2}),
    ("GRU", {"num_layers": 3}),
    ("GRU", {"bias": False}),
    ("LSTM", {"num_layers": 2, "dropout": 0.5}),
    ("LSTM", {"num_layers": 2, "proj_size": 3, "bias": False}),
]


def saved(tensors, path):
    if path.suffix == ".npz":
        np.savez(path, **tensors)
    elif path.suffix == ".safetensors":
        pytest.importorskip("safetensors.torch").save_file(tensors, path)
    else:
        torch.save(tensors, path)
    return path


@pytest.mark.parametrize("suffix", [".pt", ".npz", ".safetensors"])
@pytest.mark.parametrize(("kind", "options"), KINDS)
def test_files_match_pytorch(tmp_path, suffix, kind, options):
    module = Forecaster(recurrent(kind, **options))
    path = saved(module.state_dict(), tmp_path / f"model{suffix}")
    assert_same(read_model(path, activation=options.get("nonlinearity", "tanh")), module)


@pytest.mark.parametrize(("kind", "options"), KINDS)
def test_live_modules_need_no_option(kind, options):
    head = nn.Sequential(nn.ReLU(), nn.LazyLinear(5), nn.Tanh(), nn.Linear(5, 2), nn.Hardsigmoid())
    module = Forecaster(recurrent(kind, **options), head)
    module(torch.zeros(1, 1, 2))
    assert_same(read_model(module), module)
    assert_same(read_model([module.core, module.out]), module)
    functions = "relu,tanh,hard_sigmoid"
    activation = options.get("nonlinearity", "tanh")
    assert_same(
        read_model(module.state_dict(), activation=activation, head_activation=functions), module
    )


@pytest.mark.parametrize("cell", ["RNNCell", "GRUCell", "LSTMCell"])
def test_cells(cell):
    module = Cells(getattr(nn, cell))
    assert_same(read_model(module), module)
    assert_same(read_model(module.state_dict(), activation="tanh"), module)


@pytest.mark.parametrize("suffix", [".pt", ".safetensors"])
def test_bfloat16_is_exact(tmp_path, suffix):
    module = Forecaster(recurrent("GRU")).bfloat16()
    model = read_model(saved(module.state_dict(), tmp_path / f"model{suffix}"))
    assert_same(model, module.float())


def test_checkpoint_from_a_gpu_with_optimiser_and_notes(tmp_path, monkeypatch):
    module = Forecaster(recurrent("LSTM"))
    optimiser = torch.optim.Adam(module.parameters())
    module(torch.ones(1, 3, 2)).sum().backward()
    optimiser.step()
    content = {
        "epoch": 3,
        "loss": np.float64(0.5),
        "mean": np.zeros(2),
        "args": argparse.Namespace(lr=0.1),
        "optimizer": optimiser.state_dict(),
        "model": {f"module.{name}": value for name, value in module.state_dict().items()},
    }
    monkeypatch.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
    for zipped in (True, False):
        torch.save(content, tmp_path / "run.pth", _use_new_zipfile_serialization=zipped)
        assert_same(read_model(tmp_path / "run.pth"), module)


def test_modules_saved_apart_are_joined_but_two_models_are_not():
    module = Forecaster(recurrent("GRU"))
    assert_same(read_model({"a": module.core.state_dict(), "b": module.out.state_dict()}), module)
    with pytest.raises(InputError, match="several models: model, ema"):
        read_model({"model": module.state_dict(), "ema": module.state_dict()})


def test_an_order_that_the_file_does_not_settle_is_asked_for(tmp_path):
    module = nn.Module()
    module.enter, module.core, module.out = nn.Linear(2, 3), nn.GRU(3, 4), nn.Linear(4, 2)
    module.forward = lambda x: module.out(module.core(module.enter(x[0]).relu())[0])
    path = saved(module.state_dict(), tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="--layers enter,core,out"):
        read_model(path, head_activation="relu")
    assert_same(read_model(path, head_activation="relu", layers="enter,core,out"), module)
    assert_same(read_model(module.state_dict(), head_activation="relu"), module)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (lambda: nn.GRU(4, 2, bidirectional=True), "extra is bidirectional"),
        (lambda: nn.MultiheadAttention(4, 1), "attention.*extra.in_proj_weight"),
        (lambda: nn.Conv1d(2, 2, 3), "convolution.*extra.weight"),
        (lambda: nn.BatchNorm1d(4), "normalisation.*extra.running_mean"),
        (lambda: nn.LayerNorm(4), "extra.weight"),
        (lambda: nn.Linear(2, 2), "what lies between the dense layers out, extra"),
    ],
)
def test_other_layers_are_refused_by_name(extra, message):
    module = Forecaster(recurrent("GRU"))
    module.extra = extra()
    with pytest.raises(InputError, match=message):
        read_model(module.state_dict())


@pytest.mark.parametrize(
    "pick",
    [
        lambda sequence, state: sequence.mean(1),
        lambda sequence, state: sequence[:, 0],
        lambda sequence, state: nn.functional.gelu(sequence[:, -1]),
    ],
)
def test_a_forward_that_does_something_else_is_refused(pick):
    with pytest.raises(InputError, match="forward"):
        read_model(Forecaster(recurrent("GRU"), pick=pick))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda x: x, lambda y: y.clamp(max=50)),
        (lambda x: x, lambda y: y.clamp(min=-50)),
        (lambda x: x[:, -30:], lambda y: y),
        (lambda x: x.clamp(-20, 20), lambda y: y),
    ],
)
def test_a_forward_that_differs_only_on_other_data_is_refused(before, after):
    class Guarded(Forecaster):
        def forward(self, x):
            return after(super().forward(before(x)))

    with pytest.raises(InputError, match="forward"):
        read_model(Guarded(recurrent("GRU")))


def test_a_forgotten_batch_first_is_named():
    class Transposing(Forecaster):
        def forward(self, x):
            return super().forward(x.transpose(0, 1))

    with pytest.raises(InputError, match="batch_first"):
        read_model(Forecaster(nn.LSTM(2, 4)))
    right = Transposing(nn.LSTM(2, 4), pick=lambda sequence, state: sequence[-1])
    assert_same(read_model(right), right)
    assert read_model(Forecaster(right.core, right.out, right.pick)).network.inputs == 2


def test_a_chain_keeps_a_reused_activation_and_runs_the_users_own_modules():
    class LastStep(nn.Module):
        def forward(self, pair):
            return pair[0][:, -1]

    squash = nn.Tanh()
    core, head = recurrent("LSTM"), [nn.Linear(4, 3), squash, nn.Linear(3, 2), squash]
    module = nn.Sequential(core, LastStep(), *head)
    assert_same(read_model(module), module)
    assert_same(read_model([core, *head]), module)
    with pytest.raises(InputError, match="is a GELU"):
        read_model([core, nn.GELU()])


def test_a_module_that_cannot_be_run_is_read_from_its_weights(capsys):
    module = Forecaster(recurrent("RNN", nonlinearity="relu"))
    module.last_state = module(torch.ones(1, 2, 2))  # Part of a graph, so it cannot be copied.
    assert_same(read_model(module), module)
    assert "read like its state dict" in capsys.readouterr().err


def test_a_damaged_weight_fails_its_checksum(tmp_path):
    tensors = Forecaster(recurrent("GRU")).state_dict()
    path = saved(tensors, tmp_path / "model.pt")
    path.write_bytes(path.read_bytes().replace(tensors["out.bias"].numpy().tobytes(), bytes(8)))
    with pytest.raises(InputError, match="wrong checksum"):
        read_model(path)


def test_a_pickled_module_is_never_loaded(tmp_path):
    torch.save(recurrent("GRU"), tmp_path / "whole.pt")
    with pytest.raises(InputError, match="pickled torch.nn.*GRU.*state_dict"):
        read_model(tmp_path / "whole.pt")
