"""A network under construction: the one tool that every builder uses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from rnnproofs.networks.network import (
    INPUT,
    Activation,
    Affine,
    Copy,
    Delay,
    Floats,
    Network,
    Operation,
    Product,
)
from rnnproofs.support import InputError


@dataclass
class Sketch:
    """Collects operations. Each method adds one group and returns its name.

    A tensor that `weights` does not already hold starts as zeros.
    """

    inputs: int
    weights: dict[str, Floats] = field(default_factory=dict)
    frozen: set[str] = field(default_factory=set)
    operations: list[Operation] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sizes[INPUT] = self.inputs

    def add(self, step: Operation, size: int) -> str:
        """Append any operation."""
        self.operations.append(step)
        self.sizes[step.target] = size
        return step.target

    def affine(self, target: str, size: int, terms: Mapping[str, str], *biases: str) -> str:
        """Matrices times groups, given as {matrix: group}, plus biases."""
        for weight, source in terms.items():
            self.weights.setdefault(weight, np.zeros((size, self.sizes[source])))
        for bias in biases:
            self.weights.setdefault(bias, np.zeros(size))
        return self.add(Affine(target, tuple(terms.items()), biases), size)

    def constant(self, target: str, values: ArrayLike) -> str:
        """A group that always has these values."""
        self._adopt(target, np.asarray(values, dtype=float))
        self.frozen.add(target)
        return self.add(Affine(target, (), (target,)), self.weights[target].size)

    def sum(self, target: str, *sources: str) -> str:
        """Groups added unit by unit."""
        return self.add(
            Affine(target, tuple((1, name) for name in sources)), self.sizes[sources[0]]
        )

    def difference(self, target: str, left: str, right: str) -> str:
        """One group minus another."""
        return self.add(Affine(target, ((1, left), (-1, right))), self.sizes[left])

    def product(self, target: str, left: str, right: str) -> str:
        """Two groups multiplied unit by unit."""
        return self.add(Product(target, left, right), self.sizes[left])

    def activation(self, target: str, source: str, function: str) -> str:
        """A function of each unit. "identity" makes a plain copy."""
        if function == "identity":
            return self.sum(target, source)
        return self.add(Activation(target, source, function), self.sizes[source])

    def layer(
        self, target: str, size: int, function: str, terms: Mapping[str, str], *biases: str
    ) -> str:
        """An affine map and then an activation."""
        if function == "identity":
            return self.affine(target, size, terms, *biases)
        net_input = self.affine(f"{target}.net", size, terms, *biases)
        return self.activation(target, net_input, function)

    def copy(self, target: str, sources: Iterable[str], units: Iterable[int] | None = None) -> str:
        """Chosen units, by default all, of the sources laid end to end."""
        names = tuple(sources)
        chosen = tuple(range(sum(self.sizes[name] for name in names)) if units is None else units)
        return self.add(Copy(target, names, chosen), len(chosen))

    def previous(self, source: str, size: int, initial: float = 0.0, reset: bool = True) -> str:
        """The source one tick ago. The source itself may be added later."""
        target = f"{source}.previous"
        if target in self.sizes:
            return target
        return self.add(Delay(target, source, size, initial, reset), size)

    def inline(self, network: Network, suffix: str, given: Mapping[str, str]) -> dict[str, str]:
        """Append one tick of a network, and return the name that each of its groups has here.

        The groups in `given` are read from this sketch instead of being computed.
        """
        names = {name: name + suffix for name in network.sizes} | dict(given)
        for name, tensor in network.weights.items():
            self._adopt(name, tensor)
        self.frozen |= network.frozen
        for step in network.operations:
            if step.target not in given:
                self.add(renamed(step, names), network.sizes[step.target])
        return names

    def build(self, output: str) -> Network:
        """The finished network, without the operations that neither state nor output needs."""
        kept = [step.source for step in self.operations if isinstance(step, Delay)]
        live = needed(self.operations, [output, *kept])
        steps = tuple(s for s in self.operations if isinstance(s, Delay) or s.target in live)
        used = {name for step in steps if isinstance(step, Affine) for name in step.tensors}
        weights = {name: values for name, values in self.weights.items() if name in used}
        return Network(self.inputs, steps, output, weights, frozenset(self.frozen & used))

    def _adopt(self, name: str, tensor: Floats) -> None:
        """A name stands for one tensor, or a proof would be about another network."""
        held = self.weights.setdefault(name, tensor)
        if held is not tensor and not np.array_equal(held, tensor):
            raise InputError(f"Two different tensors are named {name}. Rename the network's own.")


def needed(
    operations: Iterable[Operation], wanted: Iterable[str], known: Iterable[str] = ()
) -> set[str]:
    """The groups that the wanted ones depend on within a tick, looking no further than `known`."""
    live, stop = set(wanted), set(known)
    for step in reversed(list(operations)):
        if step.target in live and step.target not in stop:
            live.update(step.reads)
    return live


def renamed(step: Operation, names: Mapping[str, str]) -> Operation:
    """The operation with each of its groups under a new name."""
    target = names[step.target]
    match step:
        case Affine():
            terms = tuple((weight, names[source]) for weight, source in step.terms)
            return Affine(target, terms, step.biases)
        case Product():
            return Product(target, names[step.left], names[step.right])
        case Copy():
            return Copy(target, tuple(names[source] for source in step.sources), step.units)
    return replace(step, target=target, source=names[step.source])
