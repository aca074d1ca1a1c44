"""Section 3.2, theorems 5 to 11: where the orbit z0, f(z0), f(f(z0)), ... goes if theta > -1."""

from rnnproofs.claims import (
    And,
    Claim,
    Counterexample,
    Eq,
    Implies,
    Proof,
    Statement,
    Term,
    Theorem,
    ascending,
    derivative,
    limit,
    tends_to,
    theorem,
)
from rnnproofs.claims.tanh_map import b, b_l, b_r, f, theta, z0

from . import SOURCE, lemmas
from .lemmas import left, middle, right, root, x, z_l, z_r
from .solutions import ABOVE, BELOW, BETWEEN, ON_B_L, ON_B_R, PAST_THE_CUSP, all_roots
from .trained import Region, proved_and_tried


def orbits(given: list[Term], roots: list[Term], crossings: Theorem, fate: Term) -> Theorem:
    """An orbit moves the way that f(z0) - z0 points, and stops at the first root on that way."""
    statement = Statement(given=given, exists=roots, forall=[x, z0], then=all_roots(*roots) & fate)

    @theorem(statement)
    def destination(p: Proof) -> None:
        pattern = p.use(crossings)
        signs = [pattern.at(x=point) for point in (x, z0, limit(f, z0))]
        barriers = [p.use(lemmas.rising_orbit, root=pattern[point]) for point in roots]
        p.conclude(*signs, *barriers, **{point.name: pattern[point] for point in roots})

    return destination


def goes(starts: Term, point: Term) -> Term:
    """These starts tend to the point."""
    return Implies(starts, tends_to(f, z0, point))


SETTLES = tends_to(f, z0, root)
INSIDE = [theta > 1, ascending(b_r(theta), b, b_l(theta))]

above = orbits([theta > 1, b > b_l(theta)], [root], lemmas.crossing_above_the_folds, SETTLES)
on_b_l = orbits(
    [theta > 1, Eq(b, b_l(theta))],
    [left, right],
    lemmas.touching_on_the_left,
    And(Eq(left, z_l), goes(z0 <= left, left), goes(z0 > left, right)),
)
between = orbits(
    INSIDE,
    [left, middle, right],
    lemmas.crossings_between_the_folds,
    And(goes(z0 < middle, left), goes(Eq(z0, middle), middle), goes(z0 > middle, right)),
)
on_b_r = orbits(
    [theta > 1, Eq(b, b_r(theta))],
    [left, right],
    lemmas.touching_on_the_right,
    And(Eq(right, z_r), goes(z0 < right, left), goes(z0 >= right, right)),
)
below = orbits([theta > 1, b < b_r(theta)], [root], lemmas.crossing_below_the_folds, SETTLES)
gentle = orbits([theta >= 0, theta <= 1], [root], lemmas.gentle_map_crosses_once, SETTLES)


@theorem(
    Statement(
        given=[theta > -1, theta < 0], exists=[root], forall=[x, z0], then=all_roots(root) & SETTLES
    )
)
def contracting(p: Proof) -> None:
    c, banach = p.banach(f, z0, -theta)
    slope = p.derive((theta <= derivative(f)(c)) & (derivative(f)(c) <= 0))
    pattern = p.use(lemmas.gentle_map_crosses_once)
    p.conclude(banach, slope, pattern, pattern.at(x=limit(f, z0)), root=pattern[root])


@theorem(
    Statement(
        given=INSIDE,
        exists=[left, middle, right],
        forall=[z0],
        then=And(
            *(Eq(f(point), point) for point in (left, middle, right)),
            ascending(left, z_l, middle, z_r, right),
            goes(z0 < middle, left),
            goes(z0 > middle, right),
        ),
    )
)
def beyond_the_critical_points(p: Proof) -> None:
    pattern, basins = p.use(lemmas.crossings_between_the_folds), p.use(between)
    roots = {point.name: basins[point] for point in (left, middle, right)}
    same = [pattern.at(x=point) for point in roots.values()]
    p.conclude(basins.at(x=z0), *same, **roots)


GENTLE = Region((0, 1), (-1, 1), edge=PAST_THE_CUSP)
CONTRACTING = Region((-1, 0), (-1, 1), edge=Region((-1.6, -1), (-0.9, 0.9)))

OVERSHOOT = "It never shows that a step cannot jump over a root. None can, as f is nondecreasing."
ON_A_ROOT = "It omits starts that lie on a root. They stay there, and our statement includes them."

theorem_5 = Claim(
    "theorem-5",
    "If theta > 1 and b > b_l, every orbit converges to the only root.",
    proved_and_tried((above, ABOVE)),
    title="Convergence above the folds",
    latex=r"\theta > 1, \; b > b_l \Rightarrow z_n \to z_*",
    source=SOURCE,
    place="theorem 5",
    gaps=[OVERSHOOT],
)

theorem_6 = Claim(
    "theorem-6",
    "If theta > 1 and b = b_l, the roots are the critical point z_l and a higher one, z*. Starts "
    "up to z_l converge to z_l, and all others to z*.",
    proved_and_tried((on_b_l, ON_B_L)),
    title="Convergence on the upper fold",
    latex=r"z_0 \le z_l \Rightarrow z_n \to z_l, \qquad z_0 > z_l \Rightarrow z_n \to z_*",
    source=SOURCE,
    place="theorem 6",
    gaps=["It breaks off before the starts above z*.", OVERSHOOT, ON_A_ROOT],
)

theorem_7 = Claim(
    "theorem-7",
    "If theta > 1 and b_r < b < b_l, starts below the middle root converge to the lowest root, "
    "and starts above it to the highest.",
    proved_and_tried((between, BETWEEN)),
    title="Two basins between the folds",
    latex=r"z_0 < z_* \Rightarrow z_n \to z_-, \qquad z_0 > z_* \Rightarrow z_n \to z_+",
    source=SOURCE,
    place="theorem 7",
    gaps=[
        "It infers that g = f - z is convex from g' > 0, which is false. The sign of g follows "
        "from its three monotone pieces instead.",
        OVERSHOOT,
        ON_A_ROOT,
    ],
)

critical_points = Claim(
    "theorem-7/critical-points",
    "Theorem 7 read to the letter: the two limits are z_l and z_r, the points where g' = 0.",
    [
        Counterexample(
            "The orbit passes z_l and ends at the lowest root",
            Statement(
                given=INSIDE, then=tends_to(f, z0, z_l) | tends_to(f, z0, z_r) | Eq(f(z0), z0)
            ),
            {theta: 2, b: 0, z0: "-0.25"},
        )
    ],
    title="The limits are the critical points",
    latex=r"z_n \to z_l \text{ or } z_r, \qquad g'(z_l) = g'(z_r) = 0",
    source=SOURCE,
    place="section 3.1 and theorem 7",
    expected="refuted",
    notes=[
        "A clash of notation, not a false idea: section 3.1 names the critical points z_l and "
        "z_r, and theorem 7 uses those names for the outer roots."
    ],
)

critical_points_corrected = Claim(
    "theorem-7/critical-points/corrected",
    "Between the folds the two limits are the outer roots, which lie strictly outside z_l and z_r.",
    [beyond_the_critical_points],
    title="The limits lie beyond the critical points",
    latex=r"z_- < z_l < z_* < z_r < z_+",
    source=SOURCE,
    place="our correction to theorem 7",
)

theorem_8 = Claim(
    "theorem-8",
    "If theta > 1 and b = b_r, the roots are the critical point z_r and a lower one, z*. Starts "
    "from z_r up converge to z_r, and all others to z*.",
    proved_and_tried((on_b_r, ON_B_R)),
    title="Convergence on the lower fold",
    latex=r"z_0 \ge z_r \Rightarrow z_n \to z_r, \qquad z_0 < z_r \Rightarrow z_n \to z_*",
    source=SOURCE,
    place="theorem 8",
    gaps=[OVERSHOOT, ON_A_ROOT],
)

theorem_9 = Claim(
    "theorem-9",
    "If theta > 1 and b < b_r, every orbit converges to the only root.",
    proved_and_tried((below, BELOW)),
    title="Convergence below the folds",
    latex=r"\theta > 1, \; b < b_r \Rightarrow z_n \to z_*",
    source=SOURCE,
    place="theorem 9",
    gaps=[OVERSHOOT],
)

theorem_10 = Claim(
    "theorem-10",
    "If 0 <= theta <= 1, every orbit converges to the only root.",
    proved_and_tried((gentle, GENTLE)),
    title="Convergence for theta from 0 to 1",
    latex=r"0 \le \theta \le 1 \Rightarrow z_n \to z_*",
    source=SOURCE,
    place="theorem 10",
    gaps=[OVERSHOOT],
)

theorem_11 = Claim(
    "theorem-11",
    "If -1 < theta < 0, every orbit converges to the only root.",
    proved_and_tried((contracting, CONTRACTING)),
    title="Convergence for theta between -1 and 0",
    latex=r"-1 < \theta < 0 \Rightarrow z_n \to z_*",
    source=SOURCE,
    place="theorem 11",
    gaps=[
        "It has two misprints, sec for sech and theta for |theta| (eq-18, eq-19). Its idea, that "
        "f is a contraction, is right."
    ],
)
