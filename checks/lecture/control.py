"""Controllability and observability of x(n+1) = tanh(A x(n) + b u(n)), y(n) = c x(n)."""

from collections.abc import Callable, Iterator

import numpy as np
import sympy
from hypothesis import assume
from hypothesis import strategies as st

from rnnproofs.claims import Claim, Counterexample, Identity, Method, Property
from rnnproofs.networks import Floats, Network, lagged, simulate, state_space
from rnnproofs.symbolic import linearise, run

from . import SOURCE


@st.composite
def small_networks(draw: st.DrawFn) -> Network:
    """Orders 1 to 3 with weights in halves, so that some fail the rank tests."""
    q = draw(st.integers(1, 3))
    halves = np.random.default_rng(draw(st.integers(0, 2**32))).integers(-2, 3, (q + 2, q)) / 2
    weights = {"W_a": halves[:q], "W_b": halves[q : q + 1].T, "C": halves[q + 1 :]}
    return state_space(1, q, 1).with_weights(weights)


# "Locally" is within this distance of the origin, and "reached" a millionth of it.
NEAR = 1e-4
small_vectors = st.lists(st.floats(-NEAR, NEAR), min_size=6, max_size=6).map(np.array)


def solve(function: Callable[[Floats], Floats], wanted: Floats) -> Floats:
    """The argument near zero at which the function has the wanted value, if there is one."""
    from scipy.optimize import root

    return root(lambda guess: function(guess) - wanted, np.zeros(len(wanted)), method="lm").x


def outputs(network: Network, state: Floats, inputs: Floats) -> Floats:
    """y(0), y(1), ..., one for each input."""
    return simulate(lagged(network), inputs, state)[0].ravel()


def same(found: Floats, wanted: Floats) -> bool:
    return np.allclose(found, wanted, rtol=0, atol=1e-6 * NEAR)


def steers(network: Network, start: Floats, target: Floats) -> bool:
    q = network.state_size

    def reached(inputs: Floats) -> Floats:
        return simulate(network, inputs, start[:q])[1]

    return same(reached(solve(reached, target[:q])), target[:q])


def recovered(network: Network, seen: Floats, inputs: Floats) -> Floats:
    """The state x(0) that explains the outputs."""
    return solve(lambda state: outputs(network, state, inputs), seen)


def full_rank_steers(network: Network, start: Floats, target: Floats) -> bool:
    assume(linearise(network).controllability_rank() == network.state_size)
    return steers(network, start, target)


def full_rank_recovers(network: Network, state: Floats, inputs: Floats) -> bool:
    q = network.state_size
    assume(linearise(network).observability_rank() == q)
    return same(recovered(network, outputs(network, state[:q], inputs[:q]), inputs[:q]), state[:q])


ORIGIN = "The origin is an equilibrium only if the activation vanishes there: tanh, not logistic."

controllability = Claim(
    "controllability",
    "If [b, A b, ..., A^(q-1) b] has rank q at the origin, then q inputs steer the network from "
    "any state near the origin to any other.",
    [
        Property(
            "Where the exact rank is full, solve for the inputs and run the network to the target.",
            full_rank_steers,
            {"network": small_networks(), "start": small_vectors, "target": small_vectors},
        )
    ],
    title="A controllable linearisation makes the network locally controllable",
    latex=r"\operatorname{rank}\,[b, Ab, \dots, A^{q-1}b] = q",
    source=SOURCE,
    expected="tested",
    notes=[ORIGIN],
)

observability = Claim(
    "observability",
    "If [c, A'c, ..., A'^(q-1) c] has rank q at the origin, A' being the transpose, then q outputs "
    "and the inputs between them determine a state near the origin.",
    [
        Property(
            "Where the exact rank is full, recover the state from the network's outputs.",
            full_rank_recovers,
            {"network": small_networks(), "state": small_vectors, "inputs": small_vectors},
        )
    ],
    title="An observable linearisation makes the network locally observable",
    latex=r"\operatorname{rank}\,[c, A^Tc, \dots, (A^T)^{q-1}c] = q",
    source=SOURCE,
    expected="tested",
    notes=[ORIGIN],
)


def sensitivity(a: sympy.Matrix, c: sympy.Matrix) -> sympy.Matrix:
    """The derivative of y(0), ..., y(q-1) by x(0) at the origin, from the unrolled network."""
    q = a.rows
    state = sympy.symbols(f"x:{q}")
    weights = {"W_a": a.tolist(), "C": c.tolist(), "b": 0}
    trace = run(lagged(state_space(1, q, 1)), [0] * q, state, weights=weights)
    return sympy.Matrix(trace.outputs).jacobian(state).xreplace(dict.fromkeys(state, 0))


def general(q: int) -> tuple[sympy.Matrix, sympy.Matrix]:
    """A matrix A and a row c of symbols."""
    return sympy.Matrix(sympy.symarray("A", (q, q))), sympy.Matrix(sympy.symarray("c", q)).T


def printed_matrix_fails() -> Iterator[Method]:
    a, c = general(2)
    observable = sympy.Ne(sensitivity(a, c).det(), 0)
    full_rank = sympy.Ne(c.col_join(c * a.T).det(), 0)
    yield Counterexample(
        "With A = [[0, 1], [0, 0]] and c = (1, 0) the outputs are x1, then x2, yet c A' is zero.",
        sympy.Implies(observable, full_rank),
        dict(zip([*a, *c], [0, 1, 0, 0, 1, 0])),
    )
    yield Counterexample(
        "With c = (0, 1) the printed matrix has full rank, yet no output depends on x1.",
        sympy.Implies(full_rank, observable),
        dict(zip([*a, *c], [0, 1, 0, 0, 0, 1])),
    )


def corrected_matrix_holds() -> Iterator[Method]:
    for q in (1, 2, 3):
        a, c = general(q)
        columns = sympy.Matrix.hstack(*(a.T**k * c.T for k in range(q)))
        yield Identity(f"Order {q}, for all A and c.", sensitivity(a, c), columns.T)


printed_matrix = Claim(
    "observability/printed-matrix",
    "The linearisation is observable exactly when [c, c A', ..., c A'^(q-1)] has rank q.",
    printed_matrix_fails,
    title="The observability matrix as printed, with c A' for its columns",
    latex=r"M_o = [c, cA^T, \dots, c(A^T)^{q-1}]",
    source=SOURCE,
    expected="refuted",
    notes=["A misprint: the factors stand in the wrong order."],
)

printed_matrix_corrected = Claim(
    "observability/printed-matrix/corrected",
    "For orders 1 to 3, the gradients of the first q outputs at the origin are c, A'c, ..., "
    "A'^(q-1) c.",
    corrected_matrix_holds,
    title="The columns are c, A'c, A'A'c, ...",
    latex=r"M_o = [c, A^Tc, \dots, (A^T)^{q-1}c]",
    source=SOURCE,
)
