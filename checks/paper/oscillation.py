"""Section 3.2, theorem 12 and its sharp form: for theta <= -1 an orbit may tend to a 2-cycle."""

from rnnproofs.claims import (
    And,
    Claim,
    Eq,
    Implies,
    Ne,
    Proof,
    Statement,
    ascending,
    converges,
    limit,
    periodic,
    tends_to,
    theorem,
)
from rnnproofs.claims.tanh_map import b, b_flip, f, ff, theta, z0

from . import SOURCE, cycles, lemmas
from .lemmas import left, middle, right, root
from .trained import Region, proved_and_tried

# The limit of z0, z2, z4, ...; by continuity z1, z3, z5, ... then tend to f(even).
even = limit(ff, z0)
SETTLES = converges(f, z0) & Eq(f(limit(f, z0)), limit(f, z0))
VIBRATES = And(converges(ff, z0), Eq(ff(even), even), Ne(f(even), even))


@theorem(Statement(given=[theta <= -1], then=SETTLES | VIBRATES))
def settles_or_vibrates(p: Proof) -> None:
    p.conclude(p.use(cycles.second_orbit, root=0), p.even_iterates(f, z0))


@theorem(
    Statement(
        given=[theta < -1, abs(b) < b_flip(theta)],
        exists=[left, middle, right],
        forall=[z0],
        then=And(
            Eq(f(middle), middle),
            Eq(ff(left), left),
            Eq(ff(right), right),
            ascending(left, middle, right),
            Eq(f(left), right),
            Eq(f(right), left),
            Implies(z0 < middle, tends_to(ff, z0, left) & ~converges(f, z0)),
            Implies(z0 > middle, tends_to(ff, z0, right) & ~converges(f, z0)),
        ),
    )
)
def cycle_inside(p: Proof) -> None:
    found = p.use(lemmas.a_root_exists)
    r = found[root]
    steep = p.derive(cycles.slope(r) > 1, found, p.use(cycles.steep_inside_the_flip_curve, root=r))
    pattern = p.use(cycles.cycle_round_a_steep_root, middle=r)
    low, high = pattern[left], pattern[right]
    facts = [found.at(), steep]
    for point, image in ((low, high), (high, low)):
        across = p.use(cycles.partner_is_across_the_root, root=r, x=point)
        facts.append(p.derive(Eq(f(point), image), *facts[:2], across, pattern.at(x=f(point))))
    signs = pattern.at(x=z0), pattern.at(x=even)
    barriers = [p.use(cycles.second_orbit, root=point) for point in (low, r, high)]
    ends = Implies(z0 < r, tends_to(ff, z0, low)) & Implies(z0 > r, tends_to(ff, z0, high))
    facts.append(p.derive(ends, *facts[:2], *signs, *barriers))
    p.conclude(*facts, signs[0], p.even_iterates(f, z0), left=low, middle=r, right=high)


@theorem(Statement(given=[(theta >= -1) | (abs(b) >= b_flip(theta))], then=SETTLES))
def convergence_outside(p: Proof) -> None:
    found = p.use(lemmas.a_root_exists)
    r = found[root]
    mild = p.use(cycles.never_steep, x=r)
    flip = p.use(cycles.steep_inside_the_flip_curve, root=r)
    gentle = p.derive(Implies(theta < 0, cycles.slope(r) <= 1), found, mild, flip)
    alone = p.use(cycles.no_cycle_round_a_gentle_root, root=r, x=even)
    orbit, halves = p.use(cycles.second_orbit, root=r), p.even_iterates(f, z0)
    falling = p.derive(Implies(theta < 0, SETTLES), found, gentle, alone, orbit, halves)
    p.conclude(falling, p.use(lemmas.rising_orbit, root=r))


@theorem(Statement(forall=[z0], then=Implies(periodic(f, z0), Eq(ff(z0), z0))))
def no_other_period(p: Proof) -> None:
    rising, falling = p.use(lemmas.rising_orbit, root=0), p.use(cycles.second_orbit, root=0)
    p.conclude(rising, falling, p.even_iterates(f, z0), p.periodic_orbit(f, z0))


FALLING = (-4, -1.2)
INSIDE = Region(FALLING, (-0.9, 0.9), edge=Region(FALLING, (1.005, 1.05)))
OUTSIDE = Region((-2.5, 0), (1.05, 1.5), edge=Region(FALLING, (0.95, 0.995)))

theorem_12 = Claim(
    "theorem-12",
    "If theta <= -1, every orbit converges to a root or tends to a cycle of period 2.",
    proved_and_tried((settles_or_vibrates, Region(FALLING, (-1.5, 1.5)))),
    title="Convergence or oscillation for theta <= -1",
    latex=r"\theta \le -1 \Rightarrow z_n \to z_* \text{ or } (z_{2n}, z_{2n+1}) \to (p, q)",
    source=SOURCE,
    place="theorem 12",
    gaps=[
        "Its criterion is invalid: the point zeta changes at every step, and an upper bound of 1 "
        "or more does not imply oscillation. theorem-12/sharp says which case occurs."
    ],
    notes=["We read the paper's 'vibrates' as 'tends to a 2-cycle'."],
)

theorem_12_sharp = Claim(
    "theorem-12/sharp",
    "If theta < -1 and |b| < b_flip, every start but the fixed point tends to the same 2-cycle. "
    "Otherwise every orbit converges, on the curve too. No other period occurs.",
    proved_and_tried(
        (cycle_inside, INSIDE),
        (convergence_outside, OUTSIDE, Region(FALLING, curve="b_flip")),
        (no_other_period, Region()),
    ),
    title="Exactly when the forecast oscillates",
    latex=r"b_{\mathrm{flip}} = |\theta| \sqrt{1 - 1/|\theta|}"
    r" + \operatorname{arcosh} \sqrt{|\theta|}",
    source=SOURCE,
    place="our addition to theorem 12",
    notes=["The paper lacks the period-doubling curve b_flip."],
)
