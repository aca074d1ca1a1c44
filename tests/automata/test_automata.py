from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

from rnnproofs import InputError, networks
from rnnproofs.automata import Automaton, compile_automaton, extract_automaton, prove_automaton
from rnnproofs.certificates import ArbBalls
from rnnproofs.certificates.automata import boxes_are_invariant
from rnnproofs.checks.lecture.automata import PARITY, automata
from rnnproofs.training import Example, train


@given(automata())
@settings(max_examples=15)
def test_a_compiled_automaton_is_extracted_again(automaton):
    extracted = extract_automaton(compile_automaton(automaton))
    strings = [s for n in range(1, 6) for s in product(range(automaton.symbols), repeat=n)]
    assert all(extracted.accepts(string) == automaton.accepts(string) for string in strings)
    assert extracted.states <= automaton.minimal().states


@given(automata())
def test_minimising_keeps_the_language(automaton):
    minimal = automaton.minimal()
    strings = [s for n in range(5) for s in product(range(automaton.symbols), repeat=n)]
    assert all(minimal.accepts(string) == automaton.accepts(string) for string in strings)


def test_minimising_merges_equivalent_states():
    assert Automaton([[0, 1], [1, 2], [2, 3], [3, 0], [4, 4]], {1, 3}).minimal() == PARITY


def test_a_second_order_network_learns_parity():
    strings = np.random.default_rng(0).integers(2, size=(24, 12))
    examples = [Example(np.eye(2)[string], string.cumsum() % 2) for string in strings]
    network = networks.second_order(2, 3, 1, output_activation="logistic").randomised(0)
    learned = train(network, examples, restarts=8, goal=1e-4).network
    assert extract_automaton(learned) == PARITY
    assert prove_automaton(learned, PARITY).verdict == "proved"


def test_another_language_is_refuted_by_a_string():
    other = Automaton([[0, 1], [1, 2], [2, 0]], {1})
    agreement = prove_automaton(compile_automaton(PARITY), other)
    assert agreement.verdict == "refuted"
    assert PARITY.accepts(agreement.witness) != other.accepts(agreement.witness)


def test_an_error_too_late_for_sampling_is_not_proved():
    counter = Automaton([[min(k + 1, 50)] for k in range(51)], range(50))
    assert prove_automaton(compile_automaton(Automaton([[0]], {0})), counter).verdict != "proved"


@pytest.mark.parametrize(
    "forge",
    [
        lambda boxes: ((), PARITY),
        lambda boxes: (boxes[:1], PARITY),
        lambda boxes: ([box._replace(upper=box.upper - 0.02) for box in boxes], PARITY),
        lambda boxes: ([box._replace(lower=box.lower + 0.02) for box in boxes], PARITY),
        lambda boxes: (boxes, Automaton(PARITY.transitions, {0})),
        lambda boxes: (boxes, Automaton([[1, 0], [0, 1]], {1})),
    ],
)
def test_the_checker_rejects_a_false_twin(forge):
    network = compile_automaton(PARITY)

    def accepted(boxes, automaton):
        return boxes_are_invariant(
            network, automaton.transitions, automaton.accepting, boxes, ArbBalls
        )

    boxes = prove_automaton(network, PARITY).boxes
    assert accepted(boxes, PARITY)
    assert not accepted(*forge(boxes))


@pytest.mark.parametrize("transitions", [[], [[0], [0, 1]], [[1]], [[]]])
def test_a_malformed_automaton_is_refused(transitions):
    with pytest.raises(InputError):
        Automaton(transitions, {0})
