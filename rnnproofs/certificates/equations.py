"""The fixed-point equations of a closed network, in the form that is best to solve.

Two rewrites keep the solutions and change the dynamics. A group that is remembered equals its
delay, so its readers read the delay. And s = g s + rest, with g = logistic(u) < 1, is solved for
s: as s = q if rest = (1 - g) q, as in a GRU, and otherwise as s = rest gain(u), as in an LSTM.
"""

from collections import Counter
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import product

from rnnproofs.networks import Activation, Affine, Copy, Delay, Network, Operation, Product
from rnnproofs.networks.sketch import needed, renamed

Polynomial = dict[tuple[str, ...], int]
Steps = dict[str, Operation]
EXPANSION_DEPTH = 3


class Equations(Network):
    """x = G(x), where x is part of a network's state. The output is the whole state."""

    def __post_init__(self) -> None:
        # A network may not use the gain function, but no size depends on which function is used.
        steps = (
            replace(s, function="tanh") if isinstance(s, Activation) else s for s in self.operations
        )
        object.__setattr__(self, "sizes", Network(0, tuple(steps), self.output, self.weights).sizes)

    @property
    def positions(self) -> list[int]:
        """Where each unknown stands in the network's state."""
        parts = next(step for step in self.operations if step.target == self.output).reads
        units = [(name, k) for name in parts for k in range(self.sizes[name])]
        position = {unit: k for k, unit in enumerate(units)}
        return [position[delay.target, k] for delay in self.delays for k in range(delay.size)]


def equations_of(closed: Network) -> Equations:
    """Equations whose solutions' outputs are the network's fixed points, one for one."""
    # Numbering the groups frees every other name for the groups that are added here.
    names = {name: str(number) for number, name in enumerate(closed.sizes)}
    states = [names[delay.target] for delay in closed.delays]
    remembered = {d.source: names[d.target] for d in closed.delays if names[d.source] not in states}
    reads = names | remembered
    steps: Steps = {}
    for step in closed.operations:
        target = names[step.target]
        steps[target] = replace(
            renamed(step, names if isinstance(step, Delay) else reads), target=target
        )
    steps["state"] = Copy("state", tuple(states), tuple(range(closed.state_size)))
    for state in states:
        _solve_gate(steps, state)
    delays = [step for step in steps.values() if isinstance(step, Delay)]
    order = _in_order(steps)
    live = needed(order, ["state", *(delay.source for delay in delays)])
    others = (step for step in order if step.target in live and not isinstance(step, Delay))
    return Equations(0, (*delays, *others), "state", closed.weights)


def _solve_gate(steps: Steps, state: str) -> None:
    delay = steps[state]
    assert isinstance(delay, Delay)
    terms = _expanded(steps, delay.source, EXPANSION_DEPTH)
    kept = [factors for factors in terms if state in factors]
    if len(kept) != 1 or len(kept[0]) != 2 or terms.pop(kept[0]) != 1 or not terms:
        return
    gate = steps[kept[0][1 - kept[0].index(state)]]
    if not isinstance(gate, Activation) or gate.function != "logistic":
        return
    ungated = {factors: count for factors, count in terms.items() if gate.target not in factors}
    if terms == _times(ungated, {(): 1, (gate.target,): -1}):
        terms = ungated
    else:
        gain = f"{state}.gain"
        steps[gain] = Activation(gain, gate.source, "gain")
        terms = _times(terms, {(gain,): 1})
    solution = _built(steps, f"{state}.solved", terms)
    steps[state] = replace(delay, source=solution)
    others = [step for step in steps.values() if isinstance(step, Delay) and step.target != state]
    if others and state not in needed(_in_order(steps), [solution]):
        # The state is a function of the other states, so it need not be an unknown.
        del steps[state]
        names = {name: name for name in steps} | {state: solution}
        steps.update({name: renamed(step, names) for name, step in steps.items()})


def _expanded(steps: Steps, name: str, depth: int) -> Polynomial:
    """A group as a polynomial, unit by unit, in other groups."""
    step = steps[name]
    if depth and isinstance(step, Product):
        return _times(*(_expanded(steps, factor, depth - 1) for factor in step.reads))
    if depth and isinstance(step, Affine) and not step.tensors:
        total: Counter[tuple[str, ...]] = Counter()
        for sign, source in step.terms:
            total.update(_times(_expanded(steps, source, depth - 1), {(): int(sign)}))
        return {factors: count for factors, count in total.items() if count}
    return {(name,): 1}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    total: Counter[tuple[str, ...]] = Counter()
    for first, second in product(left, right):
        total[tuple(sorted(first + second))] += left[first] * right[second]
    return {factors: count for factors, count in total.items() if count}


def _built(steps: Steps, name: str, polynomial: Polynomial) -> str:
    """Add the operations that compute a polynomial, and return the group that holds it."""
    terms: list[tuple[str | int, str]] = []
    gates = {s.target for s in steps.values() if isinstance(s, Activation) and s.function != "tanh"}
    for monomial, count in polynomial.items():
        # Multiplying the positive factors first gives the tighter relaxation.
        group, *factors = sorted(monomial, key=lambda factor: factor not in gates)
        for factor in factors:
            target = f"({group}*{factor})"
            steps[target], group = Product(target, group, factor), target
        terms += [(1 if count > 0 else -1, group)] * abs(count)
    if len(terms) == 1 and terms[0][0] == 1:
        return terms[0][1]
    steps[name] = Affine(name, tuple(terms))
    return name


def _in_order(steps: Steps) -> list[Operation]:
    graph = TopologicalSorter({name: step.reads for name, step in steps.items()})
    return [steps[name] for name in graph.static_order()]
