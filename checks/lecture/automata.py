"""Second-order networks represent finite automata."""

import math
from collections.abc import Iterator
from functools import partial

from hypothesis import strategies as st

from rnnproofs.automata import Automaton, compile_automaton, prove_automaton
from rnnproofs.claims import Certificate, Claim, Finding, Method, Property

from . import SOURCE

PARITY = Automaton([[0, 1], [1, 0]], {1})
AUTOMATA = {
    "an odd number of ones": PARITY,
    "no three zeros in a row": Automaton([[1, 0], [2, 0], [3, 0], [3, 3]], {0, 1, 2}),
    "a multiple of 5 in base 3": Automaton(
        [[(3 * rest + digit) % 5 for digit in range(3)] for rest in range(5)], {0}
    ),
}


def runs(automaton: Automaton, strength: float | None = None) -> Finding:
    """Whether weights of +H and -H, with biases -H/2, run the automaton on every string."""
    agreement = prove_automaton(compile_automaton(automaton, strength), automaton)
    if agreement.witness is not None:
        string = "".join(map(str, agreement.witness))
        return Finding(False, witness={"H": strength, "string": string})
    steps = [
        f"State {box.state} keeps to " + " x ".join(map(rounded_outward, box.lower, box.upper))
        for box in agreement.boxes
    ]
    return Finding(agreement.verdict == "proved" or None, steps)


def rounded_outward(low: float, high: float) -> str:
    return f"[{math.floor(low * 1000) / 1000}, {math.ceil(high * 1000) / 1000}]"


def each_has_invariant_boxes() -> Iterator[Method]:
    for language, automaton in AUTOMATA.items():
        yield Certificate(f"Invariant boxes in Arb, for {language}.", partial(runs, automaton))


@st.composite
def automata(draw: st.DrawFn) -> Automaton:
    size, symbols = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    states = st.integers(0, size - 1)
    return Automaton(
        [[draw(states) for _ in range(symbols)] for _ in range(size)], draw(st.sets(states))
    )


represents = Claim(
    "second-order-dfa",
    "With a weight +H for each transition, -H otherwise, biases -H/2 and H = 4 ln(4n - 1), a "
    "second-order network of n logistic units runs each of three given automata of n states "
    "without error on strings of any length.",
    each_has_invariant_boxes,
    title="Second-order networks run given automata on strings of any length",
    latex=r"x_k(n+1) = \sigma\Big(b_k + \sum_{i,j} w_{kij}\, x_i(n)\, u_j(n)\Big)",
    source=SOURCE,
)

signs_suffice = Claim(
    "second-order-dfa/signs",
    "Any H > 0 will do: a positive weight makes a transition, and a negative one its absence.",
    [Certificate("Parity with H = 2 misreads a string, in Arb.", partial(runs, PARITY, 2))],
    title="The signs of the weights alone make the automaton (our literal reading)",
    source=SOURCE,
    expected="refuted",
    notes=["The lecture speaks of signs only. Weak weights let the state fade towards 1/2."],
)

size_suffices = Claim(
    "second-order-dfa/signs/corrected",
    "H = 4 ln(4n - 1) is enough for every automaton of n states.",
    [
        Property(
            "Generate an automaton, and prove its network right on all strings.",
            lambda automaton: runs(automaton).holds is True,
            {"automaton": automata()},
            at_most=20,
        )
    ],
    title="Weights of size 4 ln(4n - 1) do",
    source=SOURCE,
    expected="tested",
)
