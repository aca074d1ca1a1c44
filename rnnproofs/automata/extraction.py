"""Reading an automaton off a trained network. What comes out is a guess until it is proved."""

import numpy as np

from rnnproofs.automata.automaton import MAX_STATES, Automaton
from rnnproofs.networks import Floats, Network, simulate
from rnnproofs.support import InputError

# Cells per unit of the state, coarse first, since a coarse grid finds the smaller automaton.
RESOLUTIONS = (1, 2, 3, 4, 6, 8, 12, 16, 32)
SAMPLES, SAMPLE_LENGTH = 256, 40


def extract_automaton(network: Network) -> Automaton:
    """The automaton that a network of one-hot inputs follows, accepting where its output > 1/2.

    States that share a cell of a grid are merged, on ever finer grids, until the automaton agrees
    with the network on sampled strings. A network is silent on the empty string, which gets the
    answer that needs fewer states.
    """
    if network.outputs != 1 or not network.inputs:
        raise InputError("An automaton's network has an input for each symbol, and one output.")
    for resolution in RESOLUTIONS:
        found = _on_grid(network, resolution)
        if found and disagreement(network, found) is None:
            choices = [found, Automaton(found.transitions, {0, *found.accepting})]
            return min(map(Automaton.minimal, choices), key=lambda choice: choice.states)
    raise InputError(
        f"No automaton of up to {MAX_STATES} states was found that agrees with this network. "
        "Train it further, on longer strings."
    )


def disagreement(network: Network, automaton: Automaton) -> tuple[int, ...] | None:
    """The shortest prefix of some sampled strings on which the two differ, in floats."""
    strings = np.random.default_rng(0).integers(network.inputs, size=(SAMPLE_LENGTH, SAMPLES))
    # Runs of one symbol are where drift shows, and random strings lack them.
    strings[:, : network.inputs] = np.arange(network.inputs)[:SAMPLES]
    starts = np.tile(network.initial_state, (SAMPLES, 1))
    outputs = simulate(network, np.eye(network.inputs)[strings], starts)[0][..., 0]
    states, table = np.zeros(SAMPLES, int), np.array(automaton.transitions)
    for tick, (symbols, output) in enumerate(zip(strings, outputs)):
        states = table[states, symbols]
        wrong = np.isin(states, list(automaton.accepting)) != (output > 0.5)
        if wrong.any():
            return tuple(strings[: tick + 1, wrong.argmax()].tolist())
    return None


def _on_grid(network: Network, resolution: int) -> Automaton | None:
    """A state for the start, and one for each cell and answer that the network reaches."""
    found = [network.initial_state]
    numbers: dict[tuple[object, ...], int] = {}

    def following(state: Floats, symbol: Floats) -> int:
        output, moved = simulate(network, [symbol], state)
        cell = (output.item() > 0.5, *np.round(moved * resolution))
        if numbers.setdefault(cell, len(found)) == len(found):
            found.append(moved)
        return numbers[cell]

    transitions = []
    for state in found:
        transitions.append([following(state, symbol) for symbol in np.eye(network.inputs)])
        if len(found) > MAX_STATES:
            return None
    return Automaton(transitions, {number for cell, number in numbers.items() if cell[0]})
