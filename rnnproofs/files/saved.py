"""A fitted model as versioned JSON. Floats survive exactly, as their shortest decimals."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from rnnproofs.networks import Floats, Model, Scaling, carry, decode_network, encode_network
from rnnproofs.support import InputError, write_atomically

FORMAT = 1
KIND = "rnnproofs-model"
MAX_BYTES = 100_000_000
MAX_UNITS = 1_000_000


def save_model(model: Model, path: str | Path) -> None:
    """Write the network, its scaling and its last state."""
    scaling = model.scaling
    data = {
        "format": FORMAT,
        "kind": KIND,
        "description": model.description,
        "columns": list(model.columns),
        "window": model.window,
        "scaling": scaling and {"offset": scaling.offset, "factor": scaling.factor},
        "data_range": model.data_range,
        "state": model.state,
        "network": encode_network(model.network),
    }
    write_atomically(path, json.dumps(data, allow_nan=False, default=np.ndarray.tolist) + "\n")


def load_saved(path: str | Path) -> Model:
    """Read what `save_model` wrote. A damaged file raises InputError."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
        return _model(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"Cannot use {path} as a saved model: {cause[:300].rstrip('.')}. "
            "Write one with: rnnproofs fit SERIES --out MODEL.json"
        ) from error


def _model(data: Any) -> Model:
    if not isinstance(data, dict) or data.get("kind") != KIND:
        raise InputError(f'it is JSON, but its "kind" is not "{KIND}"')
    if data["format"] != FORMAT:
        raise InputError(f"it has format {data['format']!r}, and this version reads {FORMAT}")
    network = decode_network(data["network"])
    if sum(network.sizes.values()) > MAX_UNITS:
        raise InputError(f"its network has more than {MAX_UNITS:,} units")
    description, columns, window = data["description"], data["columns"], data["window"]
    if not isinstance(columns, list) or not all(type(s) is str for s in [description, *columns]):
        raise InputError("its description and column names must be text")
    if len(columns) not in (0, network.outputs):
        raise InputError(f"it names {len(columns)} columns for {network.outputs} outputs")
    if window is not None and (type(window) is not int or window < 1):
        raise InputError("its window must be a positive whole number")
    scaling = state = data_range = None
    if data["scaling"] is not None:
        offset = _array(data["scaling"], "offset", network.outputs)
        factor = _array(data["scaling"], "factor", network.outputs)
        if not factor.all():
            raise InputError("its scaling has a factor of zero")
        scaling = Scaling(offset, factor)
    if data["state"] is not None:
        state = _array(data, "state", carry(network).state_size)
    if data["data_range"] is not None:
        data_range = _array(data, "data_range", 2, network.outputs)
        if (data_range[0] > data_range[1]).any():
            raise InputError("its data_range ends before it starts")
    return Model(network, description, window, scaling, state, tuple(columns), data_range)


def _array(data: Any, key: str, *shape: int) -> Floats:
    values = np.array(data[key], dtype=float)
    if values.shape != shape or not np.isfinite(values).all():
        raise InputError(f"its {key} must be {' by '.join(map(str, shape))} finite numbers")
    return values
