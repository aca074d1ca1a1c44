"""The order in which chained context groups must be updated."""

from collections.abc import Iterator
from itertools import permutations

import sympy

from rnnproofs.claims import Claim, Identity, Method
from rnnproofs.networks import Wiring
from rnnproofs.symbolic import run

from . import SOURCE

REVERSE, FORWARD = (3, 2, 1), (1, 2, 3)


def lags(order: tuple[int, ...]) -> list[sympy.Expr]:
    """How old the hidden output is in contexts 1, 2 and 3, when they update in this order.

    The state at t - 3 and the hidden outputs are symbols, so the answer holds at every tick t.
    """
    wiring = Wiring(1)
    for k in order:
        wiring.context(f"context{k}", f"context{k - 1}" if k > 1 else "hidden")
    wiring.group("hidden", 1, "identity", bias=False)
    wiring.connect("input", "hidden")
    network = wiring.build("context1", "context2", "context3")
    hidden, t = sympy.Function("hidden"), sympy.Symbol("t")
    state = sympy.symbols(f"state:{network.state_size}")
    inputs = [hidden(t - lag) for lag in (3, 2, 1, 0)]
    contexts = run(network, inputs, state, weights={"input->hidden": 1}).outputs[-1]
    return [t - value.args[0] for value in contexts]


def only_reverse_order_works() -> Iterator[Method]:
    yield Identity("Reverse order gives the lags 1, 2, 3.", lags(REVERSE), [1, 2, 3])
    yield Identity("Forward order gives the lags 1, 1, 1.", lags(FORWARD), [1, 1, 1])
    working = sum(lags(order) == [1, 2, 3] for order in permutations(FORWARD))
    yield Identity("Of the six orders, just one gives 1, 2, 3.", working, 1)


chain = Claim(
    "context-chain",
    "Three chained context groups, placed before the hidden group, hold its last three outputs "
    "only if they are updated in reverse order. In forward order all three hold the last one.",
    only_reverse_order_works,
    title="Chained contexts must be updated in reverse order",
    source=SOURCE,
)
