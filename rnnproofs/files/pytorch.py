"""A PyTorch state dict as a stack of layers. What it does not record must be given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import pairwise, permutations

from rnnproofs.files.layers import (
    GATES,
    MAX_LAYERS,
    SUPPORTED,
    Dense,
    Layer,
    Pointwise,
    Recurrent,
    assemble,
    check_size,
    matrix_shape,
    widths,
)
from rnnproofs.networks import Floats, Model
from rnnproofs.networks.cells import Tensors
from rnnproofs.support import InputError

ACTIVATIONS = {
    **{name: name for name in ("tanh", "relu", "logistic", "hard_sigmoid", "identity")},
    "sigmoid": "logistic",
    "hardsigmoid": "hard_sigmoid",
    "linear": "identity",
    "none": "identity",
}
MAX_PERMUTED = 7
Module = list[Recurrent] | list[Dense]


@dataclass(frozen=True)
class Unrecorded:
    """What a state dict leaves out, as far as the user has told us."""

    activation: str | None = None
    head_activations: tuple[str, ...] = ()
    order: tuple[str, ...] = ()


def from_state_dict(weights: Mapping[str, Floats], given: Unrecorded, ordered: bool) -> Model:
    """The model with these tensors. `ordered` says that they come in the order of definition."""
    modules = find_modules(weights)
    order = _checked_order(modules, given.order) or find_order(modules, weights, ordered)
    layers = [layer for name in order for layer in modules[name]]
    return assemble(_with_head(_with_activation(layers, given.activation), given), weights)


def find_modules(weights: Mapping[str, Floats]) -> dict[str, Module]:
    """Each module's layers, by the module's name. Every tensor must belong to one."""
    modules: dict[str, Module] = {}
    for name, values in weights.items():
        module, _, leaf = name.rpartition(".")
        prefix = name.removesuffix(leaf)
        if leaf.endswith("_reverse"):
            raise InputError(
                f"The layer {module} is bidirectional ({name}): it reads the future, so it has "
                f"no step-by-step dynamics. {SUPPORTED}"
            )
        bias = f"{prefix}bias" if f"{prefix}bias" in weights else None
        # Only its name and its lack of a bias tell a lookup table from a dense layer.
        if leaf == "weight" and values.ndim == 2 and (bias or "emb" not in module.lower()):
            modules[module] = [Dense(module, name, bias)]
        elif leaf in ("weight_hh", "weight_hh_l0"):
            suffixes = [""] if leaf == "weight_hh" else _layer_suffixes(prefix, weights)
            modules[module] = [_recurrent(prefix, suffix, weights) for suffix in suffixes]
    used = {name for layers in modules.values() for layer in layers for name in _tensors(layer)}
    leftover = [name for name in weights if name not in used]
    if leftover := leftover or [name for name in weights if re.search("att(n|ention)", name)]:
        raise _leftover(leftover, weights)
    check_size(len(modules), MAX_LAYERS, "layers")
    return modules


def _tensors(layer: Recurrent | Dense) -> tuple[str | None, ...]:
    return (layer.weight, layer.bias) if isinstance(layer, Dense) else astuple(layer.tensors)


def _layer_suffixes(prefix: str, weights: Mapping[str, Floats]) -> list[str]:
    count = next(k for k in range(len(weights) + 1) if f"{prefix}weight_hh_l{k}" not in weights)
    return [f"_l{k}" for k in range(count)]


def _recurrent(prefix: str, suffix: str, weights: Mapping[str, Floats]) -> Recurrent:
    optional = (f"{prefix}{kind}{suffix}" for kind in ("bias_ih", "bias_hh", "weight_hr"))
    tensors = Tensors(
        f"{prefix}weight_ih{suffix}",
        f"{prefix}weight_hh{suffix}",
        *(name if name in weights else None for name in optional),
    )
    rows, size = matrix_shape(tensors.weight_hh, weights)
    kind = "LSTM" if tensors.weight_hr else {n * size: k for k, n in GATES.items()}.get(rows)
    if kind is None:
        raise InputError(
            f"The tensor {tensors.weight_hh} has shape {(rows, size)}. It needs {size} rows for "
            f"an RNN, {3 * size} for a GRU or {4 * size} for an LSTM."
        )
    if len(tensors.biases) == 1:
        absent = "bias_hh" if tensors.bias_ih else "bias_ih"
        raise InputError(
            f"The tensor {prefix}{absent}{suffix} is missing, though {tensors.biases[0]} is "
            "there. If the layer has one bias only, save zeros for the other."
        )
    return Recurrent(prefix.rstrip("."), kind, tensors)


def _leftover(names: list[str], weights: Mapping[str, Floats]) -> InputError:
    text = " ".join(names).lower()
    signs = {
        "attention": bool(re.search("in_proj|attn|attention", text)),
        "a convolution": any(weights[name].ndim > 2 and "weight" in name for name in names),
        "a normalisation": bool(re.search(r"running_mean|norm|\b(bn|ln)", text)),
        "an embedding": "emb" in text,
    }
    guess = next((f" (it looks like {kind})" for kind, seen in signs.items() if seen), "")
    shown = ", ".join(names[:8]) + ", ..." * (len(names) > 8)
    return InputError(f"The model has tensors that we do not model{guess}: {shown}. {SUPPORTED}")


def _checked_order(modules: Mapping[str, Module], order: Sequence[str]) -> Sequence[str]:
    if order and sorted(order) != sorted(modules):
        raise InputError(f"--layers must name each of these once: {', '.join(modules)}.")
    return order


def find_order(
    modules: Mapping[str, Module], weights: Mapping[str, Floats], ordered: bool
) -> Sequence[str]:
    """The order in which the modules run, if shapes, numbering and the file's order settle it."""
    takes = {name: widths(layers[0], weights)[0] for name, layers in modules.items()}
    gives = {name: widths(layers[-1], weights)[1] for name, layers in modules.items()}
    kinds = {name: "rd"[isinstance(layers[0], Dense)] for name, layers in modules.items()}
    stems = {name: re.sub(r"\d+", "", name) for name in modules}
    numbers = {name: [int(digits) for digits in re.findall(r"\d{1,9}", name)] for name in modules}

    def fits(order: Sequence[str]) -> bool:
        return bool(
            all(gives[first] == takes[second] for first, second in pairwise(order))
            and re.fullmatch("r+|d*r+d+", "".join(kinds[name] for name in order))
            and all(
                stems[first] != stems[second] or numbers[first] <= numbers[second]
                for k, first in enumerate(order)
                for second in order[k + 1 :]
            )
        )

    if ordered and fits(list(modules)):
        return list(modules)
    plain = sorted(modules, key=lambda name: (kinds[name] == "d", stems[name], numbers[name]))
    orders = permutations(plain) if len(modules) <= MAX_PERMUTED else [tuple(plain)]
    possible = [order for order in orders if fits(order)]
    if len(possible) > 1:
        choices = " or ".join(f"--layers {','.join(order)}" for order in possible[:3])
        raise InputError(f"The file does not record the order of its layers. Give {choices}.")
    # If none fits, building the plain order names the tensor whose shape is at fault.
    return possible[0] if possible else plain


def function_named(name: str) -> str:
    """Our name for an activation that a user typed."""
    if (key := name.strip().lower().replace("-", "_")) not in ACTIVATIONS:
        raise InputError(
            f"Unknown activation {name!r}. Use tanh, relu, logistic, hard_sigmoid or identity."
        )
    return ACTIVATIONS[key]


def _with_activation(layers: Sequence[Layer], activation: str | None) -> list[Layer]:
    plain = [layer for layer in layers if isinstance(layer, Recurrent) and layer.kind == "RNN"]
    if plain and activation is None:
        raise InputError(
            "A state dict does not record a plain RNN's activation. Give --activation tanh "
            "(PyTorch's default) or --activation relu."
        )
    function = function_named(activation or "tanh")
    if not plain and function != "tanh":
        raise InputError("PyTorch's GRU and LSTM always use tanh. Leave out --activation.")
    return [replace(layer, activation=function) if layer in plain else layer for layer in layers]


def _with_head(layers: list[Layer], given: Unrecorded) -> list[Layer]:
    dense = {k: layer for k, layer in enumerate(layers) if isinstance(layer, Dense)}
    functions = [function_named(name) for name in given.head_activations]
    names = ", ".join(layer.name for layer in dense.values())
    if len(dense) > 1 and not functions:
        raise InputError(
            f"A state dict does not record what lies between the dense layers {names}. "
            "Give --head-activation relu, tanh, logistic, hard_sigmoid or identity."
        )
    if len(functions) == 1 and len(dense) > 1:
        functions *= len(dense) - 1
    if len(functions) == len(dense) - 1:
        functions.append("identity")
    if len(functions) not in (len(dense), len(dense) + 1):
        raise InputError(
            f"--head-activation has {len(functions)} values for {len(dense)} dense layer(s). "
            "Give one for all the gaps between them, or one to follow each."
        )
    extra = [Pointwise(functions.pop(0))] if len(functions) > len(dense) else []
    for (k, layer), function in zip(dense.items(), functions):
        layers[k] = replace(layer, activation=function)
    head = 1 + max((k for k, layer in enumerate(layers) if k not in dense), default=-1)
    return [*layers[:head], *extra, *layers[head:]]
