"""Named tensors out of .pt, .pth, .safetensors and .npz files, without running any code."""

import argparse
import math
import pickle
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rnnproofs.files.layers import MAX_BYTES, MAX_WEIGHTS, check_size
from rnnproofs.networks import Floats
from rnnproofs.support import InputError, require

MAX_NESTING = 4
_SAVE_WEIGHTS = "Save the weights alone: torch.save(model.state_dict(), 'model.pt')."
_SAFETENSOR_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def check_archive(path: Path) -> None:
    """Refuse a zip file that unpacks past the size limit."""
    with zipfile.ZipFile(path) as archive:
        check_size(sum(item.file_size for item in archive.infolist()), MAX_BYTES, "bytes unpacked")


def read_npz(path: Path) -> dict[str, Any]:
    """The arrays of a NumPy archive."""
    check_archive(path)
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def read_safetensors(path: Path) -> dict[str, Any]:
    """The tensors of a safetensors file, which keeps them in no meaningful order."""
    tensors = {}
    for name, entry in require("safetensors", "models").deserialize(path.read_bytes()):
        if entry["dtype"] not in _SAFETENSOR_TYPES:
            raise _not_real(name, entry["dtype"])
        values = np.frombuffer(entry["data"], _SAFETENSOR_TYPES[entry["dtype"]])
        if entry["dtype"] == "BF16":  # The upper half of a float32, which NumPy has no type for.
            values = (values.astype("<u4") << 16).view("<f4")
        tensors[name] = values.reshape(entry["shape"])
    return dict(sorted(tensors.items()))


def read_checkpoint(path: Path) -> Mapping[Any, Any]:
    """What `torch.save` wrote, through PyTorch's restricted unpickler."""
    torch = require("torch", "torch")
    if zipfile.is_zipfile(path):
        check_archive(path)
        with zipfile.ZipFile(path) as archive:
            if any(name.endswith("/constants.pkl") for name in archive.namelist()):
                raise InputError(f"{path} is TorchScript, which is code. {_SAVE_WEIGHTS}")
            # PyTorch never verifies its checksums, and can be told to write zeros instead.
            if any(item.CRC for item in archive.infolist()) and (name := archive.testzip()):
                raise ValueError(f"wrong checksum for {name}")
    try:
        with torch.serialization.safe_globals(_plain_data_types()):
            content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        if not (named := re.search(r"GLOBAL (\S+)", str(error))):
            raise ValueError("not a PyTorch file") from error
        raise InputError(
            f"{path} holds a pickled {named[1]}, and loading that could run code. {_SAVE_WEIGHTS}"
        ) from error
    if not isinstance(content, Mapping):
        raise InputError(f"{path} holds a {type(content).__name__}. {_SAVE_WEIGHTS}")
    return content


def _plain_data_types() -> list[Any]:
    """What training scripts save beside the weights: NumPy values and their arguments."""
    rebuilders: list[Any] = [np.float64(0).__reduce__()[0], np.zeros(1).__reduce__()[0]]
    numpy_1 = [(rebuild, f"numpy.core.multiarray.{rebuild.__name__}") for rebuild in rebuilders]
    kinds = [type(np.dtype(code)) for code in "?bBiIlLefd"]
    return [*rebuilders, *numpy_1, *kinds, np.dtype, np.ndarray, argparse.Namespace]


def state_dict_in(checkpoint: Mapping[Any, Any]) -> dict[str, Floats]:
    """The weights in float64, wherever the checkpoint nests them."""
    parts = dict(_state_dicts(checkpoint, ()))
    recurrent = [path for path, part in parts.items() if any("weight_hh" in key for key in part)]
    if len(recurrent) > 1:
        names = ", ".join(".".join(path) for path in recurrent)
        raise InputError(f"The checkpoint holds several models: {names}. Save the one you mean.")
    if not parts:
        keys = ", ".join(map(str, list(checkpoint)[:8]))
        raise InputError(
            f"No tensor has a PyTorch name such as rnn.weight_hh_l0 (found: {keys or 'nothing'}). "
            "Save the model's state_dict()."
        )
    tensors = {
        ".".join([*path, key]) if len(parts) > 1 else key: value
        for path, part in parts.items()
        for key, value in part.items()
    }
    check_size(
        sum(math.prod(np.shape(value)) for value in tensors.values()), MAX_WEIGHTS, "weights"
    )
    return {name: as_floats(name, value) for name, value in tensors.items()}


def _state_dicts(
    content: Mapping[Any, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    tensors = {
        str(key): value
        for key, value in content.items()
        if hasattr(value, "shape") or isinstance(value, list) and _is_weight(str(key))
    }
    if any(map(_is_weight, tensors)):
        yield path, tensors
    for key, value in content.items():
        if isinstance(value, Mapping) and len(path) < MAX_NESTING:
            yield from _state_dicts(value, (*path, str(key)))


def _is_weight(name: str) -> bool:
    return bool(re.search(r"(^|\.)(weight|bias)($|_ih|_hh)", name))


def as_floats(name: str, tensor: Any) -> Floats:
    """A NumPy or PyTorch tensor in float64, which holds every narrower float exactly."""
    if hasattr(tensor, "detach"):
        if tensor.is_quantized or tensor.is_complex():
            raise _not_real(name, tensor.dtype)
        tensor = tensor.detach().cpu().double().numpy()
    values = np.asarray(tensor)
    if values.dtype.kind not in "fi" or values.dtype.itemsize == 1:
        raise _not_real(name, values.dtype)
    return values.astype(float)


def _not_real(name: str, kind: object) -> InputError:
    return InputError(
        f"The tensor {name} has type {kind}. Save the model with floating-point weights."
    )
