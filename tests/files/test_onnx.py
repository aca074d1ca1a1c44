"""ONNX graphs, against ONNX Runtime and the onnx package's own node tests."""

import warnings
from importlib import import_module

import numpy as np
import pytest

from rnnproofs import InputError
from rnnproofs.files import read_model
from rnnproofs.networks import simulate

onnx = pytest.importorskip("onnx")
helper = onnx.helper


def single_node(path, node, arrays):
    """A model of one node, whose inputs after the first are constants."""
    names = [name for name in node.input if name]
    constants = list(map(onnx.numpy_helper.from_array, arrays[1:], names[1:]))
    graph = helper.make_graph(
        [node],
        "test",
        [helper.make_tensor_value_info(names[0], onnx.TensorProto.FLOAT, arrays[0].shape)],
        [helper.make_empty_tensor_value_info(name) for name in node.output if name],
        constants,
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
    return path


@pytest.mark.parametrize("kind", ["RNN", "GRU", "LSTM"])
def test_the_onnx_node_tests(tmp_path, kind):
    registered = import_module("onnx.backend.test.case.node")._NodeTestCases
    import_module(f"onnx.backend.test.case.node.{kind.lower()}")
    cases = [case for case in registered if case.model.graph.node[0].op_type == kind]
    assert len(cases) >= 4
    for case in cases:
        (node,), (inputs, outputs) = case.model.graph.node, case.data_sets[0]
        options = {item.name: helper.get_attribute_value(item) for item in node.attribute}
        path = single_node(tmp_path / "case.onnx", node, inputs)
        if options.get("direction", b"forward") != b"forward":
            with pytest.raises(InputError, match=options["direction"].decode()):
                read_model(path)
            continue
        sequences = inputs[0] if options.get("layout") else inputs[0].swapaxes(0, 1)
        network = read_model(path).network
        last = np.array([simulate(network, sequence)[0][-1] for sequence in sequences])
        expected = outputs[1 if node.output[0] else 0].reshape(last.shape)
        assert last == pytest.approx(expected, rel=1e-5, abs=1e-6), case.name


def random_node(path, kind, **options):
    rows = {"RNN": 3, "GRU": 9, "LSTM": 12}[kind]
    shapes = {"X": (5, 1, 2), "W": (1, rows, 2), "R": (1, rows, 3), "B": (1, 2 * rows)}
    names = list(shapes)
    if options.pop("peepholes", False):
        shapes["P"], names = (1, 9), [*names, "", "", "", "P"]
    generator = np.random.default_rng(1)
    arrays = [generator.normal(size=shape).astype("float32") for shape in shapes.values()]
    node = helper.make_node(kind, names, ["Y"], hidden_size=3, **options)
    return single_node(path, node, arrays), arrays[0]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("RNN", {"activations": ["Relu"]}),
        ("GRU", {"linear_before_reset": 0}),
        ("GRU", {"linear_before_reset": 1}),
        ("LSTM", {}),
        ("LSTM", {"peepholes": True}),
        (
            "LSTM",
            {
                "activations": ["HardSigmoid", "Relu", "Relu"],
                "activation_alpha": [0.2],
                "activation_beta": [0.5],
            },
        ),
    ],
)
def test_nodes_match_onnx_runtime(tmp_path, kind, options):
    runtime = pytest.importorskip("onnxruntime")
    path, x = random_node(tmp_path / "node.onnx", kind, **options)
    (expected,) = runtime.InferenceSession(path).run(None, {"X": x})
    outputs, _ = simulate(read_model(path).network, x[:, 0])
    assert outputs == pytest.approx(expected[:, 0, 0], rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clip": 1.0}, "clip"),
        ({"input_forget": 1}, "input_forget"),
        ({"direction": "reverse"}, "reverse"),
        ({"activations": ["Sigmoid", "Softsign", "Softsign"]}, "Softsign"),
        ({"activations": ["Sigmoid", "Tanh", "Relu"]}, "two different activations"),
    ],
)
def test_options_that_we_do_not_model(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read_model(random_node(tmp_path / "node.onnx", "LSTM", **options)[0])


@pytest.fixture
def models():
    return import_module("tests.files.torch_models")


def exported(models, module, path, dynamo=False, batch=1, **options):
    if dynamo:
        pytest.importorskip("onnxscript")
    example = (models.torch.zeros(batch, len(models.ROWS), 2),)
    with warnings.catch_warnings(action="ignore"):
        models.torch.onnx.export(module.eval(), example, path, dynamo=dynamo, **options)
    return path


@pytest.mark.parametrize("dynamo", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("kind", "options", "batch"),
    [
        ("RNN", {"num_layers": 2}, 1),
        ("RNN", {"nonlinearity": "relu", "bias": False}, 3),
        ("GRU", {"num_layers": 2}, 2),
        ("LSTM", {"num_layers": 2}, 1),
    ],
)
def test_pytorch_exports(tmp_path, models, dynamo, kind, options, batch):
    nn = models.nn
    head = nn.Sequential(nn.Linear(4, 5), nn.ReLU(), nn.Dropout(), nn.Linear(5, 2), nn.Sigmoid())
    module = models.Forecaster(models.recurrent(kind, **options), head)
    model = read_model(exported(models, module, tmp_path / "model.onnx", dynamo, batch))
    models.assert_same(model, module)
    assert model.window == len(models.ROWS)


def test_the_window_is_known_only_for_a_fixed_length_and_one_prediction(tmp_path, models):
    core, path = models.recurrent("GRU", num_layers=2), tmp_path / "model.onnx"
    last_state = models.Forecaster(core, pick=lambda sequence, state: state[-1])
    each_step = models.Forecaster(core, pick=lambda sequence, state: sequence)
    for module, free, window in [
        (last_state, [0], len(models.ROWS)),
        (last_state, [0, 1], None),
        (each_step, [], None),
    ]:
        exported(models, module, path, input_names=["x"], dynamic_axes={"x": free})
        models.assert_same(read_model(path), module)
        assert read_model(path).window == window


@pytest.mark.parametrize(
    ("pick", "message"),
    [
        (lambda sequence, state: sequence.mean(1), "ReduceMean"),
        (lambda sequence, state: sequence[:, 0], "skips or reorders"),
        (lambda sequence, state: state[1][0], "cell state"),
        (lambda sequence, state: sequence[:, -1] + sequence[:, -2], "skip connection"),
        (lambda sequence, state: sequence[:, -2:, :2].flatten(1), "several steps at once"),
    ],
)
def test_other_graphs_are_refused(tmp_path, models, pick, message):
    module = models.Forecaster(models.recurrent("LSTM"), pick=pick)
    with pytest.raises(InputError, match=message):
        read_model(exported(models, module, tmp_path / "model.onnx"))


def test_a_forgotten_batch_first_is_named(tmp_path, models):
    module = models.Forecaster(models.nn.LSTM(2, 4))
    with pytest.raises(InputError, match="batch_first"):
        read_model(exported(models, module, tmp_path / "model.onnx"))
