"""A network together with what is known about how it is used."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rnnproofs.networks.network import Floats, Network
from rnnproofs.networks.sketch import Sketch


@dataclass(frozen=True, eq=False)
class Scaling:
    """data = offset + factor * model, with one offset and factor per column."""

    offset: Floats
    factor: Floats

    @classmethod
    def identity(cls, columns: int) -> Self:
        """The scaling that changes nothing."""
        return cls(np.zeros(columns), np.ones(columns))

    def to_model(self, data: ArrayLike) -> Floats:
        """Rows of data in the model's units."""
        return (np.asarray(data, dtype=float) - self.offset) / self.factor

    def to_data(self, values: ArrayLike) -> Floats:
        """Rows of the model's values in the data's units."""
        return self.offset + self.factor * np.asarray(values, dtype=float)

    def applied(self, network: Network) -> Network:
        """The network with its output in the data's units, so that proofs cover the scaling."""
        tensors = {"scaling.factor": np.diag(self.factor), "scaling.offset": self.offset}
        sketch = Sketch(network.inputs, tensors, set(tensors))
        output = sketch.inline(network, "", {})[network.output]
        terms = {"scaling.factor": output}
        return sketch.build(sketch.affine("data", network.outputs, terms, "scaling.offset"))


@dataclass(frozen=True, eq=False)
class Model:
    """What a model file records. None stands for what it does not.

    `state` is the state of `carry(network)` at the end of the data, `data_range` has each
    column's lowest value in its first row and highest in its second, and `description` says in
    words how the network was understood.
    """

    network: Network
    description: str
    window: int | None = None
    scaling: Scaling | None = None
    state: Floats | None = None
    columns: tuple[str, ...] = ()
    data_range: Floats | None = None
