"""The facts about the curves on which `rnnproofs prove` rests, in the formulas that it uses."""

from rnnproofs.claims import (
    And,
    Claim,
    Eq,
    Function,
    Iff,
    Implies,
    Proof,
    Statement,
    Term,
    arcosh,
    ascending,
    cosh,
    sqrt,
    tanh,
    theorem,
    variables,
)
from rnnproofs.claims.tanh_map import b_flip, b_l
from rnnproofs.conjectures import facts

from . import SOURCE

a, c, u, v, x = variables("a c u v x")


def tip(size: Term) -> Term:
    """s, the size of the fixed point on either curve where |theta| = size."""
    return sqrt(1 - 1 / size)


def turn(size: Term) -> Term:
    """artanh(s), as the curves write it."""
    return arcosh(sqrt(size))


def chord_between(least: Term, rise: Term, run: Term, most: Term) -> Term:
    """The slope rise / run is strictly between two others."""
    return ascending(least * run, rise, most * run)


@theorem(
    Statement(
        given=[a >= 1],
        then=And(
            Eq(tanh(turn(a)), tip(a)),
            Eq(a * tip(a) ** 2, a - 1),
            tip(a) >= 0,
            tip(a) < 1,
            turn(a) >= 0,
            Iff(a > 1, tip(a) > 0),
            Iff(a > 1, turn(a) > 0),
        ),
        example={a: 2},
    )
)
def turning_point(p: Proof) -> None:
    """arcosh(sqrt(a)) = artanh(s)."""
    squares = p.derive(Eq(a * tanh(turn(a)) ** 2, a - 1) & Eq(a * tip(a) ** 2, a - 1))
    p.conclude(p.derive(Eq(tanh(turn(a)), tip(a)), squares), squares)


@theorem(
    Statement(
        given=[u >= 0, u < v],
        then=And(
            ascending(0, facts.artanh_slope(tanh(u)), facts.artanh_slope(tanh(v))),
            chord_between(
                facts.artanh_slope(tanh(u)), v - u, tanh(v) - tanh(u), facts.artanh_slope(tanh(v))
            ),
        ),
        example={u: 0, v: 1},
    )
)
def artanh_chords(p: Proof) -> None:
    """A chord of artanh, from tanh(u) to tanh(v), is between the slopes at its ends."""
    w, chord = p.mean_value(Function("tanh", x, tanh(x)), u, v)
    order = p.derive(ascending(0, 1 - tanh(v) ** 2, 1 - tanh(w) ** 2, 1 - tanh(u) ** 2), chord)
    p.conclude(
        order,
        p.derive(
            chord_between(1 - tanh(v) ** 2, tanh(v) - tanh(u), v - u, 1 - tanh(u) ** 2),
            chord,
            order,
        ),
    )


@theorem(
    Statement(
        given=[a >= 1, a < c],
        then=(tip(a) < tip(c)) & chord_between(a, turn(c) - turn(a), tip(c) - tip(a), c),
        example={a: 1, c: 2},
    )
)
def turning_chords(p: Proof) -> None:
    """The same in terms of a, which is the slope of artanh at s."""
    left, right = p.use(turning_point), p.use(turning_point, a=c)
    rising = p.derive(tip(a) < tip(c), left, right)
    order = p.derive(turn(a) < turn(c), left, right, rising)
    slopes = [
        p.derive(Eq(facts.artanh_slope(tanh(turn(size))), size), point)
        for size, point in ((a, left), (c, right))
    ]
    p.conclude(left, right, rising, order, *slopes, p.use(artanh_chords, u=turn(a), v=turn(c)))


@theorem(
    Statement(
        given=[a >= 1, a < c],
        then=(facts.slope(1, tip(a)) >= 0)
        & ascending(facts.slope(1, tip(a)), facts.slope(1, tip(c)), 1)
        & chord_between(facts.slope(1, tip(a)), b_l(c) - b_l(a), c - a, facts.slope(1, tip(c))),
        example={a: 1, c: 2},
    )
)
def fold_chords(p: Proof) -> None:
    """b_l is convex, and its slope rises from 0 towards 1."""
    p.conclude(p.use(turning_chords), p.use(turning_point), p.use(turning_point, a=c))


@theorem(
    Statement(
        given=[a >= 1, a < c],
        then=And(
            facts.slope(-1, tip(c)) > 1,
            b_flip(-c) - b_flip(-a) > facts.slope(-1, tip(c)) * (c - a),
            Implies(a > 1, facts.slope(-1, tip(a)) > facts.slope(-1, tip(c))),
            Implies(a > 1, b_flip(-c) - b_flip(-a) < facts.slope(-1, tip(a)) * (c - a)),
        ),
        example={a: 1, c: 2},
    )
)
def flip_chords(p: Proof) -> None:
    """b_flip is concave in a, and its slope falls towards 1."""
    s, r, rise = tip(a), tip(c), b_flip(-c) - b_flip(-a)
    chords, left, right = p.use(turning_chords), p.use(turning_point), p.use(turning_point, a=c)
    tips = p.derive(
        And(s >= 0, s < r, r < 1, Iff(a > 1, s > 0), Eq(a * s**2, a - 1), Eq(c * r**2, c - 1)),
        chords,
        left,
        right,
    )
    between = p.derive(
        ascending(r * (c - a) + 2 * a * (r - s), rise, s * (c - a) + 2 * c * (r - s)), chords
    )
    lower = p.derive(r * (c - a) + 2 * a * (r - s) > (c - a) / r, tips)
    upper = p.derive(Implies(a > 1, s * (c - a) + 2 * c * (r - s) < (c - a) / s), tips)
    falling = p.derive((1 / r > 1) & Implies(a > 1, 1 / s > 1 / r), tips)
    p.conclude(tips, between, lower, upper, falling)


@theorem(
    Statement(
        given=[a > 1],
        then=And(
            Eq(b_l(1), 0),
            Eq(b_flip(-1), 0),
            *facts.linear_bounds(1, a, b_l(a)),
            *facts.linear_bounds(-1, a, b_flip(-a)),
        ),
        example={a: 2},
    )
)
def linear_bounds(p: Proof) -> None:
    """Take the chords from the cusps."""
    cusp = p.derive(Eq(sqrt(0), 0) & Eq(arcosh(sqrt(1)), 0), p.use(turning_point, a=1))
    fold = p.derive(And(*facts.linear_bounds(1, a, b_l(a))), cusp, p.use(fold_chords, a=1, c=a))
    flip = p.derive(
        And(*facts.linear_bounds(-1, a, b_flip(-a))), cusp, p.use(flip_chords, a=1, c=a)
    )
    p.conclude(cusp, fold, flip)


@theorem(Statement(given=[u > 0], then=cosh(u) > 1 + u**2 / 2, example={u: 1}))
def cosh_above_parabola(p: Proof) -> None:
    """Their difference vanishes at 0, as does its slope, and it is convex."""
    w, first = p.mean_value(Function("gap", x, cosh(x) - x**2 / 2), 0, u)
    y, second = p.mean_value(Function("slope", x, cosh(x) * tanh(x) - x), 0, w)
    inside = p.derive(ascending(0, y, w), first, second)
    at_zero = p.derive(Eq(tanh(0), 0) & Eq(cosh(0), 1))
    slope = p.derive(cosh(w) * tanh(w) > w, inside, at_zero, second, p.derive(cosh(y) > 1, inside))
    p.conclude(first, slope, at_zero)


@theorem(
    Statement(
        given=[a > 1],
        then=And(
            *facts.sharp_bounds(1, a, tip(a), b_l(a)),
            *facts.sharp_bounds(-1, a, tip(a), b_flip(-a)),
        ),
        example={a: 2},
    )
)
def sharp_bounds(p: Proof) -> None:
    """Compare artanh with cubics, and cosh with its parabola."""
    s, t, point = tip(a), turn(a), p.use(turning_point)
    known = p.derive(And(Eq(tanh(t), s), t > 0, Eq(a * s**2, a - 1)), point)
    positive = p.derive(t > 0, known)
    _, below = p.mean_value(Function("below", x, 3 * (x - tanh(x)) - tanh(x) ** 3), 0, t)
    w, above = p.mean_value(Function("above", x, 3 * (x - tanh(x)) - a * tanh(x) ** 3), 0, t)
    falls = p.derive(
        (tanh(w) > 0) & (a * (1 - tanh(w) ** 2) > 1),
        known,
        p.derive(ascending(0, w, t), known, above),
    )
    first = p.derive(3 * (t - tanh(t)) > tanh(t) ** 3, positive, below)
    second = p.derive(3 * (t - tanh(t)) < a * tanh(t) ** 3, positive, above, falls)
    cubics = p.derive(ascending(s**3, 3 * (t - s), (a - 1) * s), known, first, second)
    square = p.derive(Eq(cosh(t) ** 2, a), known)
    parabola = p.derive((2 + t**2) ** 2 < 4 * a, known, square, p.use(cosh_above_parabola, u=t))
    p.conclude(cubics, parabola)


slopes = Claim(
    "curves/slopes",
    "With a = abs(theta) and s = sqrt(1 - 1/a), the slope of a chord of b_l lies between the "
    "values of s at its ends, and that of a chord of b_flip between those of 1/s. So both curves "
    "rise with a: b_l is convex with slopes below 1, and b_flip concave with slopes above 1. "
    "Likewise for artanh(z) and 1 / (1 - z^2), where z >= 0.",
    [fold_chords, flip_chords, artanh_chords],
    title="The slopes of the curves",
    latex=r"\frac{d b_l}{da} = s, \qquad \frac{d b_{\mathrm{flip}}}{da} = \frac{1}{s}",
    source=SOURCE,
    place="our addition to section 3.1",
)

bounds = Claim(
    "curves/bounds",
    "Both curves are 0 at a = 1, and beyond it 0 < b_l < a - 1 < b_flip. They are a s - t and "
    "a s + t, where s^3 < 3 (t - s) < (a - 1) s and (2 + t^2)^2 < 4a.",
    [linear_bounds, sharp_bounds],
    title="Bounds on the curves",
    latex=r"0 < b_l < a - 1 < b_{\mathrm{flip}}, \qquad s^3 < 3 (t - s) < a s^3",
    source=SOURCE,
    place="our addition to section 3.1",
    uses=[slopes],
)
