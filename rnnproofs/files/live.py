"""A live PyTorch module, read by watching a copy of it run.

One run shows the order of the layers and the activations between them. Another checks the reading.
"""

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rnnproofs.files.layers import SUPPORTED, Dense, Layer, Pointwise, assemble, widths
from rnnproofs.files.pytorch import Unrecorded, find_modules, from_state_dict
from rnnproofs.files.tensors import state_dict_in
from rnnproofs.networks import Floats, Model, simulate
from rnnproofs.networks.evaluate import activate_floats
from rnnproofs.support import InputError, notice, require

_STEPS = 5
_MODULES = {"ReLU": "relu", "Tanh": "tanh", "Sigmoid": "logistic", "Hardsigmoid": "hard_sigmoid"}
_INERT = ("Dropout", "Dropout1d", "AlphaDropout", "Identity", "Flatten")
_WEIGHTED = ("Linear", "RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell")


def from_module(module: Any, given: Unrecorded) -> Model:
    """The model that a module computes. A list of modules means each feeding the next."""
    torch = require("torch", "torch")
    chained = isinstance(module, list | tuple | torch.nn.Sequential)
    root = torch.nn.Sequential(*module) if isinstance(module, list | tuple) else module
    weights = state_dict_in(root.state_dict())
    modules = find_modules(weights)
    leaves = {name: part for name, part in root.named_modules() if not list(part.children())}
    for name, part in leaves.items():
        kind = type(part).__name__
        if kind not in (*_MODULES, *_INERT, *_WEIGHTED) and not kind.endswith("Loss"):
            raise InputError(f"The module {name or 'given'} is a {kind}. {SUPPORTED}")
    stacks: dict[str, list[Layer]] = {
        name: [
            replace(layer, activation=getattr(leaves[name], "nonlinearity", layer.activation))
            for layer in layers
        ]
        for name, layers in modules.items()
    }
    if chained and not given.head_activations:
        stacks |= {
            name: [Pointwise(_MODULES[type(part).__name__])]
            for name, part in leaves.items()
            if type(part).__name__ in _MODULES
        }
        return assemble([layer for name in leaves for layer in stacks.get(name, [])], weights)
    for size in dict.fromkeys(widths(layers[0], weights)[0] for layers in modules.values()):
        rows = np.random.default_rng(0).normal(0, 3, (_STEPS, size))
        plain = _watch(torch, root, list(modules), rows, inject=False)
        if plain and (injected := _watch(torch, root, list(modules), rows, inject=True)):
            return _checked(assemble(_as_run(stacks, *injected), weights), rows, plain[1])
    notice("The module does not run on a sequence alone, so it is read from its weights.")
    recorded = {getattr(part, "nonlinearity", None) for part in leaves.values()} - {None}
    if len(recorded) == 1:
        given = replace(given, activation=recorded.pop())
    return from_state_dict(weights, given, ordered=True)


def _watch(
    torch: Any, root: Any, names: list[str], rows: Floats, inject: bool
) -> tuple[dict[str, tuple[Floats, Floats]], Floats] | None:
    """What each named module last took and gave, in order of use, and the last output.

    With `inject`, each gives fixed values of both signs, on which no two activations agree.
    """
    twin = copy.deepcopy(root).cpu().double().eval()
    seen: dict[str, tuple[Floats, Floats]] = {}

    def last_row(value: Any) -> Floats:
        tensor = value[0] if isinstance(value, tuple | list) else value
        return (
            tensor.reshape(-1, tensor.shape[-1] if tensor.ndim else 1)[-1].double().numpy().copy()
        )

    def injected(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(injected, value))
        return torch.zeros_like(value) - 2 * torch.arange(value.shape[-1]).cos()

    def watch(name: str, _: Any, takes: Any, gives: Any) -> Any:
        gives = injected(gives) if inject else gives
        seen[name] = last_row(takes), last_row(gives)
        return gives

    for name in names:
        twin.get_submodule(name).register_forward_hook(partial(watch, name))
    batch_first = all(getattr(part, "batch_first", True) for part in twin.modules())
    sequence = torch.tensor(rows[None] if batch_first else rows[:, None])
    for attempt in (lambda: twin(sequence), lambda: twin.float()(sequence.float())):
        seen.clear()
        try:
            with torch.no_grad():
                output = last_row(attempt())
        except Exception:  # The user's forward may want other arguments, or another shape.
            continue
        if seen:
            return seen, output[-len(list(seen.values())[-1][1]) :]
    return None


def _as_run(
    stacks: dict[str, list[Layer]], seen: dict[str, tuple[Floats, Floats]], output: Floats
) -> list[Layer]:
    layers: list[Layer] = []
    taken_next = [takes for takes, _ in seen.values()][1:] + [output]
    for (name, (_, gives)), taken in zip(seen.items(), taken_next):
        layers += stacks[name]
        candidates = {"identity": gives} | {f: activate_floats(f, gives) for f in _MODULES.values()}
        function = next((f for f, values in candidates.items() if _close(values, taken)), None)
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
