"""Section 2.3: how nearly linear the network is. Equation (6), and the ARMA form.

The network is h(t) = tanh(u(t)) with u(t) = w2 x(t) + w3 h(t - 1) + b_h, and y(t) = w1 h(t) + b_y.
The linearised network has u in place of tanh(u).
"""

from collections.abc import Iterator

import sympy

from rnnproofs import networks
from rnnproofs.claims import (
    Claim,
    Counterexample,
    Function,
    Identity,
    Induction,
    Method,
    Proof,
    Statement,
    tanh,
    theorem,
    variables,
)
from rnnproofs.symbolic import closed_loop, gap_bound, lag_form, readout, run, to_arma, unroll
from rnnproofs.symbolic.notation import b_h, b_y, e, epsilon, h, t, u, w1, w2, w3, x, z

from . import SOURCE

# The proof kernel's variables: tanh's input v, the weight w3, and the gap d between two states.
v, s, memory, d, G = variables("v s w3 d G")


@theorem(Statement(given=[v >= 0], then=(tanh(v) >= 0) & (tanh(v) <= v), example={v: 1}))
def tanh_is_below_its_input(p: Proof) -> None:
    _, slope = p.mean_value(Function("q", s, s - tanh(s)), 0, v)
    p.conclude(slope)


@theorem(Statement(given=[v >= 0], then=abs(tanh(v) - v) <= v**3 / 3, example={v: 1}))
def cubic_error_on_the_right(p: Proof) -> None:
    c, slope = p.mean_value(Function("q", s, s**3 / 3 - s + tanh(s)), 0, v)
    rises = p.derive(v - tanh(v) <= v**3 / 3, slope, p.use(tanh_is_below_its_input, v=c))
    p.conclude(rises, p.use(tanh_is_below_its_input))


@theorem(Statement(then=abs(tanh(v) - v) <= abs(v) ** 3 / 3))
def cubic_error(p: Proof) -> None:
    p.conclude(p.use(cubic_error_on_the_right), p.use(cubic_error_on_the_right, v=-v))


def first_order() -> Iterator[Method]:
    printed = w2 * x(t) + w3 * h(t - 1)
    hidden = unroll(1, weights={"w1": 1}, biases=False)
    yield Identity("Without biases, h(t) is the printed tanh.", hidden, sympy.tanh(printed))
    expanded = unroll(1, weights={"w1": 1}, biases=False, order=1, errors=True)
    yield Identity("Cut at first order, it is the printed sum.", expanded, printed + e(t))
    yield cubic_error


expansion = Claim(
    "eq-6",
    "Without biases, h(t) = tanh(u) = u + e(t) for u = w2 x(t) + w3 h(t - 1). For every real u, "
    "the error has abs(e(t)) <= abs(u)^3 / 3.",
    first_order,
    title="tanh is its input, up to a cubic error",
    latex=r"h_t = \tanh(w_2 x_t + w_3 h_{t-1}) = w_2 x_t + w_3 h_{t-1} + e_t",
    source=SOURCE,
    place="equation (6)",
    notes=["The equation defines e(t). The bound on it is ours."],
)


# If the last states differ by d, the linearised network's next state is v - w3 d.
@theorem(
    Statement(
        given=[abs(d) <= G],
        then=abs(tanh(v) - (v - memory * d)) <= abs(memory) * G + abs(v) ** 3 / 3,
        example={d: 0, G: 1, v: 1, memory: 1},
    )
)
def gap_after_one_tick(p: Proof) -> None:
    p.conclude(p.derive(abs(memory * d) <= abs(memory) * G), p.use(cubic_error))


def exactly_arma() -> Iterator[Method]:
    model = to_arma()
    yield Identity(
        "The AR coefficient, the MA coefficient and the constant.",
        [model.ar, model.ma, model.constant],
        [closed_loop().theta, -w3, w1 * b_h + (1 - w3) * b_y],
    )
    linearised = run(networks.scalar(), [x(t)], [h(t - 1)], tanh=lambda value: value)
    yield Identity(
        "From any state, and with epsilon(t) = x(t) - y(t - 1), both forecast the same.",
        model.forecast.subs(epsilon(t), x(t) - readout(h(t - 1))),
        linearised.outputs[0][0],
    )
    yield Identity(
        "The first five coefficients of its AR form are those of (12).",
        model.lags(5),
        [lag_form(5).diff(x(t - lag)) for lag in range(5)],
    )
    yield gap_after_one_tick
    yield Induction(
        "So the states differ by at most this sum, and the outputs by abs(w1) times it.",
        gap_bound(weights={"w1": 1}),
        t,
        0,
        sympy.Lambda((z, t), abs(w3) * z + abs(u(t)) ** 3 / 3),
    )


arma = Claim(
    "arma",
    "The linearised network is exactly ARMA(1,1), with AR coefficient theta = w1 w2 + w3, MA "
    "coefficient -w3 and constant w1 b_h + (1 - w3) b_y. From the same state, the real output "
    "differs from it by at most abs(w1) times the sum over k < t of abs(w3)^k abs(u(t - k))^3 / 3.",
    exactly_arma,
    title="The linearised network is ARMA(1,1)",
    latex=r"x_{t+1} = w_1 b_h + (1 - w_3) b_y + \theta x_t + \epsilon_{t+1} - w_3 \epsilon_t",
    source=SOURCE,
    place="after equation (13)",
    notes=[
        "The paper's \"ARMA of order 5\" is this model's AR form, cut at five lags.",
        "The MA term acts on the forecast errors epsilon, not on the errors e of equation (6).",
        "The bound is of use only where abs(w3) < 1.",
    ],
)


def small_inputs_with_large_w3() -> Iterator[Method]:
    data = ["0", "-0.03", "0.15", "0.33", "0.4"]
    states = [0, *(after[0] for after in run(networks.scalar(), data).states)]
    inputs = [w2 * sympy.Rational(now) + w3 * before + b_h for now, before in zip(data, states)]
    loop = closed_loop()
    inputs.append(abs(loop.theta) + abs(loop.b))  # bounds every later input, since abs(z) < 1
    yield Counterexample(
        "In case 4.1.2, w3 = 1.39, yet tanh's input is below pi/2 on the data and ever after.",
        sympy.Implies(sympy.And(*(abs(value) < sympy.pi / 2 for value in inputs)), w3 < 1),
        {w1: "0.9", w2: "-0.1", w3: "1.39", b_y: "-0.2", b_h: "0.18"},
    )


needs_small_w3 = Claim(
    "expansion-needs-small-w3",
    "If tanh's input stays where its series converges, abs(u) < pi/2, then w3 < 1.",
    small_inputs_with_large_w3,
    title="Expanding tanh needs w3 < 1",
    source=SOURCE,
    place="before equation (12)",
    expected="refuted",
    notes=["A true idea with the wrong reason: it is cutting off the lags that needs a small w3."],
)

weight, value, bias, state, radius = variables("w2 x b_h h r")


@theorem(
    Statement(
        given=[abs(state) <= 1, abs(weight * value) + abs(memory) + abs(bias) < radius],
        then=abs(weight * value + memory * state + bias) < radius,
        example={state: 1, weight: "-0.1", value: 0, memory: "1.39", bias: "0.1", radius: "1.5"},
    )
)
def input_stays_within(p: Proof) -> None:
    p.conclude(p.derive(abs(memory * state) <= abs(memory)))


@theorem(
    Statement(
        given=[abs(memory) < 1, abs(v) ** 3 / 3 <= (1 - abs(memory)) * G, abs(d) <= G],
        then=abs(tanh(v) - (v - memory * d)) <= G,
        example={memory: "0.5", v: 1, G: 1, d: 0},
    )
)
def gap_stays_within(p: Proof) -> None:
    p.conclude(p.use(gap_after_one_tick))


what_small_w3_gives = Claim(
    "expansion-needs-small-w3/corrected",
    "tanh can be expanded wherever abs(w2 x) + abs(w3) + abs(b_h) < pi/2, which allows w3 > 1. "
    "What abs(w3) < 1 gives is that errors do not pile up: while abs(u) <= U, a gap between the "
    "real and the linearised state of at most G = U^3 / (3 (1 - abs(w3))) stays at most G.",
    [input_stays_within, gap_stays_within],
    title="abs(w3) < 1 keeps the errors from piling up",
    source=SOURCE,
    place="before equation (12)",
)
