"""What the paper concludes about forecasts: their size, their fate, and case 7.

The network is h(t) = tanh(w2 x(t) + w3 h(t - 1) + b_h) and y(t) = w1 h(t) + b_y. Fed with its own
output it moves by f(z) = tanh(theta z + b), where theta = w1 w2 + w3 and b = b_h + w2 b_y.
"""

from collections.abc import Iterator

import sympy

from rnnproofs import networks
from rnnproofs.claims import (
    Certificate,
    Claim,
    Counterexample,
    Finding,
    Function,
    Identity,
    Method,
    Proof,
    Statement,
    converges,
    enclose,
    tanh,
    theorem,
    variables,
)
from rnnproofs.claims.tanh_map import b, f, theta, z0
from rnnproofs.symbolic import closed_loop, notation, run

from . import SOURCE
from .oscillation import convergence_outside, cycle_inside

w1, w2, w3, b_y, b_h, u, z = variables("w1 w2 w3 b_y b_h u z")
LOOP = Function("loop", z, tanh(w2 * (w1 * z + b_y) + w3 * z + b_h))


@theorem(Statement(then=(abs(tanh(u)) < 1) & (abs((w1 * tanh(u) + b_y) - b_y) <= abs(w1))))
def output_is_bounded(p: Proof) -> None:
    p.conclude()


growth = Claim(
    "exponential-growth",
    "If w3 > 1, the forecast grows exponentially, and so has no limit.",
    [
        Counterexample(
            "The paper's own case 4.1.2 has w3 = 1.39, and its forecast converges.",
            Statement(given=[w3 > 1], then=~converges(LOOP, z0)),
            {w1: "0.9", w2: "-0.1", w3: "1.39", b_y: "-0.2", b_h: "0.18", z0: "0.8354"},
        )
    ],
    title="With w3 > 1 the forecast grows exponentially",
    source=SOURCE,
    place="after equation (11)",
    expected="refuted",
    notes=["It is the linearised network that can grow: its k-th lag has the factor w3^k."],
)

bounded = Claim(
    "exponential-growth/corrected",
    "Whatever w3 and the inputs are, the output w1 tanh(u) + b_y is within abs(w1) of b_y.",
    [output_is_bounded],
    title="The output stays within abs(w1) of b_y",
    latex=r"|y_t - b_y| \le |w_1|",
    source=SOURCE,
    place="after equation (11)",
)

oscillating_orbit = Counterexample(
    "With theta = -2 and b = 0 the orbit tends to a 2-cycle.",
    Statement(then=converges(f, z0)),
    {theta: -2, b: 0, z0: "0.5"},
)

always = Claim(
    "always-converges",
    "As the prediction is repeated, it converges to a specific value.",
    [oscillating_orbit],
    title="The forecast always converges",
    source=SOURCE,
    place="section 5",
    expected="refuted",
    notes=["An overstatement: the paper's own Theorem 12 allows an orbit that oscillates."],
)

sometimes = Claim(
    "always-converges/corrected",
    "The prediction converges unless theta < -1 and abs(b) < b_flip. There it tends to a 2-cycle "
    "from every start but the fixed point.",
    [convergence_outside, cycle_inside],
    title="The forecast converges or alternates",
    source=SOURCE,
    place="section 5",
)


def forecast_above_one() -> Iterator[Method]:
    case = dict(zip(sympy.symbols("w1 w2 w3 b_y b_h"), ("-1.2", "-3", "-1.6", "-0.1", "-0.2")))
    (after_data,) = run(networks.scalar(), ["0", "-0.01", "0.16", "0.37", "0.46"]).states[-1]
    second = run(networks.carry(networks.scalar()), [(), ()], [after_data]).outputs[-1][0]
    summary = "In case 4.3.2 the second forecast is above 1 already. The limit is 1.035."
    yield Counterexample(summary, sympy.Abs(second, evaluate=False) < 1, case)


below_one = Claim(
    "prediction-below-one",
    "The predicted value is less than 1 in size.",
    forecast_above_one,
    title="The forecast is less than 1 in size",
    latex=r"|y_t| < 1",
    source=SOURCE,
    place="section 5",
    expected="refuted",
    notes=["It is true of the state h, which may be what was meant."],
)

state_below_one = Claim(
    "prediction-below-one/corrected",
    "The state h is less than 1 in size, and the prediction y is within abs(w1) of b_y.",
    [output_is_bounded],
    title="The state is less than 1 in size",
    latex=r"|h_t| < 1, \quad |y_t - b_y| \le |w_1|",
    source=SOURCE,
    place="section 5",
)

ALTERNATING = [1, -1, 1, -1, 1]
EXACT_FIT = {"w1": sympy.coth(1), "w2": -1, "w3": 0, "b_y": 0, "b_h": 0}


def some_error_remains() -> Iterator[Method]:
    outputs = run(networks.scalar(), ALTERNATING[:-1]).outputs
    error = sum((output[0] - target) ** 2 for output, target in zip(outputs, ALTERNATING[1:]))
    at = {sympy.Symbol(name): value for name, value in EXACT_FIT.items()}
    yield Counterexample("With w1 = coth 1, w2 = -1 and the rest 0, E = 0.", error > 0, at)


unlearnable = Claim(
    "case-7-unlearnable",
    "This network cannot learn the data 1, -1, 1, -1, 1: its error E is positive for all weights.",
    some_error_remains,
    title="The network is too simple to learn alternating data",
    source=SOURCE,
    place="sections 4.7 and 5",
    expected="refuted",
    notes=["It was the training that failed, not the structure."],
)


def fitted_with_a_stable_cycle() -> Iterator[Method]:
    trace, loop = run(networks.scalar(), ALTERNATING, weights=EXACT_FIT), closed_loop(EXACT_FIT)
    fitted = [output[0] for output in trace.outputs[:-1]]
    yield Identity("Each output is the next value.", fitted, ALTERNATING[1:])
    step, start = sympy.Lambda(notation.z, loop.map), trace.states[-1][0]
    yield Identity("After the data the state has period 2.", step(step(start)), start)
    forecasts = [loop.output.subs(notation.z, state) for state in (start, step(start))]
    yield Identity("The forecasts are -1 and 1.", forecasts, [-1, 1])
    multiplier = enclose(step(step(notation.z)).diff(notation.z).subs(notation.z, start))
    stable = Finding((abs(multiplier) < 1) or None, [f"The multiplier is {multiplier.str(8)}"])
    yield Certificate("The cycle's multiplier is below 1 in size.", lambda: stable)


learnable = Claim(
    "case-7-unlearnable/corrected",
    "w1 = coth 1, w2 = -1 and w3 = b_y = b_h = 0 fit the data 1, -1, 1, -1, 1 exactly. The "
    "forecast goes on alternating between -1 and 1, and that cycle is stable.",
    fitted_with_a_stable_cycle,
    title="The network fits alternating data exactly",
    source=SOURCE,
    place="sections 4.7 and 5",
)
