"""What a network of past outputs and inputs (NARX) can stand in for."""

import numpy as np
import sympy
from flint import arb
from hypothesis import assume
from hypothesis import strategies as st

from rnnproofs.claims import Certificate, Claim, Finding, Property, enclose
from rnnproofs.networks import Floats, Network, lagged, narx, simulate, state_space
from rnnproofs.symbolic import linearise, run

from . import SOURCE
from .control import outputs, recovered, same, small_networks, small_vectors


def past_predicts_next(network: Network, state: Floats, inputs: Floats) -> bool:
    q = network.state_size
    assume(linearise(network).observability_rank() == q)
    *past, following = outputs(network, state[:q], inputs[: q + 1])
    guessed_state = recovered(network, np.array(past), inputs[:q])
    return same(outputs(network, guessed_state, inputs[: q + 1])[-1], following)


equivalence = Claim(
    "narx-equivalence",
    "Near the origin, the next output of an observable state-space network of order q is a "
    "function of its last q outputs and last q inputs.",
    [
        Property(
            "Predict the next output from those alone, and compare it with the network's.",
            past_predicts_next,
            {"network": small_networks(), "state": small_vectors, "inputs": small_vectors},
        )
    ],
    title="An observable network locally has a NARX form",
    latex=r"y(n+1) = F(y(n), \dots, y(n-q+1), u(n), \dots, u(n-q+1))",
    source=SOURCE,
    expected="tested",
)

# x' = tanh(diag(1, 2) x) and y = x1 + x2.
TWO_RATES = state_space(1, 2, 1).with_weights({"W_a": np.diag([1, 2]), "C": 1})
p, x1, x2 = sympy.symbols("p x1 x2")


def three_outputs(*state: sympy.Expr) -> list[sympy.Expr]:
    trace = run(lagged(TWO_RATES), [0, 0, 0], state, weights=TWO_RATES.weights)
    return [output[0] for output in trace.outputs]


def two_pasts_collide(low: str = "0.84485", high: str = "0.84487") -> Finding:
    """Starts (p, -p) for p = 0.3 and for some p in the bracket share y(0) and y(1), not y(2)."""
    first, second, third = (y - y.subs(p, sympy.Rational("0.3")) for y in three_outputs(p, -p))
    ends = [enclose(second, {p: arb(end)}) for end in (low, high)]
    gap = enclose(third, {p: arb(low).union(arb(high))})
    observable = linearise(TWO_RATES).observability_rank() == 2
    if not (observable and first == 0 and ends[0] * ends[1] < 0 and abs(gap) > 0):
        return Finding(None)
    steps = [
        "x' = tanh(diag(1, 2) x), y = x1 + x2 passes the rank test. From (p, -p), y(0) is 0.",
        f"y(1) differs from that of p = 0.3 by {ends[0].str(3)} at {low} and {ends[1].str(3)} at "
        f"{high}, so by nothing in between.",
        f"On all of that bracket y(2) differs by {gap.str(3)}.",
    ]
    return Finding(False, steps, {"p": "0.3", "other p": f"between {low} and {high}"})


def one_to_one_within(radius: str = "0.4") -> Finding:
    """y(0) fixes the line x1 + x2 = constant, and y(1) rises strictly along each such line."""
    first, second, _ = three_outputs(x1, x2)
    along = second.diff(x2) - second.diff(x1)
    pieces = [arb(radius) * arb(k + 0.5, 0.5) / 16 for k in range(-16, 16)]
    rising = all(enclose(along, {x1: a, x2: b}) > 0 for a in pieces for b in pieces)
    steps = [f"y(0) = {first}. Along a line where that is constant, y(1) has the slope {along}."]
    return Finding((first == x1 + x2 and rising) or None, steps)


global_form = Claim(
    "narx-equivalence/global",
    "The rank test gives a NARX form of order q for all states, not only near the origin.",
    [Certificate("Two states share two outputs and differ in the third.", two_pasts_collide)],
    title="The NARX form holds everywhere (our stronger form, not the lecture's)",
    source=SOURCE,
    expected="refuted",
    notes=["The lecture does not claim this. It is here to show that 'locally' cannot be dropped."],
)

global_form_corrected = Claim(
    "narx-equivalence/global/corrected",
    "For that same network with no input, two outputs determine the state, and so all later "
    "outputs, among states with |x1| <= 0.4 and |x2| <= 0.4.",
    [Certificate("The slope is positive on the whole square, in balls.", one_to_one_within)],
    title="The NARX form holds on a neighbourhood of the origin",
    source=SOURCE,
)

MARKER = 2.0


def simulator(network: Network) -> Network:
    """A NARX network that emits x_1, ..., x_N and then a marker, for each tick of the network.

    Hidden unit i is held at the activation's floor unless the marker is i ticks old. Then x_j of
    the round before is i + N + 1 - j ticks old. The last hidden unit renews the marker.
    """
    a, b, c = (network.weights[name] for name in ("W_a", "W_b", "b"))
    n = len(a)
    gate = 2 + MARKER * np.abs(a).sum() + np.abs(b).sum() + np.abs(c).sum()
    taps = np.zeros((n + 1, 2 * n))
    for i in range(n):
        taps[i, i + 1 : i + n + 1] = a[i, ::-1]
    taps[range(n + 1), range(n + 1)] += gate
    return narx(1, n + 1, 1, input_lags=1, output_lags=2 * n, activation="clip").with_weights(
        {
            "W_y": taps,
            "W_u": np.vstack([b, [0]]),
            "b": np.append(c, 1) - gate * MARKER,
            "output.weight": [[*[1] * n, MARKER]],
        }
    )


def simulates(units: int, seed: int) -> bool:
    network = (
        state_space(1, units, units, "clip").randomised(seed).with_weights({"C": np.eye(units)})
    )
    inputs = np.random.default_rng(seed).uniform(-1, 1, 6)
    # The last output is the marker, and the outputs before it are the initial state, 0.
    start = MARKER * np.eye(2 * units)[0]
    emitted = simulate(simulator(network), inputs.repeat(units + 1), start)[0]
    return np.allclose(emitted.reshape(-1, units + 1)[:, :-1], simulate(network, inputs)[0])


simulation = Claim(
    "narx-simulates-rnn",
    "With a bounded activation that is constant below some point, a NARX network of one hidden "
    "layer and a linear output simulates a fully connected network of N units, N + 1 times slower.",
    [
        Property(
            "Build that NARX network, and compare what it emits with the other's states.",
            simulates,
            {"units": st.integers(1, 5), "seed": st.integers(0, 2**32)},
        )
    ],
    title="NARX simulates any fully connected network, with linear slowdown",
    source=SOURCE,
    expected="tested",
    notes=["Tested with the activation that clips to [0, 1], and inputs between -1 and 1."],
)
