"""Wiring a network of one's own from groups, projections and context links, as in Lens."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rnnproofs.networks.network import INPUT, Network
from rnnproofs.networks.sketch import Sketch
from rnnproofs.support import InputError


def initial_output(activation: str) -> float:
    """Lens's default output before the first tick: 0.5 for logistic units, otherwise 0."""
    return 0.5 if activation == "logistic" else 0.0


@dataclass(frozen=True)
class _Units:
    size: int
    activation: str
    bias: bool
    initial: float
    reset: bool


@dataclass
class Wiring:
    """Groups, updated in the order in which they are added. The group "input" comes first.

    In sequential update a group sees this tick's output of the groups before it, and the last
    tick's of the others. In `synchronous` update it sees the last tick's of all but the input
    and the contexts. A projection's matrix is named "SOURCE->TARGET", a bias "GROUP.bias".
    """

    inputs: int
    synchronous: bool = False
    _order: list[str] = field(default_factory=list, init=False)
    _units: dict[str, _Units] = field(default_factory=dict, init=False)
    _contexts: dict[str, tuple[str, ...]] = field(default_factory=dict, init=False)
    _projections: list[tuple[str, str]] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._units[INPUT] = _Units(self.inputs, "identity", False, 0.0, True)

    def group(
        self,
        name: str,
        size: int,
        activation: str = "logistic",
        bias: bool = True,
        initial: float | None = None,
        reset: bool = True,
    ) -> None:
        """Add units. Their output starts at `initial`, and again at each example if `reset`."""
        self._place(name)
        start = initial_output(activation) if initial is None else initial
        self._units[name] = _Units(size, activation, bias, start, reset)

    def context(self, name: str, *sources: str) -> None:
        """Add a group that takes the sum of its sources' outputs.

        It lags by being placed before them. It has its first source's size, initial output and
        reset flag.
        """
        if not sources:
            raise InputError(f"The context {name} needs a source group.")
        self._place(name)
        self._contexts[name] = sources

    def connect(self, *stages: str | Sequence[str]) -> None:
        """Project every group of each stage fully onto every group of the next."""
        lists = [[stage] if isinstance(stage, str) else stage for stage in stages]
        for sources, targets in zip(lists, lists[1:]):
            self._projections += [(source, target) for source in sources for target in targets]

    def build(self, *outputs: str) -> Network:
        """The network whose output is these groups, laid end to end."""
        self._check_names(outputs)
        sketch, current = Sketch(self.inputs), {INPUT}

        def read(name: str) -> str:
            units = self._origin(name)
            if name in current:
                return name
            return sketch.previous(name, units.size, units.initial, units.reset)

        for name in self._order:
            if name in self._contexts:
                sketch.sum(name, *map(read, self._contexts[name]))
            else:
                units = self._units[name]
                terms = {f"{a}->{b}": read(a) for a, b in self._projections if b == name}
                biases = [f"{name}.bias"] if units.bias else []
                if not terms and not biases:
                    raise InputError(f"The group {name} has no projection into it and no bias.")
                sketch.layer(name, units.size, units.activation, terms, *biases)
            if name in self._contexts or not self.synchronous:
                current.add(name)
        return sketch.build(outputs[0] if len(outputs) == 1 else sketch.copy("outputs", outputs))

    def _place(self, name: str) -> None:
        if name == INPUT or name in self._order:
            raise InputError(f"There already is a group named {name}.")
        self._order.append(name)

    def _origin(self, name: str) -> _Units:
        """The units at the head of a chain of contexts."""
        for _ in range(len(self._contexts) + 1):
            if name in self._units:
                return self._units[name]
            name = self._contexts[name][0]
        raise InputError(f"The context {name} is its own source. Link it to a group of units.")

    def _check_names(self, outputs: Sequence[str]) -> None:
        if not outputs:
            raise InputError("Name the output group: wiring.build('output').")
        links = [outputs, *self._projections, *self._contexts.values()]
        for name in (name for link in links for name in link):
            if name != INPUT and name not in self._order:
                raise InputError(f"No group is named {name}. There are: {', '.join(self._order)}.")
        for _, target in self._projections:
            if target == INPUT or target in self._contexts:
                raise InputError(f"Nothing can project onto {target}: it only copies its source.")
