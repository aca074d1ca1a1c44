"""A network as plain data for JSON. Floats survive exactly, as their shortest decimals."""

from dataclasses import asdict
from typing import Any

from rnnproofs.networks.network import Activation, Affine, Copy, Delay, Network, Operation, Product
from rnnproofs.support import InputError

MAX_UNITS = 1_000_000


def encode_network(network: Network) -> dict[str, Any]:
    """The network as lists, dictionaries, strings and numbers."""
    return {
        "inputs": network.inputs,
        "operations": [
            {"kind": type(step).__name__.lower(), **asdict(step)} for step in network.operations
        ],
        "output": network.output,
        "weights": {name: values.tolist() for name, values in network.weights.items()},
        "frozen": sorted(network.frozen),
    }


def decode_network(data: Any) -> Network:
    """The inverse of `encode_network`, for data that may be damaged."""
    try:
        return Network(
            _count(data["inputs"]),
            tuple(map(_operation, data["operations"])),
            _text(data["output"]),
            dict(data["weights"].items()),
            frozenset(map(_text, data["frozen"])),
        )
    except InputError:
        raise
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"The stored network is damaged ({error!r:.200}).") from error


def _operation(data: Any) -> Operation:
    target = _text(data["target"])
    match data["kind"]:
        case "affine":
            terms = tuple((_weight(weight), _text(source)) for weight, source in data["terms"])
            return Affine(target, terms, tuple(map(_text, data["biases"])))
        case "activation":
            return Activation(target, _text(data["source"]), _text(data["function"]))
        case "product":
            return Product(target, _text(data["left"]), _text(data["right"]))
        case "copy":
            return Copy(
                target, tuple(map(_text, data["sources"])), tuple(map(_count, data["units"]))
            )
        case "delay":
            source, size = _text(data["source"]), _count(data["size"])
            return Delay(target, source, size, float(data["initial"]), bool(data["reset"]))
    raise ValueError(f"unknown operation {data['kind']}")


def _weight(value: Any) -> str | int:
    return value if type(value) is int else _text(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r:.40} is not a name")
    return value


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= MAX_UNITS:
        raise TypeError(f"{value!r:.40} is not a count up to {MAX_UNITS}")
    return value
