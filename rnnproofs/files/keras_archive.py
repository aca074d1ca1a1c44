"""The configuration and tensors in Keras's .keras and legacy .h5 files, read with h5py alone."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rnnproofs.files.layers import MAX_WEIGHTS, check_size
from rnnproofs.files.tensors import as_floats, check_archive
from rnnproofs.networks import Floats
from rnnproofs.support import InputError, require


@dataclass
class Archive:
    """A saved Keras model. `groups` holds each layer's tensors, in Keras's order, until taken."""

    version: str
    config: dict[str, Any]
    groups: dict[str, list[Floats]]
    by_name: bool

    def take(self, kind: str, name: str) -> list[Floats]:
        """Remove and return the tensors of the next layer, which has this class and name."""
        if self.by_name:
            return self.groups.pop(name, [])
        # A .keras file numbers the layers of each class: dense, dense_1, ...
        same = [key for key in self.groups if re.sub(r"[_\d]", "", key) == kind.lower()]
        return self.groups.pop(min(same, key=lambda key: (len(key), key))) if same else []


def open_keras(path: Path) -> Archive:
    """A .keras file: a zip of the configuration, the version and an HDF5 file of weights."""
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        config = json.loads(archive.read("config.json"))
        version = json.loads(archive.read("metadata.json"))["keras_version"]
        stored = io.BytesIO(archive.read("model.weights.h5"))
    with require("h5py", "models").File(stored, "r") as file:
        tensors = _tensors(file, lambda name: not re.match("optimizer|metrics|_?compile", name))
    groups = defaultdict(list)
    for name in sorted(tensors):
        inside = re.match(r"(?:layers|_layer_checkpoint_dependencies)/([^/]+)/", name)
        groups[inside[1] if inside else name].append(tensors[name])
    return Archive(version, config, dict(groups), by_name=False)


def open_h5(path: Path) -> Archive:
    """A legacy file: the configuration in an attribute, and a group of weights for each layer."""
    with require("h5py", "models").File(path, "r") as file:
        if "model_config" not in file.attrs:
            raise InputError(
                f"{path} holds weights but no architecture, so its activations are unknown. "
                "Save the whole model: model.save('model.keras')."
            )
        tensors = _tensors(file, lambda name: name.startswith("model_weights/"))
        groups = {}
        for layer in dict.fromkeys(name.split("/")[1] for name in tensors):
            group = f"model_weights/{layer}"
            names = _texts(file[group].attrs["weight_names"])
            groups[layer] = [tensors.pop(f"{group}/{name}") for name in names]
        groups |= {name: [values] for name, values in tensors.items()}
        (version,) = _texts([file.attrs["keras_version"]])
        return Archive(version, json.loads(file.attrs["model_config"]), groups, by_name=True)


def _tensors(file: Any, wanted: Callable[[str], bool]) -> dict[str, Floats]:
    """The wanted datasets by path. Visiting follows no link out of the file."""
    datasets = {}

    def visit(path: str, item: Any) -> None:
        # Keras 2 on Windows joined these paths with backslashes.
        name = path.replace("\\", "/")
        if hasattr(item, "dtype") and wanted(name) and "seed_generator" not in name:
            if item.external or item.is_virtual:
                raise InputError(f"The tensor {name} is stored in another file. Save it again.")
            datasets[name] = item

    file.visititems(visit)
    check_size(sum(item.size for item in datasets.values()), MAX_WEIGHTS, "weights")
    return {name: as_floats(name, item) for name, item in datasets.items()}


def _texts(values: Any) -> list[str]:
    return [value.decode() if isinstance(value, bytes) else value for value in np.asarray(values)]
