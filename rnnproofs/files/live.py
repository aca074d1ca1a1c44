"""A live PyTorch module, read by watching a copy of it run.

Some runs show the order of the layers and the activations between them. Others check the reading.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from rnnproofs.files.layers import SUPPORTED, Dense, Layer, Pointwise, assemble, widths
from rnnproofs.files.pytorch import Unrecorded, find_modules, from_state_dict
from rnnproofs.files.tensors import state_dict_in
from rnnproofs.networks import Floats, Model, simulate
from rnnproofs.networks.evaluate import activate_floats
from rnnproofs.networks.loops import MAX_WINDOW
from rnnproofs.support import InputError, notice, require

Stacks = dict[str, list[Layer]]

_STEPS = 5
# Both signs tell the activations apart, and large values show a clamp.
_INJECTED = (-2.0, 2.0, -1e6, 1e6)
_FUNCTIONS = {"ReLU": "relu", "Tanh": "tanh", "Sigmoid": "logistic", "Hardsigmoid": "hard_sigmoid"}
_KNOWN = (
    *("Linear", "RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell", *_FUNCTIONS),
    *("Dropout", "Dropout1d", "AlphaDropout", "Identity", "Flatten", "Sequential", "ModuleList"),
)


class _Run(NamedTuple):
    """The last row that each layer took and gave, in order of use; `fed` is all the first took."""

    seen: dict[str, tuple[Floats, Floats]]
    fed: Floats
    output: Floats
    output_rows: int
    batch_first: bool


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
    stacks: Stacks = {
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
            if model := _as_watched(root, stacks, size, weights):
                return model
        notice("The module does not run on a sequence alone, so it is read like its state dict.")
    recorded = {getattr(part, "nonlinearity", None) for part in parts.values()} - {None}
    if len(recorded) == 1:
        given = replace(given, activation=recorded.pop())
    return from_state_dict(weights, given, ordered=True)


def _as_watched(
    root: Any, stacks: Stacks, size: int, weights: Mapping[str, Floats]
) -> Model | None:
    """The model that `forward` computes on sequences of `size` values, if it runs on them."""
    generator = np.random.default_rng(0)
    rows = generator.normal(0, 3, (_STEPS, size))
    layouts = [True]
    if not all(getattr(part, "batch_first", True) for part in root.modules()):
        layouts = [False, True]
    runs = [run for first in layouts if (run := _watch(root, stacks, rows, first))]
    if not runs:
        return None
    # A forward that picks its last step gives one row in the layout that it was written for.
    plain = min(runs, key=lambda run: run.output_rows > 1)
    watch = partial(_watch, root, stacks, batch_first=plain.batch_first)
    injected = [run for scale in _INJECTED if (run := watch(rows, inject=scale))]
    if len(injected) < len(_INJECTED):
        return None
    model = assemble(_as_run(stacks, injected), weights)
    fits = model.network.inputs == size
    if not fits or not _close(simulate(model.network, rows)[0][-1], plain.output):
        hint = " Is batch_first=True missing?" * (len(layouts) > 1 and plain.batch_first)
        raise InputError(
            f"The module's forward does not compute {model.description} from a zero state.{hint} "
            f"{SUPPORTED}"
        )
    long = generator.normal(0, 1000, (MAX_WINDOW + 1, size))
    if (run := watch(long, inject=1)) and not _close(long, run.fed):
        raise InputError(
            f"The module's forward cuts or changes its input: its first layer took "
            f"{len(run.fed):,} rows of {len(long):,}. If it only keeps the last N, give its "
            "state_dict() and window=N."
        )
    return model


def _watch(
    root: Any, names: Stacks, rows: Floats, batch_first: bool, inject: float = 0
) -> _Run | None:
    """Run a copy on the rows, if it will. The user's module keeps its mode, device and state.

    With `inject`, each layer gives fixed values of about that size instead of its own.
    """
    torch = require("torch", "torch")
    seen: dict[str, tuple[Floats, Floats]] = {}
    fed: list[Floats] = []

    def injected(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(injected, value))
        return torch.zeros_like(value) + inject * torch.arange(value.shape[-1]).cos()

    def watch(name: str, _: Any, takes: Any, gives: Any) -> Any:
        gives = injected(gives) if inject else gives
        seen[name] = _rows(takes)[-1], _rows(gives)[-1]
        if name == next(iter(seen)):
            fed.append(_rows(takes))
        return gives

    sequence = torch.tensor(rows[None] if batch_first else rows[:, None])
    for precision in (torch.float64, torch.float32):
        seen.clear()
        fed.clear()
        try:
            twin = copy.deepcopy(root).to("cpu", precision).eval()
            for name in names:
                twin.get_submodule(name).register_forward_hook(partial(watch, name))
            with torch.no_grad():
                output = _rows(twin(sequence.to(precision)))
        except Exception:  # The user's forward may want other arguments, shapes or precision.
            continue
        if seen:
            size = len(list(seen.values())[-1][1])
            return _Run(seen, np.vstack(fed), output[-1, -size:], output.size // size, batch_first)
    return None


def _rows(value: Any) -> Floats:
    tensor = value[0] if isinstance(value, tuple | list) else value
    return tensor.reshape(-1, tensor.shape[-1] if tensor.ndim else 1).double().numpy().copy()


def _as_run(stacks: Stacks, runs: list[_Run]) -> list[Layer]:
    """The layers in their order of use, each with the function that fits all the runs."""
    layers: list[Layer] = []
    names = list(runs[0].seen)
    for name, following in zip_longest(names, names[1:]):
        layers += stacks[name]
        gives = np.hstack([run.seen[name][1] for run in runs])
        taken = np.hstack([run.seen[following][0] if following else run.output for run in runs])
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


def _close(ours: Floats, theirs: Floats) -> bool:
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-4, atol=1e-5)
