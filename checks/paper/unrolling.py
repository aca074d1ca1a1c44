"""Section 2.3, equations (7) to (13): the network unrolled.

The network is h(t) = tanh(u(t)) with u(t) = w2 x(t) + w3 h(t - 1) + b_h, and y(t) = w1 h(t) + b_y.
Equation (6) defines the error e(t) = tanh(u(t)) - u(t). The section drops both biases without
saying so, and the printed equations are read with b_h = b_y = 0.
"""

from collections.abc import Iterator
from fractions import Fraction

import sympy
from sympy import Sum, latex

from rnnproofs import networks
from rnnproofs.claims import (
    Claim,
    Counterexample,
    Identity,
    Induction,
    Method,
    Proof,
    Statement,
    tanh,
    theorem,
    variables,
)
from rnnproofs.symbolic import general_form, lag_form, readout, run, unroll
from rnnproofs.symbolic.notation import b_h, b_y, e, h, k, t, w1, w2, w3, x, y, z

from . import SOURCE

NO_BIASES = {b_h: 0, b_y: 0}
BIAS_NOTE = "It holds for b_h = b_y = 0, which the paper assumes without saying so."


def with_true_errors(formula: sympy.Expr, depth: int) -> sympy.Expr:
    """Replace each e by what it stands for, in the real network run from h(t - depth)."""
    state, errors = h(t - depth), {}
    for lag in reversed(range(depth)):
        tanh_input = w2 * x(t - lag) + w3 * state
        state = sympy.tanh(tanh_input)
        errors[e(t - lag)] = state - tanh_input
    return formula.xreplace(errors)


def equals_the_network(printed: sympy.Expr, depth: int) -> Method:
    """Compare a formula with the real output, tanh and all."""
    summary = f"With each e written out, this is the network's output, {depth} tick(s) deep."
    return Identity(summary, with_true_errors(printed, depth), unroll(depth, biases=False))


def equation(number: int, depth: int, printed: sympy.Expr) -> Claim:
    """The claim that y(t) is the printed formula."""
    return Claim(
        f"eq-{number}",
        f"Without biases, y(t) = {printed}.",
        lambda: [equals_the_network(printed, depth)],
        title=f"The network unrolled by {depth} tick{'s' * (depth > 1)}",
        latex=latex(sympy.Eq(y(t), printed, evaluate=False)),
        source=SOURCE,
        place=f"equation ({number})",
        notes=[BIAS_NOTE],
    )


# fmt: off
PRINTED = {
    7: w1*w2*x(t) + w1*w3*h(t-1) + w1*e(t),
    8: w1*w2*x(t) + w1*w3*(w2*x(t-1) + w3*h(t-2) + e(t-1)) + w1*e(t),
    9: w1*w2*x(t) + w1*w2*w3*x(t-1) + w1*w3**2*h(t-2) + w1*e(t) + w1*w3*e(t-1),
    10: w1*w2*x(t) + w1*w2*w3*x(t-1) + w1*w2*w3**2*x(t-2) + w1*w3**3*h(t-3)
        + w1*e(t) + w1*w3*e(t-1) + w1*w3**2*e(t-2),
    11: Sum(w1*w2*w3**k*x(t-k) + w1*w3**k*e(t-k), (k, 0, t-1)) + w1*w3**t*h(0),
    12: w1*w2*x(t) + w1*w2*w3*x(t-1) + w1*w2*w3**2*x(t-2) + w1*w2*w3**3*x(t-3)
        + w1*w2*w3**4*x(t-4),
    13: w1*w2*e(t) + w1*w3*e(t-1) + w1*w3**2*e(t-2) + w1*w3**3*e(t-3) + w1*w3**4*e(t-4),
}
# fmt: on

first_steps = [
    equation(number, depth, PRINTED[number]) for number, depth in {7: 1, 8: 2, 9: 2, 10: 3}.items()
]


def one_tick(previous: sympy.Expr, time: sympy.Expr) -> sympy.Expr:
    """h(time) from the state before it, with tanh(u) written as u + e."""
    return run(networks.scalar(), [x(time)], [previous], tanh=lambda u: u + e(time)).states[0][0]


def for_every_t(printed: sympy.Expr = PRINTED[11]) -> Iterator[Method]:
    n = sympy.Symbol("t", integer=True)
    state = Sum(w3**k * (w2 * x(n - k) + b_h + e(n - k)), (k, 0, n - 1)) + w3**n * h(0)
    step = sympy.Lambda((z, n), one_tick(z, n))
    yield Induction("The formula for h(t), biases included.", state, n, h(0), step)
    output = general_form().subs(t, n)
    yield Identity("So, with biases, y(t) is:", readout(state), output)
    yield Identity("Without them that is (11).", output.subs(NO_BIASES), printed.subs(t, n))


general = Claim(
    "eq-11",
    "For every t >= 0 and without biases, y(t) is w1 w3^t h(0) plus the sum over k < t of "
    "w1 w2 w3^k x(t - k) + w1 w3^k e(t - k). With biases, add b_y and the sum of w1 w3^k b_h.",
    for_every_t,
    title="The network unrolled to its start, for every t",
    latex=r"y_t = \sum_{k=0}^{t-1} \left(w_1 w_2 w_3^k x_{t-k} + w_1 w_3^k e_{t-k}\right)"
    r" + w_1 w_3^t h_0",
    source=SOURCE,
    place="equation (11)",
    notes=[BIAS_NOTE],
)


# The term w1 w3^5 h(t - 5), in the proof kernel's variables. Every state is the tanh of something.
gain, memory, earlier = variables("w1 w3 u")


@theorem(
    Statement(
        given=[abs(memory) < "0.1"],
        then=(abs(gain * memory**5 * tanh(earlier)) <= abs(gain) * abs(memory) ** 5)
        & (abs(memory) ** 5 < Fraction(1, 10**5)),
        example={gain: 1, memory: "0.09", earlier: 0},
    )
)
def dropped_term_is_small(p: Proof) -> None:
    size = p.derive(abs(gain * memory**5 * tanh(earlier)) <= abs(gain) * abs(memory) ** 5)
    p.conclude(size, p.derive(abs(memory) ** 5 < Fraction(1, 10**5)))


ERRORS = sum(w1 * w3**lag * e(t - lag) for lag in range(5))
DROPPED = w1 * w3**5 * h(t - 5)


def truncation() -> Iterator[Method]:
    yield Identity("(12) is the five-lag form.", PRINTED[12], lag_form(5, biases=False))
    yield equals_the_network(PRINTED[12] + ERRORS + DROPPED, 5)
    yield dropped_term_is_small


five_lags = Claim(
    "eq-12",
    "Without biases and apart from the error terms, y(t) is the sum over k < 5 of "
    "w1 w2 w3^k x(t - k), plus a dropped term w1 w3^5 h(t - 5). If abs(w3) < 0.1, that term is "
    "at most abs(w1) abs(w3)^5 <= abs(w1) / 100000 in size.",
    truncation,
    title="Five lags, as a truncation",
    latex=r"y_t \approx \sum_{k=0}^{4} w_1 w_2 w_3^k x_{t-k}",
    source=SOURCE,
    place="equation (12)",
    notes=[
        "The paper prints an equality, but its text makes clear that a truncation is meant.",
        'Its condition "w3 is less than 0.1" needs abs(w3).',
    ],
)


def wrong_first_error() -> Iterator[Method]:
    past = [x(t - lag) for lag in range(1, 5)] + [h(t - 5)]
    yield Counterexample(
        "With w3 = 0 the truncation drops nothing, yet the two sides differ.",
        sympy.Eq(with_true_errors(PRINTED[12] + PRINTED[13], 5), unroll(5, biases=False)),
        {w1: 1, w2: 2, w3: 0, x(t): 1, **dict.fromkeys(past, 0)},
    )


error_terms = Claim(
    "eq-13",
    f"The error terms that complete (12) are {PRINTED[13]}.",
    wrong_first_error,
    title="The error terms begin with w1 w2 e(t)",
    latex=r"w_1 w_2 e_t + \sum_{k=1}^{4} w_1 w_3^k e_{t-k}",
    source=SOURCE,
    place="equation (13)",
    expected="refuted",
    notes=["A misprint: equations (7) to (11) have the first error term right."],
)

corrected_error_terms = Claim(
    "eq-13/corrected",
    f"The error terms that complete (12), with its dropped term, are {ERRORS}.",
    lambda: [equals_the_network(PRINTED[12] + ERRORS + DROPPED, 5)],
    title="The error terms begin with w1 e(t)",
    latex=r"\sum_{k=0}^{4} w_1 w_3^k e_{t-k}",
    source=SOURCE,
    place="equation (13)",
)
