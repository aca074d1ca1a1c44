"""Ways to cheat the kernel, each of which must fail."""

from fractions import Fraction

import pytest
import sympy

from rnnproofs.claims import (
    And,
    Effort,
    Eq,
    Fact,
    Function,
    Implies,
    Ne,
    ProofError,
    Statement,
    accumulates,
    arcosh,
    converges,
    cosh,
    exp,
    limit,
    log,
    periodic,
    sqrt,
    stays_in,
    tanh,
    tends_to,
    theorem,
    twice,
    variables,
)
from rnnproofs.claims.kernel.proof import check
from rnnproofs.claims.tanh_map import b, f, g, theta, z0

x, y, r = variables("x y r")


def directly(p):
    p.conclude()


def accepted(script=directly, **statement):
    try:
        check(Statement(**statement), script)
    except ProofError:
        return False
    return True


@pytest.mark.parametrize(
    ("true", "twin"),
    [
        (tanh(x) < 1, tanh(x) < "0.999"),
        (Eq(tanh(-x), -tanh(x)), Eq(tanh(-x), tanh(x))),
        (cosh(x) >= 1, cosh(x) > 1),
        (exp(x) >= 1 + x, exp(x) > 1 + x),
        (abs(x) >= x, abs(x) > x),
        (Implies(x >= 0, Eq(sqrt(x) ** 2, x)), Eq(sqrt(x) ** 2, x)),
        (Implies(Ne(x, 0), Eq(x / x, 1)), Eq(x / x, 1)),
        (Implies(x > 0, Eq(exp(log(x)), x)), Implies(x >= 0, Eq(exp(log(x)), x))),
        (Implies(x >= 1, arcosh(x) >= 0), Implies(x >= 0, arcosh(x) >= 0)),
        (Eq(0 * (1 / (1 + x**2)), 0), Eq(0 * (1 / x), 0)),
        (Implies(converges(f, z0), Eq(limit(f, z0), limit(f, z0))), Eq(limit(f, z0), limit(f, z0))),
    ],
    ids=str,
)
def test_a_fact_is_accepted_and_its_twin_is_not(true, twin):
    assert accepted(then=true)
    assert not accepted(then=twin)


def test_impossible_hypotheses_prove_nothing():
    # z3 cannot see that tanh(x) <= x here, since tanh is opaque to it.
    vacuous = theorem(Statement(given=[x > 0, tanh(x) > x], then=x > 0))(directly)
    assert vacuous.examine(Effort()).verdict == "undecided"
    wrong_example = theorem(Statement(given=[x > 5], then=x > 0, example={x: 1}))(directly)
    assert wrong_example.examine(Effort()).verdict == "undecided"


def test_a_failed_proof_of_a_false_statement_refutes_nothing():
    assert theorem(Statement(then=x > 0))(directly).examine(Effort()).verdict == "undecided"


@theorem(Statement(exists=[r], then=r > x))
def something_is_larger(p):
    p.conclude(r=x + 1)


def through_a_lemma(p):
    larger = p.use(something_is_larger)
    p.conclude(larger, r=larger[r])


def through_a_rule(p):
    c, chord = p.mean_value(Function("identity", y, y), x, x + 1)
    p.conclude(chord, r=c)


def through_a_function(p):
    c, crossing = p.intermediate_value(Function("line", y, y - tanh(x)), -1, 1)
    p.conclude(crossing, r=c + 1)


@pytest.mark.parametrize(
    ("script", "then"),
    [
        (something_is_larger.script, r > x),
        (through_a_lemma, r > x),
        (through_a_rule, r > x),
        (through_a_function, Eq(r, tanh(x) + 1)),
    ],
)
def test_a_witness_may_not_depend_on_the_inner_variables(script, then):
    assert accepted(script, exists=[r], then=then)
    assert not accepted(script, exists=[r], forall=[x], then=then)


def test_a_lemma_keeps_its_hypotheses():
    positive = theorem(Statement(given=[x > 1], then=x > 0))(directly)
    assert not accepted(lambda p: p.conclude(p.use(positive)), then=x > 0)


def test_a_lemma_is_checked_when_it_is_used():
    false = theorem(Statement(then=x > 0))(directly)
    assert not accepted(lambda p: p.conclude(p.use(false)), then=x > 0)


def test_a_fact_belongs_to_its_proof():
    kept = []

    def keep(p):
        kept.append(p.derive(x > 0))
        p.conclude()

    assert accepted(keep, given=[x > 0], then=x > 0)
    assert not accepted(lambda p: p.conclude(*kept), then=x > 0)
    assert not accepted(lambda p: p.conclude(Fact(1)), then=x > 0)
    assert not accepted(lambda p: p.conclude(x > 0), then=x > 0)


def test_a_proof_must_conclude():
    assert not accepted(lambda p: p.derive(x <= x), then=x <= x)


def test_a_fresh_variable_cannot_be_named_in_advance():
    (c_1,) = variables("c_1")

    def script(p):
        p.conclude(p.mean_value(Function("identity", y, y), 0, 1)[1])

    assert not accepted(script, then=c_1 > 0)


def test_two_functions_of_one_name_are_told_apart():
    up, down = Function("h", x, x + 1), Function("h", x, x / 2)

    def script(p):
        p.conclude(p.banach(down, 0, "1/2")[1])

    assert accepted(script, then=converges(down, 0))
    assert not accepted(script, then=converges(up, 0))


@pytest.mark.parametrize("value", [0.1, sympy.Symbol("x", positive=True), True, None])
def test_only_exact_terms_are_admitted(value):
    with pytest.raises(TypeError):
        x + value


def test_a_chained_comparison_is_not_silently_cut():
    with pytest.raises(TypeError, match="not True or False"):
        Statement(then=0 < x < 1)


@pytest.mark.parametrize("body", [1 / x, sqrt(x), abs(x), log(x), tanh(1 / x)], ids=str)
def test_a_rule_refuses_a_function_that_is_not_smooth(body):
    def script(p):
        p.intermediate_value(Function("h", x, body), -1, 1)

    with pytest.raises(TypeError, match="smooth"):
        accepted(script, then=x <= x)


HALF, DOUBLE, FLIP = (Function("h", x, slope * x) for slope in (Fraction(1, 2), 2, -1))
SHIFT = Function("h", x, x + 1)


def by_banach(h):
    return lambda p: p.conclude(p.banach(h, z0, "1/2")[1], p.banach(h, z0, 1)[1])


def by_monotony(h):
    return lambda p: p.conclude(p.monotone_iteration(h, 1, -1, 1)[2])


def by_induction(h):
    def script(p):
        p.conclude(p.induction(h, 1, -2, 2)[1], p.bolzano_weierstrass(h, 1, -2, 2))

    return script


def by_halves(h):
    def script(p):
        p.conclude(p.monotone_iteration(twice(h), 1, -1, 1)[2], p.even_iterates(h, 1))

    return script


@pytest.mark.parametrize(
    ("script", "claim", "twins"),
    [
        (by_banach, lambda h: tends_to(h, z0, 0), [DOUBLE, FLIP, SHIFT]),
        (by_monotony, lambda h: converges(h, 1), [DOUBLE, FLIP, SHIFT]),
        (by_induction, lambda h: And(stays_in(h, 1, -2, 2), accumulates(h, 1)), [DOUBLE, SHIFT]),
        (by_halves, lambda h: converges(h, 1), [DOUBLE, FLIP]),
    ],
)
def test_a_rule_about_orbits_needs_its_premises(script, claim, twins):
    assert accepted(script(HALF), then=claim(HALF))
    assert not any(accepted(script(h), then=claim(h)) for h in twins)


def test_a_periodic_orbit_may_have_period_two():
    def script(p):
        p.conclude(p.monotone_iteration(twice(FLIP), 1, -1, 1)[2], p.periodic_orbit(FLIP, 1))

    assert not accepted(script, then=~periodic(FLIP, 1))


def test_the_intermediate_value_needs_a_change_of_sign():
    def between(low):
        def script(p):
            c, crossing = p.intermediate_value(g, low, 1)
            p.conclude(crossing, r=c)

        return script

    assert accepted(between(-1), exists=[r], then=Eq(tanh(theta * r + b), r))
    assert not accepted(between(0), exists=[r], then=Eq(tanh(theta * r + b), r))


def test_a_level_point_is_not_known_to_grow():
    def script(p):
        _, d, growth = p.local_growth(Function("h", x, y * x - x**2), 0)
        p.conclude(growth, r=d)

    assert accepted(script, given=[y > 0], exists=[r], then=y * r - r**2 > 0)
    assert not accepted(script, given=[y >= 0], exists=[r], then=y * r - r**2 > 0)
