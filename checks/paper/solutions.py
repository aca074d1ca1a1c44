"""Section 3.1, theorems 1 to 4: how many solutions z = f(z) has, where f(z) = tanh(theta z + b)."""

from rnnproofs.claims import (
    And,
    Claim,
    Eq,
    Implies,
    Or,
    Proof,
    Statement,
    Term,
    Theorem,
    accumulates,
    ascending,
    stays_in,
    theorem,
)
from rnnproofs.claims.tanh_map import b, b_l, b_r, f, theta, z0

from . import SOURCE, lemmas
from .lemmas import left, middle, right, root, x
from .trained import Region, proved_and_tried


def all_roots(*points: Term) -> Term:
    """These points, in ascending order, are solutions, and no other x is."""
    solve = (Eq(f(point), point) for point in points)
    return And(*solve, ascending(*points), Implies(Eq(f(x), x), Or(*(Eq(x, p) for p in points))))


def count(given: list[Term], roots: list[Term], crossings: Theorem) -> Theorem:
    """Exactly these roots exist, by a lemma that gives the sign of f(x) - x everywhere."""

    @theorem(Statement(given=given, exists=roots, forall=[x], then=all_roots(*roots)))
    def solutions(p: Proof) -> None:
        pattern = p.use(crossings)
        p.conclude(pattern, **{point.name: pattern[point] for point in roots})

    return solutions


@theorem(Statement(then=stays_in(f, z0, -1, 1) & accumulates(f, z0)))
def bounded(p: Proof) -> None:
    _, invariant = p.induction(f, z0, -1, 1)
    p.conclude(invariant, p.bolzano_weierstrass(f, z0, -1, 1))


one_if_gentle = count([theta <= 1], [root], lemmas.gentle_map_crosses_once)
one_above = count([theta > 1, b > b_l(theta)], [root], lemmas.crossing_above_the_folds)
one_below = count([theta > 1, b < b_r(theta)], [root], lemmas.crossing_below_the_folds)
two_on_b_l = count([theta > 1, Eq(b, b_l(theta))], [left, right], lemmas.touching_on_the_left)
two_on_b_r = count([theta > 1, Eq(b, b_r(theta))], [left, right], lemmas.touching_on_the_right)
three_between = count(
    [theta > 1, ascending(b_r(theta), b, b_l(theta))],
    [left, middle, right],
    lemmas.crossings_between_the_folds,
)

STEEP = (1.3, 4)
ABOVE = Region(STEEP, (1.1, 2), edge=Region(STEEP, (0.8, 1)))
BELOW = Region(STEEP, (-2, -1.1), edge=Region(STEEP, (-1, -0.8)))
BETWEEN = Region(STEEP, (-0.9, 0.9), edge=Region(STEEP, (1, 1.2)))
PAST_THE_CUSP = Region((1.02, 1.12), (-0.7, 0.7))
UP_TO_ONE = Region((-4, 1), edge=PAST_THE_CUSP)
ON_B_L, ON_B_R = Region(STEEP, curve="b_l"), Region(STEEP, curve="b_r")

theorem_1 = Claim(
    "theorem-1",
    "In closed loop the state stays in [-1, 1], and so has a convergent subsequence.",
    proved_and_tried((bounded, Region())),
    title="The state is bounded",
    latex=r"|z_n| \le 1 \quad (n \ge 1)",
    source=SOURCE,
    place="theorem 1",
    gaps=[
        "It cites Arzela-Ascoli, which is about functions. A bounded sequence of numbers needs "
        "Bolzano-Weierstrass."
    ],
)

theorem_2 = Claim(
    "theorem-2",
    "For all theta and b, z = tanh(theta z + b) has a solution.",
    proved_and_tried((lemmas.a_root_exists, Region())),
    title="There is a fixed point",
    latex=r"\exists z : \; z = \tanh(\theta z + b)",
    source=SOURCE,
    place="theorem 2",
    notes=["The printed proof, by the intermediate value theorem, has no gap."],
)

theorem_3 = Claim(
    "theorem-3",
    "If theta <= 1, z = tanh(theta z + b) has exactly one solution.",
    proved_and_tried((one_if_gentle, UP_TO_ONE)),
    title="One fixed point up to theta = 1",
    latex=r"\theta \le 1 \Rightarrow \exists! z : \; z = \tanh(\theta z + b)",
    source=SOURCE,
    place="theorem 3",
    gaps=[
        "With g = f - z, g' <= 0 would allow a whole interval of solutions. g falls strictly "
        "because g' has at most one zero."
    ],
)

theorem_4 = Claim(
    "theorem-4",
    "If theta > 1 there are three solutions for b_r < b < b_l, two for b = b_l or b = b_r, and "
    "one otherwise.",
    proved_and_tried(
        (three_between, BETWEEN),
        (two_on_b_l, ON_B_L),
        (two_on_b_r, ON_B_R),
        (one_above, ABOVE),
        (one_below, BELOW),
    ),
    title="One, two or three fixed points past theta = 1",
    latex=r"b_l = -b_r = \theta \sqrt{1 - 1/\theta} - \operatorname{arcosh} \sqrt{\theta}",
    source=SOURCE,
    place="theorem 4",
    notes=[
        "The paper prints one formula for both curves. They are its two branches; see fold-curves."
    ],
)
