"""Section 3: the closed loop (14), its fold curves, and the steps (18) to (21) of its orbits.

Fed with its own output, the network moves by f(z) = tanh(theta z + b).
"""

from collections.abc import Iterator

import sympy
from flint import arb

from rnnproofs import networks
from rnnproofs.claims import (
    Certificate,
    Claim,
    Counterexample,
    Eq,
    Finding,
    Function,
    Identity,
    Method,
    Proof,
    Statement,
    arcosh,
    ascending,
    cosh,
    enclose,
    sqrt,
    tanh,
    tanh_map,
    theorem,
    variables,
)
from rnnproofs.symbolic import closed_loop, fold_curves, readout, run
from rnnproofs.symbolic.notation import b, b_h, b_y, theta, w1, w2, w3, z

from . import SOURCE

F = sympy.Lambda(z, sympy.tanh(theta * z + b))


def reduction() -> Iterator[Method]:
    printed = {theta: w1 * w2 + w3, b: b_h + w2 * b_y}
    loop = closed_loop()
    yield Identity("theta and b of the closed loop.", [loop.theta, loop.b], list(printed.values()))
    following = run(networks.scalar(), [readout(z)], [z]).states[0][0]
    yield Identity("One tick from z, with its own output as input.", following, F(z).subs(printed))


reduced = Claim(
    "eq-14",
    "With its own output as the next input, the network's state moves by h -> tanh(theta h + b), "
    "where theta = w1 w2 + w3 and b = b_h + w2 b_y.",
    reduction,
    title="The closed loop has two parameters",
    latex=r"h_\kappa = \tanh(\theta h_{\kappa-1} + b),"
    r"\quad \theta = w_1 w_2 + w_3, \quad b = b_h + w_2 b_y",
    source=SOURCE,
    place="equation (14)",
    notes=["The printed index of y is off by one: by equation (1), w1 h(k) + b_y is y(k)."],
)


def one_formula_for_both() -> Iterator[Method]:
    inverse = sympy.acosh(sympy.sqrt(theta))  # of sech^2, at 1 / theta
    printed = theta * sympy.tanh(inverse) - inverse
    b_l, b_r = sympy.symbols("b_l b_r")
    yield Counterexample(
        "Whichever branch the inverse takes, one formula gives one number.",
        sympy.Implies((theta > 1) & sympy.Eq(b_l, printed) & sympy.Eq(b_r, printed), b_r < b_l),
        {theta: 2, b_l: printed.subs(theta, 2), b_r: printed.subs(theta, 2)},
    )


folds = Claim(
    "fold-curves",
    "For theta > 1, b_l and b_r are both theta tanh(v) - v, where sech^2 v = 1 / theta, and "
    "b_r < b_l.",
    one_formula_for_both,
    title="b_l and b_r share one formula, and b_r < b_l",
    latex=r"b_r < b_l, \quad b_l, b_r = \theta \tanh v - v,"
    r"\quad v = (\mathrm{sech}^2)^{-1}(1/\theta)",
    source=SOURCE,
    place="section 3.1",
    expected="refuted",
    notes=["A matter of notation: sech^2 has two inverses, and each curve takes one of them."],
)

# The proof kernel's variables.
THETA, B, f = tanh_map.theta, tanh_map.b, tanh_map.f
S, V = sqrt(1 - 1 / THETA), arcosh(sqrt(THETA))
p, q, zeta = variables("p q zeta")


@theorem(
    Statement(
        given=[THETA > 1],
        then=Eq(tanh(V), S) & Eq(cosh(V) ** 2, THETA) & (THETA * S - V > 0),
        example={THETA: 2},
    )
)
def branches_differ(proof: Proof) -> None:
    value = proof.derive(Eq(tanh(V), S))
    inverse = proof.derive(Eq(cosh(V) ** 2, THETA))
    c, chord = proof.mean_value(Function("r", p, THETA * tanh(p) - p), 0, V)
    positive = proof.derive(V > 0)
    rising = proof.derive(THETA * (1 - tanh(c) ** 2) > 1, chord, positive)
    proof.conclude(value, inverse, proof.derive(THETA * tanh(V) - V > 0, chord, positive, rising))


def opposite_branches() -> Iterator[Method]:
    s, (left, right) = sympy.sqrt(1 - 1 / theta), fold_curves()
    for name, curve in (("b_l", left), ("b_r", right)):
        yield Identity(
            f"On {name}, z = {curve.z} is a double root: f(z) = z and f'(z) = 1.",
            [F(curve.z).subs(b, curve.b), F(z).diff(z).subs({z: curve.z, b: curve.b})],
            [curve.z, 1],
        )
    b_l = theta * s - sympy.atanh(s)
    yield Identity("The two curves, with v = artanh s.", [left.b, right.b], [b_l, -b_l])
    yield branches_differ


corrected_folds = Claim(
    "fold-curves/corrected",
    "For theta > 1 let s = sqrt(1 - 1/theta). Equation (17) has a double root at -s when b is "
    "b_l = theta s - arcosh(sqrt(theta)), and at s when b is b_r = -b_l. And b_r < 0 < b_l.",
    opposite_branches,
    title="b_l and b_r take opposite branches",
    latex=r"b_l = -b_r = \theta \sqrt{1 - 1/\theta} - \operatorname{arcosh} \sqrt{\theta}",
    source=SOURCE,
    place="section 3.1",
)


def with_secant(slope: str, bias: str, start: str) -> Finding:
    """Look for a zeta, anywhere between z0 and z1, with z2 - z1 = theta sec^2(zeta) (z1 - z0)."""
    values = {theta: arb(slope), b: arb(bias), z: arb(start)}
    z0, z1, z2 = (enclose(point, values) for point in (z, F(z), F(F(z))))
    printed = values[theta] * z0.union(z1).sec() ** 2 * (z1 - z0)
    steps = [
        f"z2 - z1 = {(z2 - z1).str(6, radius=False)}",
        f"The printed right side lies between {float(printed.lower()):.4f} and "
        f"{float(printed.upper()):.4f}, for every zeta between z0 and z1",
    ]
    holds = None if printed.overlaps(z2 - z1) else False
    return Finding(holds, steps, {"theta": slope, "b": bias, "z0": start})


@theorem(
    Statement(
        given=[p < q],
        exists=[zeta],
        then=ascending(p, zeta, q) & Eq(f(q) - f(p), THETA / cosh(THETA * zeta + B) ** 2 * (q - p)),
        example={p: 0, q: 1, THETA: -2, B: 0},
    )
)
def mean_value_step(proof: Proof) -> None:
    c, chord = proof.mean_value(f, p, q)
    sech = proof.derive(Eq(1 / cosh(THETA * c + B) ** 2, 1 - f(c) ** 2))
    proof.conclude(chord, sech, zeta=c)


def secant_claims(
    number: int, given: str, witness: tuple[str, str, str], *notes: str
) -> list[Claim]:
    """Equations (18) and (20) are the same one, printed for two ranges of theta."""
    place, step = f"equation ({number})", "z(i+1) - z(i) = theta {} (z(i) - z(i-1))"
    between = "for some zeta between z(i-1) and z(i)."
    printed = Claim(
        f"eq-{number}",
        f"For {given}, {step.format('sec^2(zeta)')} {between}",
        [Certificate("No zeta fits this orbit's first step.", lambda: with_secant(*witness))],
        title=f"The mean value step with sec^2, for {given}",
        latex=r"z_{i+1} - z_i = \theta \sec^2(\zeta) (z_i - z_{i-1})",
        source=SOURCE,
        place=place,
        expected="refuted",
        notes=["A misprint for sech^2(theta zeta + b).", *notes],
    )
    corrected = Claim(
        f"eq-{number}/corrected",
        f"For every theta, {step.format('sech^2(theta zeta + b)')} {between}",
        [mean_value_step],
        title="The mean value step has sech^2(theta zeta + b)",
        latex=r"z_{i+1} - z_i = \theta \, \mathrm{sech}^2(\theta \zeta + b) (z_i - z_{i-1})",
        source=SOURCE,
        place=place,
    )
    return [printed, corrected]


first_secant = secant_claims(18, "-1 < theta < 0", ("-0.5", "2", "0.8"))

shrinking = Claim(
    "eq-19",
    "For -1 < theta < 0, abs(z(i+1) - z(i)) <= theta abs(z(i) - z(i-1)).",
    [
        Counterexample(
            "The right side is negative.",
            sympy.Implies((theta > -1) & (theta < 0), abs(F(F(z)) - F(z)) <= theta * abs(F(z) - z)),
            {theta: "-0.5", b: 0, z: 1},
        )
    ],
    title="Each step is at most theta times the last",
    latex=r"|z_{i+1} - z_i| \le \theta |z_i - z_{i-1}|",
    source=SOURCE,
    place="equation (19)",
    expected="refuted",
    notes=["A misprint for abs(theta). Theorem 11 is unharmed."],
)

LIPSCHITZ = abs(f(q) - f(p)) <= abs(THETA) * abs(q - p)


@theorem(Statement(given=[p < q], then=LIPSCHITZ, example={p: 0, q: 1, THETA: -2, B: 0}))
def ordered_steps_shrink(proof: Proof) -> None:
    _, chord = proof.mean_value(f, p, q)
    proof.conclude(chord)


@theorem(Statement(then=LIPSCHITZ))
def steps_shrink(proof: Proof) -> None:
    proof.conclude(proof.use(ordered_steps_shrink), proof.use(ordered_steps_shrink, p=q, q=p))


corrected_shrinking = Claim(
    "eq-19/corrected",
    "For every theta, abs(z(i+1) - z(i)) <= abs(theta) abs(z(i) - z(i-1)).",
    [steps_shrink],
    title="Each step is at most abs(theta) times the last",
    latex=r"|z_{i+1} - z_i| \le |\theta| |z_i - z_{i-1}|",
    source=SOURCE,
    place="equation (19)",
)

second_secant = secant_claims(
    20,
    "theta <= -1",
    ("-2", "3", "0.8"),
    "With sec^2, inequality (21) is true but says nothing: its factor is never below 1.",
)
