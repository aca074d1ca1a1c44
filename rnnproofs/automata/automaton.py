"""Finite automata, and the second-order networks that run them."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rnnproofs.networks import Network, second_order
from rnnproofs.support import InputError

MAX_STATES = 256


@dataclass(frozen=True)
class Automaton:
    """`transitions[state][symbol]` is the next state. State 0 is the start."""

    transitions: Sequence[Sequence[int]]
    accepting: Collection[int]

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "transitions", tuple(map(tuple, self.transitions)))
            object.__setattr__(self, "accepting", frozenset(self.accepting))
        except TypeError:
            raise InputError(
                "Give a list of next states for each state, and a set of accepting states, "
                "as in Automaton([[0, 1], [1, 0]], {1})."
            ) from None
        if not 0 < self.states <= MAX_STATES:
            raise InputError(f"An automaton needs 1 to {MAX_STATES} states, not {self.states}.")
        if not self.symbols or any(len(row) != self.symbols for row in self.transitions):
            raise InputError("Give every state one transition for each symbol.")
        if not set(self.accepting).union(*self.transitions) <= set(range(self.states)):
            raise InputError(f"States must be numbered from 0 to {self.states - 1}.")

    @property
    def states(self) -> int:
        """How many states it has."""
        return len(self.transitions)

    @property
    def symbols(self) -> int:
        """How many symbols its alphabet has."""
        return len(self.transitions[0])

    def accepts(self, string: Iterable[int]) -> bool:
        """Whether the string of symbols ends in an accepting state."""
        state = 0
        for symbol in string:
            state = self.transitions[state][symbol]
        return state in self.accepting

    def minimal(self) -> "Automaton":
        """The smallest automaton of the same language. Equal languages give equal results."""
        classes = [int(state in self.accepting) for state in range(self.states)]
        while True:
            futures = [
                (own, *(classes[s] for s in row)) for own, row in zip(classes, self.transitions)
            ]
            if len(set(futures)) == len(set(classes)):
                break
            classes = [futures.index(future) for future in futures]
        # Number the classes in the order in which a search from the start meets them.
        found, numbers = [0], {classes[0]: 0}
        for state in found:
            for following in self.transitions[state]:
                if numbers.setdefault(classes[following], len(found)) == len(found):
                    found.append(following)
        return Automaton(
            [[numbers[classes[s]] for s in self.transitions[state]] for state in found],
            {number for number, state in enumerate(found) if state in self.accepting},
        )


def compile_automaton(automaton: Automaton, strength: float | None = None) -> Network:
    """A second-order network with a unit per state, which reads one-hot symbols.

    Weights are +H for a transition and -H otherwise, and biases -H/2. Its output exceeds 1/2 on
    accepted strings if H, the `strength`, is at least its default, 4 ln(4n - 1) for n states.
    """
    n = automaton.states
    h = 4 * math.log(4 * n - 1) if strength is None else strength
    leads_to = np.arange(n)[:, None] == np.ravel(automaton.transitions)
    return second_order(automaton.symbols, n, 1, start=np.eye(n)[0].tolist()).with_weights(
        {
            "W": np.where(leads_to, h, -h),
            "b": -h / 2,
            "output.weight": [[state in automaton.accepting for state in range(n)]],
        }
    )
