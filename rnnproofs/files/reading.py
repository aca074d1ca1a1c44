"""One door for every kind of model: a file of any supported format, or an object in memory."""

import os
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rnnproofs.files import tensors
from rnnproofs.files.keras import from_keras
from rnnproofs.files.keras_archive import open_h5, open_keras
from rnnproofs.files.layers import MAX_BYTES, check_size
from rnnproofs.files.live import from_module
from rnnproofs.files.onnx import read_onnx
from rnnproofs.files.pytorch import Unrecorded, from_state_dict
from rnnproofs.files.saved import load_saved
from rnnproofs.networks import Model, Network
from rnnproofs.support import InputError, notice

Names = str | Sequence[str] | None
_FORMATS = "a .pt, .pth, .safetensors, .npz, .keras, .h5 or .onnx file, or a model that fit saved"
_STATE_DICTS = {
    "PyTorch": tensors.read_checkpoint,
    "safetensors": tensors.read_safetensors,
    "NumPy": tensors.read_npz,
}
_COMPLETE = {
    "Keras": lambda path: from_keras(open_keras(path)),
    "HDF5": lambda path: from_keras(open_h5(path)),
    "ONNX": read_onnx,
    "JSON": load_saved,
}


def read_model(
    source: Any,
    *,
    activation: str | None = None,
    head_activation: Names = None,
    layers: Names = None,
) -> Model:
    """Read a model file, a state dict, live PyTorch modules, a Network or a result of `fit`.

    The keywords give what a state dict does not record: a plain RNN's `activation`, the
    `head_activation` between dense layers (or one after each), and the order of its `layers`.
    Whatever is not modelled, or not determined, raises InputError.
    """
    given = Unrecorded(activation, _names(head_activation), _names(layers))
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source), given)
    if isinstance(source, Mapping):
        return from_state_dict(tensors.state_dict_in(source), given, ordered=True)
    parts = source if isinstance(source, list | tuple) else [source]
    if hasattr(source, "get_config"):
        raise InputError("Save a Keras model first, with model.save('model.keras'), and give that.")
    if isinstance(source, type):
        raise InputError(f"{source.__name__} is a class. Give a trained instance of it.")
    if parts and all(hasattr(part, "named_modules") for part in parts):
        return from_module(source, given)
    model = getattr(source, "model", source)
    if isinstance(model, Network):
        model = Model(model, repr(model))
    if not isinstance(model, Model):
        raise InputError(f"Cannot read a {type(source).__name__} as a model. Give {_FORMATS}.")
    return _complete(model, given)


def _names(names: Names) -> tuple[str, ...]:
    return tuple(map(str.strip, names.split(",") if isinstance(names, str) else names or ()))


def _complete(model: Model, given: Unrecorded) -> Model:
    if given != Unrecorded():
        notice("This model records its own layers and activations, so those are used.")
    return model


def _read_file(path: Path, given: Unrecorded) -> Model:
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give {_FORMATS}.")
    check_size(path.stat().st_size, MAX_BYTES, "bytes")
    kind = "model"
    try:
        kind = _format_of(path)
        if kind in _COMPLETE:
            return _complete(_COMPLETE[kind](path), given)
        weights = tensors.state_dict_in(_STATE_DICTS[kind](path))
    except InputError:
        raise
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        raise InputError(
            f"Cannot read {path} as a {kind} file ({type(error).__name__}: {error!s:.200}). "
            "If it is damaged or cut short, save or copy it again."
        ) from error
    return from_state_dict(weights, given, ordered=kind != "safetensors")


def _format_of(path: Path) -> str:
    """By content where possible: older Keras wrote HDF5 under any name, .keras included."""
    with path.open("rb") as file:
        start = file.read(32)
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is a Git LFS pointer, not the model. Run: git lfs pull")
    if start.startswith(b"\x89HDF"):
        return "HDF5"
    if start.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
        if "config.json" in names:
            return "Keras"
        return "NumPy" if all(name.endswith(".npy") for name in names) else "PyTorch"
    if start[4:9] == b"\0\0\0\0{":
        return "safetensors"
    by_suffix = {".onnx": "ONNX", ".json": "JSON"}.get(path.suffix.lower())
    if kind := by_suffix or {b"{": "JSON", b"\x80": "PyTorch"}.get(start[:1]):
        return kind
    raise InputError(f"{path} is empty, damaged or not a model. Give {_FORMATS}.")
