"""Whether a network runs an automaton: boxes that prove it, or a string that refutes it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rnnproofs.automata.automaton import Automaton
from rnnproofs.automata.extraction import RESOLUTIONS, disagreement
from rnnproofs.certificates import ArbBalls, FloatBalls
from rnnproofs.certificates.automata import Box, boxes_are_invariant, read_symbols
from rnnproofs.networks import Network
from rnnproofs.support import InputError

MAX_BOXES, MAX_STEPS = 1000, 10_000
# A box that has to grow grows a little more, so that growth ends.
SLACK = 1e-4


@dataclass(frozen=True)
class Agreement:
    """Whether a network accepts exactly an automaton's strings, of any length.

    A proof has its invariant `boxes`, and a refutation its `witness` string.
    """

    verdict: Literal["proved", "refuted", "undecided"]
    boxes: tuple[Box, ...] = ()
    witness: tuple[int, ...] | None = None


def prove_automaton(network: Network, automaton: Automaton) -> Agreement:
    """Decide whether the network's output exceeds 1/2 on exactly the accepted strings.

    The empty string gives no output, so it is left out. Floats search, and Arb has the last word.
    """
    if (network.inputs, network.outputs) != (automaton.symbols, 1):
        raise InputError(f"The network needs {automaton.symbols} one-hot input(s) and one output.")
    string = disagreement(network, automaton)
    if string is not None and _refutes(network, automaton, string):
        return Agreement("refuted", witness=string)
    for resolution in (0, *RESOLUTIONS):
        boxes = _grow_boxes(network, automaton, resolution)
        if boxes_are_invariant(
            network, automaton.transitions, automaton.accepting, boxes, ArbBalls
        ):
            return Agreement("proved", boxes)
    return Agreement("undecided")


def _refutes(network: Network, automaton: Automaton, string: tuple[int, ...]) -> bool:
    box = Box(0, network.initial_state, network.initial_state)
    for symbol in string:
        images, answers = read_symbols(network, box, automaton.transitions[box.state], ArbBalls)
        box, accepts = images[symbol], answers[symbol]
    return accepts == (not automaton.accepts(string))


def _grow_boxes(network: Network, automaton: Automaton, resolution: int) -> tuple[Box, ...]:
    """One box for each state and grid cell, grown until none escapes. Empty if that fails."""
    boxes: dict[tuple[float, ...], Box] = {}
    waiting = [Box(0, network.initial_state, network.initial_state)]
    for _ in range(MAX_STEPS):
        if not waiting:
            return tuple(boxes.values())
        image = waiting.pop(0)
        if any(box.holds(image) for box in boxes.values()):
            continue
        cell = (image.state, *np.round((image.lower + image.upper) / 2 * resolution))
        old = boxes.get(cell, image)
        lower, upper = np.minimum(old.lower, image.lower), np.maximum(old.upper, image.upper)
        box = boxes[cell] = Box(image.state, lower - SLACK, upper + SLACK)
        images, answers = read_symbols(network, box, automaton.transitions[box.state], FloatBalls)
        if (
            answers != [end.state in automaton.accepting for end in images]
            or len(boxes) > MAX_BOXES
        ):
            break
        waiting += images
    return ()
