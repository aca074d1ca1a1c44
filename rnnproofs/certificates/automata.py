"""Checking, by invariant boxes, that a network runs an automaton on strings of any length."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from rnnproofs.certificates.balls import Balls
from rnnproofs.certificates.enclosures import BallArithmetic
from rnnproofs.networks import Floats, Network, tick


class Box(NamedTuple):
    """States of the network that stand for one state of the automaton."""

    state: int
    lower: Floats
    upper: Floats

    def holds(self, other: "Box") -> bool:
        """Whether the other box lies inside this one, and stands for the same state."""
        inside = (self.lower <= other.lower) & (other.upper <= self.upper)
        return self.state == other.state and bool(inside.all())


def read_symbols(
    network: Network, box: Box, following: Sequence[int], balls: type[Balls]
) -> tuple[list[Box], list[bool | None]]:
    """Where each symbol takes the box, and whether the output then accepts (None if unclear)."""
    states = balls.between(box.lower, box.upper).broadcast_to((network.inputs, len(box.lower)))
    symbols = balls.exact(np.eye(network.inputs))
    moved, output = tick(network, BallArithmetic(network.weights, balls), states, symbols)
    ends = zip(*output.broadcast_to((network.inputs, 1)).bounds())
    answers = [True if low > 0.5 else False if high <= 0.5 else None for low, high in ends]
    return list(map(Box, following, *moved.broadcast_to(states.shape).bounds())), answers


def boxes_are_invariant(
    network: Network,
    transitions: Sequence[Sequence[int]],
    accepting: Collection[int],
    boxes: Sequence[Box],
    balls: type[Balls],
) -> bool:
    """Whether the boxes hold the start and each other's images, and give the right answers.

    Then, by induction on its length, the network and the automaton agree on every string.
    """
    reached = [Box(0, network.initial_state, network.initial_state)]
    for box in boxes:
        images, answers = read_symbols(network, box, transitions[box.state], balls)
        if answers != [image.state in accepting for image in images]:
            return False
        reached += images
    return all(any(box.holds(image) for box in boxes) for image in reached)
