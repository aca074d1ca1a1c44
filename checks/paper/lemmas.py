"""What the theorems share: the shape of g(z) = f(z) - z, and the orbits of a rising map."""

from rnnproofs.claims import (
    And,
    Eq,
    Fact,
    Iff,
    Implies,
    Ne,
    Proof,
    Statement,
    Term,
    Theorem,
    arcosh,
    ascending,
    converges,
    limit,
    sqrt,
    tanh,
    theorem,
    variables,
)
from rnnproofs.claims.tanh_map import b, b_l, b_r, f, g, theta, z0

a, x, y, left, middle, right, root = variables("a x y left middle right root")

# The critical points of section 3.1, where g' = 0 and tanh's input is -turn or turn.
turn = arcosh(sqrt(theta))
z_l, z_r = (-turn - b) / theta, (turn - b) / theta


def signs(value: Term, positive: Term, negative: Term) -> Term:
    """The value is positive exactly when the one formula holds, and negative when the other."""
    return Iff(value > 0, positive) & Iff(value < 0, negative)


def slope_of_g(point: Term) -> Term:
    """The derivative of g."""
    return theta * (1 - f(point) ** 2) - 1


@theorem(Statement(given=[a > 0], then=signs(a * x, x > 0, x < 0)))
def positive_factor(p: Proof) -> None:
    p.conclude()


@theorem(Statement(then=signs(f(y) - f(x), theta * (y - x) > 0, theta * (y - x) < 0)))
def f_follows_theta(p: Proof) -> None:
    p.conclude()


@theorem(Statement(given=[a >= 1], then=Eq(tanh(arcosh(sqrt(a))), sqrt(1 - 1 / a))))
def height_of_the_turn(p: Proof) -> None:
    p.conclude()


@theorem(
    Statement(
        given=[x < y],
        exists=[middle],
        then=ascending(x, middle, y)
        & signs(g(y) - g(x), slope_of_g(middle) > 0, slope_of_g(middle) < 0),
    )
)
def g_follows_its_slope(p: Proof) -> None:
    c, chord = p.mean_value(g, x, y)
    p.conclude(chord, p.use(positive_factor, a=y - x, x=slope_of_g(c)), middle=c)


@theorem(Statement(exists=[root], then=Eq(f(root), root)))
def a_root_exists(p: Proof) -> None:
    c, crossing = p.intermediate_value(g, -1, 1)
    p.conclude(crossing, root=c)


@theorem(Statement(given=[theta <= 1, x < y], then=g(y) < g(x)))
def g_falls(p: Proof) -> None:
    """g' is zero at one point at most, so not in both halves of the interval."""
    first = p.use(g_follows_its_slope, y=(x + y) / 2)
    second = p.use(g_follows_its_slope, x=(x + y) / 2)
    c, d = first[middle], second[middle]
    never_up = p.derive((slope_of_g(c) <= 0) & (slope_of_g(d) <= 0))
    flat_once = p.derive(Implies(c < d, (slope_of_g(c) < 0) | (slope_of_g(d) < 0)))
    p.conclude(first, second, never_up, flat_once)


ONE_CROSSING = Eq(f(root), root) & signs(g(x), x < root, x > root)


@theorem(Statement(given=[theta <= 1], exists=[root], forall=[x], then=ONE_CROSSING))
def gentle_map_crosses_once(p: Proof) -> None:
    found = p.use(a_root_exists)
    r = found[root]
    p.conclude(found, p.use(g_falls, y=r), p.use(g_falls, x=r, y=x), root=r)


@theorem(
    Statement(
        given=[theta > 1],
        exists=[left, right],
        forall=[x],
        then=And(
            And(Eq(left, z_l), Eq(right, z_r), left < right),
            signs(g(left), b > b_l(theta), b < b_l(theta)),
            signs(g(right), b > b_r(theta), b < b_r(theta)),
            signs(slope_of_g(x), ascending(left, x, right), (x < left) | (x > right)),
        ),
    )
)
def two_turns(p: Proof) -> None:
    s = sqrt(1 - 1 / theta)
    height = p.use(height_of_the_turn, a=theta).at()
    inputs = p.derive(Eq(theta * z_l + b, -turn) & Eq(theta * z_r + b, turn))
    values = p.derive(Eq(f(z_l), -s) & Eq(f(z_r), s), height, inputs)
    facts = [height, p.derive(z_l < z_r, inputs, p.derive(turn > 0))]
    for z, curve, value in ((z_l, b_l(theta), -s), (z_r, b_r(theta), s)):
        scaled = p.derive(Eq(theta * (value - z), b - curve), inputs)
        facts.append(
            p.derive(
                signs(g(z), b > curve, b < curve),
                scaled,
                values,
                p.use(positive_factor, a=theta, x=value - z),
            )
        )
        facts.append(
            p.derive(
                signs(f(x) - value, x > z, x < z),
                values,
                p.use(f_follows_theta, x=z, y=x),
                p.use(positive_factor, a=theta, x=x - z),
            )
        )
    steep = p.derive(signs(slope_of_g(x), ascending(-s, f(x), s), (f(x) < -s) | (f(x) > s)))
    p.conclude(*facts, steep, left=z_l, right=z_r)


@theorem(
    Statement(
        given=[theta > 1],
        exists=[left, right],
        forall=[x, y],
        then=And(
            And(Eq(left, z_l), Eq(right, z_r), left < right),
            signs(g(left), b > b_l(theta), b < b_l(theta)),
            signs(g(right), b > b_r(theta), b < b_r(theta)),
            Implies((x < y) & ((y <= left) | (right <= x)), g(y) < g(x)),
            Implies((x < y) & (left <= x) & (y <= right), g(x) < g(y)),
        ),
    )
)
def g_falls_rises_falls(p: Proof) -> None:
    turns, chord = p.use(two_turns), p.use(g_follows_its_slope)
    p.conclude(chord, turns.at(x=chord[middle]), left=turns[left], right=turns[right])


def zeros_of_g(p: Proof) -> tuple[list[Term], list[Term], list[Fact]]:
    """The two turns, a would-be zero on each piece of g, and the facts that place x among them."""
    shape = p.use(g_falls_rises_falls)
    turns = [shape[left], shape[right]]
    zeros, facts = [], [shape.at(x=turns[0], y=turns[1])]
    for low, high in ((-1, turns[0]), (turns[0], turns[1]), (turns[1], 1)):
        zero, crossing = p.intermediate_value(g, low, high)
        zeros.append(zero)
        facts.append(crossing)
    for point in (*turns, *zeros):
        facts += [shape.at(x=x, y=point), shape.at(x=point, y=x)]
    return turns, zeros, facts


def steep(region: Term, exists: list[Term], then: Term) -> Statement:
    """A statement about every x, for theta > 1 and b in the region."""
    return Statement(given=[theta > 1, region], exists=exists, forall=[x], then=then)


@theorem(steep(b > b_l(theta), [root], ONE_CROSSING))
def crossing_above_the_folds(p: Proof) -> None:
    _, zeros, facts = zeros_of_g(p)
    p.conclude(*facts, root=zeros[2])


@theorem(steep(b < b_r(theta), [root], ONE_CROSSING))
def crossing_below_the_folds(p: Proof) -> None:
    _, zeros, facts = zeros_of_g(p)
    p.conclude(*facts, root=zeros[0])


TWO_ROOTS = And(left < right, Eq(f(left), left), Eq(f(right), right))


@theorem(
    steep(
        Eq(b, b_l(theta)),
        [left, right],
        TWO_ROOTS & Eq(left, z_l) & signs(g(x), (x < right) & Ne(x, left), x > right),
    )
)
def touching_on_the_left(p: Proof) -> None:
    turns, zeros, facts = zeros_of_g(p)
    p.conclude(*facts, left=turns[0], right=zeros[2])


@theorem(
    steep(
        Eq(b, b_r(theta)),
        [left, right],
        TWO_ROOTS & Eq(right, z_r) & signs(g(x), x < left, (x > left) & Ne(x, right)),
    )
)
def touching_on_the_right(p: Proof) -> None:
    turns, zeros, facts = zeros_of_g(p)
    p.conclude(*facts, left=zeros[0], right=turns[1])


def three_crossings(h: Term) -> Term:
    """h has three fixed points, and moves every other x towards an outer one."""
    up, down = (x < left) | ascending(middle, x, right), ascending(left, x, middle) | (x > right)
    fixed = (Eq(h(point), point) for point in (left, middle, right))
    return And(ascending(left, middle, right), *fixed, signs(h(x) - x, up, down))


@theorem(
    steep(
        ascending(b_r(theta), b, b_l(theta)),
        [left, middle, right],
        three_crossings(f) & ascending(left, z_l, middle, z_r, right),
    )
)
def crossings_between_the_folds(p: Proof) -> None:
    _, zeros, facts = zeros_of_g(p)
    p.conclude(*facts, left=zeros[0], middle=zeros[1], right=zeros[2])


def monotone_orbits(h: Term, given: list[Term]) -> Theorem:
    """Where h keeps order, an orbit moves one way, and never passes a fixed point `root`."""
    end = limit(h, z0)
    moves = Implies(h(z0) >= z0, end >= z0) & Implies(h(z0) <= z0, end <= z0)
    stays = Implies(z0 <= root, end <= root) & Implies(z0 >= root, end >= root)

    @theorem(Statement(given=[*given, x <= y], then=h(x) <= h(y)))
    def order_is_kept(p: Proof) -> None:
        p.conclude(p.use(f_follows_theta), p.use(f_follows_theta, x=f(x), y=f(y)))

    @theorem(
        Statement(
            given=given,
            then=And(converges(h, z0), Eq(h(end), end), moves, Implies(Eq(h(root), root), stays)),
        )
    )
    def orbit_is_monotone(p: Proof) -> None:
        far, facts = abs(z0) + 1, []
        for low, high in ((-far, far), (-far, root), (root, far)):
            c, d, law = p.monotone_iteration(h, z0, low, high)
            premise = And(low <= z0, z0 <= high, h(low) >= low, h(high) <= high)
            found = And(converges(h, z0), Eq(h(end), end), moves, low <= end, end <= high)
            facts.append(p.derive(Implies(premise, found), law, p.use(order_is_kept, x=c, y=d)))
        p.conclude(*facts)

    return orbit_is_monotone


rising_orbit = monotone_orbits(f, [theta >= 0])
