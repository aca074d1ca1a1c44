"""Section 2.3, equations (4) and (5): tanh and its series."""

from collections.abc import Iterator

from flint import arb, ctx
from sympy import Abs, Implies, Rational, Symbol, bernoulli, exp, factorial, pi, tanh, zeta

from rnnproofs.claims import Certificate, Claim, Counterexample, Finding, Identity, Instance, Method
from rnnproofs.symbolic import tanh_coefficient, tanh_coefficients, tanh_radius, tanh_series

from . import SOURCE

x = Symbol("x")
n = Symbol("n", integer=True, positive=True)
CHECKED_ORDER = 41

definition = Claim(
    "eq-4",
    "tanh x = (exp(x) - exp(-x)) / (exp(x) + exp(-x)).",
    [Identity("Both sides in exponentials.", tanh(x), (exp(x) - exp(-x)) / (exp(x) + exp(-x)))],
    title="The definition of tanh",
    latex=r"\tanh x = \frac{e^x - e^{-x}}{e^x + e^{-x}}",
    source=SOURCE,
    place="equation (4)",
)


def coefficients() -> Iterator[Method]:
    yield Identity(
        "t = tanh solves t' = 1 - t^2 with t(0) = 0, which determines its series.",
        [tanh(x).diff(x), tanh(0)],
        [1 - tanh(x) ** 2, 0],
    )
    yield Identity(
        "Matching powers in that equation gives the printed terms.",
        tanh_series(x, 7),
        x - x**3 / 3 + Rational(2, 15) * x**5 - Rational(17, 315) * x**7,
    )
    generating = x / (exp(x) - 1)
    yield Identity(
        "To every order: B(x) = x / (exp(x) - 1) is by definition the sum of B_n x^n / n!, and "
        "x tanh x = x + B(4x) - B(2x).",
        x * tanh(x),
        x + generating.subs(x, 4 * x) - generating.subs(x, 2 * x),
    )
    yield Instance(
        Identity(
            f"The two derivations agree through x^{CHECKED_ORDER}.",
            tanh_coefficients(CHECKED_ORDER),
            [tanh_coefficient(power) for power in range(CHECKED_ORDER + 1)],
        )
    )


series = Claim(
    "eq-5",
    "The series of tanh at 0 begins x - x^3/3 + 2 x^5/15 - 17 x^7/315. For every n >= 2 the "
    "coefficient of x^(n - 1) is (4^n - 2^n) B_n / n!, with B_n the Bernoulli numbers.",
    coefficients,
    title="The series of tanh",
    latex=r"\tanh x = x - \frac{1}{3}x^3 + \frac{2}{15}x^5 - \frac{17}{315}x^7 + \cdots",
    source=SOURCE,
    place="equation (5)",
)


# Euler's formula for B_2n, and the n-th term of the series that follows from it.
EULER = (-1) ** (n + 1) * 2 * factorial(2 * n) * zeta(2 * n) / (2 * pi) ** (2 * n)
TERM = (-1) ** (n + 1) * (4 / pi) * (1 - 4**-n) * zeta(2 * n) * (2 * x / pi) ** (2 * n - 1)


def terms_at_the_end() -> Finding:
    """Compare TERM at pi/2 with the coefficients of t' = 1 - t^2, which know nothing of zeta."""
    odd = tanh_coefficients(CHECKED_ORDER)[1::2]
    with ctx.workprec(200):
        sizes = [abs(arb(c.p) / c.q) * (arb.pi() / 2) ** (2 * i + 1) for i, c in enumerate(odd)]
        close = all(
            abs(size - 4 / arb.pi() * (1 - arb(4) ** -i) * arb(2 * i).zeta()) < arb("1e-50")
            for i, size in enumerate(sizes, 1)
        )
    shown = ", ".join(size.str(8, radius=False) for size in [*sizes[:4], sizes[-1]])
    return Finding(close or None, [f"The first four and the last have sizes {shown}."])


def open_interval() -> Iterator[Method]:
    yield Identity(
        "By Euler's formula for B_2n, the n-th term is +-(4/pi) L_n (2x/pi)^(2n - 1). Here L_n = "
        "(1 - 4^-n) zeta(2n) is the sum of m^-2n over odd m, so it falls from pi^2/8 to 1.",
        tanh_coefficient(2 * n - 1).subs(bernoulli(2 * n), EULER) * x ** (2 * n - 1),
        TERM,
    )
    yield Identity("The nearest zeros of cosh are at distance pi/2.", tanh_radius(), pi / 2)
    yield Instance(Certificate("The first terms at pi/2 match that formula.", terms_at_the_end))


radius = Claim(
    "eq-5/interval/corrected",
    "The series (5) converges to tanh x exactly when abs(x) < pi/2. At both ends the size of its "
    "terms tends to 4/pi.",
    open_interval,
    title="The series converges on the open interval only",
    latex=r"|x| < \frac{\pi}{2}",
    source=SOURCE,
    place="equation (5)",
    notes=[
        "Three textbook facts are taken on trust: Euler's formula for the Bernoulli numbers, that "
        "a series diverges unless its terms tend to 0, and that a Taylor series converges to its "
        "function up to the nearest pole."
    ],
    uses=[series],
)


def closed_interval() -> Iterator[Method]:
    converges = Abs(x) < tanh_radius()  # by the correction
    yield Counterexample(
        "At x = pi/2 every term is at least 4/pi in size, so the series diverges.",
        Implies((-pi / 2 <= x) & (x <= pi / 2), converges),
        {x: pi / 2},
    )


interval = Claim(
    "eq-5/interval",
    "The series (5) converges for every x in the closed interval [-pi/2, pi/2].",
    closed_interval,
    title="The series converges on the closed interval",
    latex=r"x \in \left[-\frac{\pi}{2}, \frac{\pi}{2}\right]",
    source=SOURCE,
    place="equation (5)",
    expected="refuted",
    notes=["A slip of brackets: after equation (13) the paper itself writes abs(x) < pi/2."],
    uses=[radius],
)
