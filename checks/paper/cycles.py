"""Lemmas for theta <= -1, on the second iterate F = f(f), which keeps order."""

from rnnproofs.claims import (
    And,
    Eq,
    Function,
    Iff,
    Implies,
    Proof,
    Statement,
    ascending,
    cosh,
    derivative,
    sqrt,
    tanh,
    theorem,
    variables,
)
from rnnproofs.claims.tanh_map import b, b_flip, f, ff, theta

from .lemmas import (
    f_follows_theta,
    height_of_the_turn,
    left,
    middle,
    monotone_orbits,
    positive_factor,
    right,
    root,
    signs,
    three_crossings,
    x,
    y,
)

w, z = variables("w z")
G = Function("G", x, ff(x) - x)
slope = derivative(ff)
# F' = theta^2 / phi^2, so F' has one peak if phi is convex.
phi = Function("phi", x, cosh(theta * x + b) * cosh(theta * f(x) + b))
second_orbit = monotone_orbits(ff, [theta <= 0])


@theorem(Statement(then=Eq(ff(x), f(f(x)))))
def second_iterate(p: Proof) -> None:
    p.conclude()


@theorem(Statement(given=[theta < 0], then=derivative(derivative(phi))(x) > 0))
def phi_is_convex(p: Proof) -> None:
    bend = theta**2 * (1 + derivative(f)(x) ** 2)
    positive = p.derive(bend > 0), p.derive(phi(x) > 0)
    p.conclude(*positive, p.use(positive_factor, a=bend, x=phi(x)))


@theorem(
    Statement(given=[theta < 0, ascending(x, y, z)], then=(phi(y) < phi(x)) | (phi(y) < phi(z)))
)
def phi_has_no_peak(p: Proof) -> None:
    dphi = derivative(phi)
    (c, before), (d, after) = p.mean_value(phi, x, y), p.mean_value(phi, y, z)
    e, bend = p.mean_value(dphi, c, d)
    rises = p.derive(
        ascending(x, c, y) & Implies(phi(y) >= phi(x), dphi(c) >= 0),
        before,
        p.use(positive_factor, a=y - x, x=dphi(c)),
    )
    falls = p.derive(
        ascending(y, d, z) & Implies(phi(y) >= phi(z), dphi(d) <= 0),
        after,
        p.use(positive_factor, a=z - y, x=dphi(d)),
    )
    convex = p.derive(
        Implies(c < d, dphi(c) < dphi(d)),
        bend,
        p.use(phi_is_convex, x=e),
        p.use(positive_factor, a=d - c, x=derivative(dphi)(e)),
    )
    p.conclude(rises, falls, convex)


@theorem(Statement(given=[Eq(x, 1), Eq(y, 1)], then=Eq(x * y * z, z)))
def ones_cancel(p: Proof) -> None:
    p.conclude()


@theorem(Statement(then=Eq(slope(x) * phi(x) ** 2, theta**2) & (phi(x) > 0)))
def slope_from_phi(p: Proof) -> None:
    inner, outer = (cosh(u) ** 2 * (1 - tanh(u) ** 2) for u in (theta * x + b, theta * f(x) + b))
    p.conclude(p.use(ones_cancel, x=inner, y=outer, z=theta**2), p.derive(phi(x) > 0))


@theorem(
    Statement(
        given=[Eq(w * x**2, theta**2), Eq(z * y**2, theta**2), theta < 0, ascending(0, y, x)],
        then=z > w,
    )
)
def inverse_squares(p: Proof) -> None:
    p.conclude()


@theorem(
    Statement(
        given=[theta < 0, ascending(x, y, z)], then=(slope(y) > slope(x)) | (slope(y) > slope(z))
    )
)
def slope_has_no_valley(p: Proof) -> None:
    links = [p.use(slope_from_phi, x=point) for point in (x, y, z)]
    sides = [
        p.use(inverse_squares, w=slope(end), x=phi(end), z=slope(y), y=phi(y)) for end in (x, z)
    ]
    p.conclude(p.use(phi_has_no_peak), *links, *sides)


@theorem(
    Statement(
        given=[x < y],
        exists=[middle],
        then=ascending(x, middle, y) & signs(G(y) - G(x), slope(middle) > 1, slope(middle) < 1),
    )
)
def G_follows_its_slope(p: Proof) -> None:
    c, chord = p.mean_value(G, x, y)
    p.conclude(chord, p.use(positive_factor, a=y - x, x=slope(c) - 1), middle=c)


@theorem(
    Statement(
        given=[theta < 0, ascending(w, x, y, z)],
        then=~And(G(w) <= G(x), G(x) >= G(y), G(y) <= G(z)),
    )
)
def G_cannot_rise_fall_and_rise(p: Proof) -> None:
    chords = [p.use(G_follows_its_slope, x=low, y=high) for low, high in ((w, x), (x, y), (y, z))]
    p.conclude(
        *chords, p.use(slope_has_no_valley, **dict(zip("xyz", (chord[middle] for chord in chords))))
    )


@theorem(
    Statement(
        given=[theta < 0, Eq(f(root), root), Eq(ff(x), x)],
        then=Eq(ff(f(x)), f(x)) & signs(f(x) - root, x < root, x > root),
    )
)
def partner_is_across_the_root(p: Proof) -> None:
    across = p.derive(
        signs(f(x) - root, x < root, x > root),
        p.use(f_follows_theta, x=root, y=x),
        p.use(positive_factor, a=-theta, x=x - root),
    )
    p.conclude(
        across, p.derive(Eq(ff(f(x)), f(x)), p.use(second_iterate), p.use(second_iterate, x=f(x)))
    )


@theorem(
    Statement(
        given=[theta < 0, Eq(f(root), root), slope(root) <= 1, Eq(ff(x), x)], then=Eq(x, root)
    )
)
def no_cycle_round_a_gentle_root(p: Proof) -> None:
    """Rolle's theorem would put a slope of 1 on each side of the root."""
    facts = [
        p.use(partner_is_across_the_root).at(),
        p.derive(Eq(ff(root), root), p.use(second_iterate, x=root)),
    ]
    sides = []
    for low, high in ((x, f(x)), (f(x), x)):
        before, after = (
            p.use(G_follows_its_slope, x=low, y=root),
            p.use(G_follows_its_slope, x=root, y=high),
        )
        valley = p.use(slope_has_no_valley, x=before[middle], y=root, z=after[middle])
        sides.append(p.derive(~ascending(low, root, high), *facts, before, after, valley))
    p.conclude(*facts, *sides)


@theorem(
    Statement(
        given=[theta < 0, Eq(f(middle), middle), slope(middle) > 1],
        exists=[left, right],
        forall=[x],
        then=three_crossings(ff),
    )
)
def cycle_round_a_steep_root(p: Proof) -> None:
    fixed = p.derive(Eq(ff(middle), middle), p.use(second_iterate, x=middle))
    c, d, growth = p.local_growth(G, middle)
    (low, below), (high, above) = p.intermediate_value(G, -1, c), p.intermediate_value(G, d, 1)
    zeros = p.derive(
        And(ascending(low, middle, high), Eq(G(low), 0), Eq(G(high), 0)),
        fixed,
        growth,
        below,
        above,
    )
    orders = [
        (x, low, middle, high),
        (low, x, middle, high),
        (low, middle, x, high),
        (low, middle, high, x),
    ]
    bends = [p.use(G_cannot_rise_fall_and_rise, **dict(zip("wxyz", order))) for order in orders]
    p.conclude(fixed, zeros, *bends, left=low, right=high)


@theorem(
    Statement(
        given=[theta <= -1, ascending(-1, x, 1)],
        then=Iff((theta * (1 - x**2)) ** 2 > 1, abs(x) < sqrt(1 - 1 / -theta)),
    )
)
def square_exceeds_one(p: Proof) -> None:
    p.conclude()


@theorem(
    Statement(
        given=[theta <= -1, Eq(f(root), root)], then=Iff(slope(root) > 1, abs(b) < b_flip(theta))
    )
)
def steep_inside_the_flip_curve(p: Proof) -> None:
    """At the root, b = u - theta tanh(u) rises with u, and is b_flip where tanh(u) = s."""
    a, s = -theta, sqrt(1 - 1 / -theta)
    height = p.use(height_of_the_turn, a=a).at()
    scaled = [p.use(positive_factor, a=a, x=gap) for gap in (root - s, root + s)]
    inside = p.derive(Iff(ascending(-s, root, s), abs(b) < b_flip(theta)), height, *scaled)
    twice_the_same = p.derive(Eq(ff(root), root), p.use(second_iterate, x=root))
    squared = p.derive(Eq(slope(root), (theta * (1 - root**2)) ** 2), twice_the_same)
    steep = p.use(square_exceeds_one, x=root)
    p.conclude(height, inside, squared, steep, p.derive(ascending(-1, root, 1)))


@theorem(Statement(given=[x >= -1, x <= 0, y >= -1, y <= 0], then=x * y <= 1))
def small_product(p: Proof) -> None:
    p.conclude()


@theorem(Statement(given=[theta >= -1, theta < 0], then=slope(x) <= 1))
def never_steep(p: Proof) -> None:
    inner, outer = derivative(f)(x), derivative(f)(f(x))
    small = [p.derive((factor >= -1) & (factor <= 0)) for factor in (inner, outer)]
    p.conclude(*small, p.use(small_product, x=inner, y=outer))
