"""A live PyTorch module, read by watching a copy of it run.

One run shows the order of the layers and the activations between them. Another checks the reading.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rnnproofs.files.layers import SUPPORTED, Dense, Layer, Pointwise, assemble, widths
from rnnproofs.files.pytorch import Unrecorded, find_modules, from_state_dict
from rnnproofs.files.tensors import state_dict_in
from rnnproofs.networks import Floats, Model, simulate
from rnnproofs.networks.evaluate import activate_floats
from rnnproofs.support import InputError, notice, require

_STEPS = 5
_FUNCTIONS = {"ReLU": "relu", "Tanh": "tanh", "Sigmoid": "logistic", "Hardsigmoid": "hard_sigmoid"}
_KNOWN = (
    *("Linear", "RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell", *_FUNCTIONS),
    *("Dropout", "Dropout1d", "AlphaDropout", "Identity", "Flatten", "Sequential", "ModuleList"),
)


class _Run(NamedTuple):
    """The last row that each layer took and gave, in order of use, and the last output."""

    seen: dict[str, tuple[Floats, Floats]]
    output: Floats


def from_module(module: Any, given: Unrecorded) -> Model:
    """The model that a module computes. A list of modules means each feeding the next."""
    torch = require("torch", "torch")
    root = torch.nn.Sequential(*module) if isinstance(module, list | tuple) else module
    weights = state_dict_in(root.state_dict())
    modules, parts = find_modules(weights), dict(root.named_modules(remove_duplicate=False))
    kinds = {name: type(part).__name__ for name, part in parts.items()}
    for name, kind in kinds.items():
        built_in = type(parts[name]).__module__.startswith("torch.nn")
        if built_in and kind not in (*_KNOWN, "Module", "ModuleDict") and not kind.endswith("Loss"):
            raise InputError(f"The module {name or 'given'} is a {kind}. {SUPPORTED}")
    stacks: dict[str, list[Layer]] = {
        name: [
            replace(layer, activation=getattr(parts[name], "nonlinearity", layer.activation))
            for layer in layers
        ]
        for name, layers in modules.items()
    }
    if all(kind in _KNOWN for kind in kinds.values()):
        functions = {n: [Pointwise(_FUNCTIONS[k])] for n, k in kinds.items() if k in _FUNCTIONS}
        if functions and given.head_activations:
            raise InputError("These modules include their activations. Leave out head_activation.")
        if not given.head_activations:
            chain = (stacks.get(name) or functions.get(name, []) for name in parts)
            return assemble([layer for layers in chain for layer in layers], weights)
    else:
        for size in dict.fromkeys(widths(layers[0], weights)[0] for layers in modules.values()):
            rows = np.random.default_rng(0).normal(0, 3, (_STEPS, size))
            plain, injected = (_watch(root, stacks, rows, inject) for inject in (False, True))
            if plain and injected:
                return _checked(assemble(_as_run(stacks, injected), weights), rows, plain.output)
        notice("The module does not run on a sequence alone, so it is read like its state dict.")
    recorded = {getattr(part, "nonlinearity", None) for part in parts.values()} - {None}
    if len(recorded) == 1:
        given = replace(given, activation=recorded.pop())
    return from_state_dict(weights, given, ordered=True)


def _watch(root: Any, names: Mapping[str, Any], rows: Floats, inject: bool) -> _Run | None:
    """Run a copy on the rows, if it will. The user's module keeps its mode, device and state.

    With `inject`, each layer gives fixed values of both signs, on which no two activations agree.
    """
    torch = require("torch", "torch")
    seen: dict[str, tuple[Floats, Floats]] = {}

    def injected(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(injected, value))
        return torch.zeros_like(value) - 2 * torch.arange(value.shape[-1]).cos()

    def watch(name: str, _: Any, takes: Any, gives: Any) -> Any:
        gives = injected(gives) if inject else gives
        seen[name] = _last_row(takes), _last_row(gives)
        return gives

    batch_first = all(getattr(part, "batch_first", True) for part in root.modules())
    sequence = torch.tensor(rows[None] if batch_first else rows[:, None])
    for precision in (torch.float64, torch.float32):
        seen.clear()
        try:
            twin = copy.deepcopy(root).to("cpu", precision).eval()
            for name in names:
                twin.get_submodule(name).register_forward_hook(partial(watch, name))
            with torch.no_grad():
                output = _last_row(twin(sequence.to(precision)))
        except Exception:  # The user's forward may want other arguments, shapes or precision.
            continue
        if seen:
            return _Run(seen, output[-len(list(seen.values())[-1][1]) :])
    return None


def _last_row(value: Any) -> Floats:
    tensor = value[0] if isinstance(value, tuple | list) else value
    return np.array(tensor.reshape(-1, tensor.shape[-1] if tensor.ndim else 1)[-1].tolist())


def _as_run(stacks: dict[str, list[Layer]], run: _Run) -> list[Layer]:
    layers: list[Layer] = []
    taken_next = [takes for takes, _ in run.seen.values()][1:] + [run.output]
    for (name, (_, gives)), taken in zip(run.seen.items(), taken_next):
        layers += stacks[name]
        results = {"identity": gives} | {f: activate_floats(f, gives) for f in _FUNCTIONS.values()}
        function = next((f for f, values in results.items() if _close(values, taken)), None)
        if function is None:
            raise InputError(
                f"After {name}, forward does something that we do not model. {SUPPORTED}"
            )
        if isinstance(layers[-1], Dense):
            layers[-1] = replace(layers[-1], activation=function)
        elif function != "identity":
            layers.append(Pointwise(function))
    return layers


def _checked(model: Model, rows: Floats, output: Floats) -> Model:
    fits = model.network.inputs == rows.shape[1]
    if not fits or not _close(simulate(model.network, rows)[0][-1], output):
        raise InputError(
            f"The module's forward does not compute {model.description} from a zero state. "
            f"{SUPPORTED}"
        )
    return model


def _close(ours: Floats, theirs: Floats) -> bool:
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-4, atol=1e-5)
