"""From evidence to a verdict: each says no more than is known."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import assume
from hypothesis import strategies as st

from rnnproofs import InputError, scalar
from rnnproofs.claims import (
    And,
    Certificate,
    Claim,
    Counterexample,
    Eq,
    Finding,
    Identity,
    Induction,
    Instance,
    Property,
    Statement,
    collect,
    converges,
    run,
    sampled,
    tanh,
    variables,
)
from rnnproofs.claims.tanh_map import b, b_flip, b_l, f, theta, z0

x, r = variables("x r")
s, t, n = sympy.Symbol("s"), sympy.Symbol("t"), sympy.Symbol("n", integer=True)
u = sympy.Function("u")
TINY = sympy.Rational(1, 10**21)
YES, NO, UNKNOWN = (Certificate("", lambda holds=h: Finding(holds)) for h in (True, False, None))
DIGITS = {"n": st.integers(0, 10**6)}
HELD = Property("", lambda n: n >= 0, DIGITS)
UNPROVED = Identity("", s, s + 1)


def outcome(*evidence, **options):
    return next(run([Claim("claim", "A claim.", evidence, **options)], examples=20))


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ([], "undecided"),
        ([YES], "proved"),
        ([HELD], "tested"),
        ([YES, HELD], "proved"),
        ([Instance(YES)], "tested"),
        ([YES, UNKNOWN], "undecided"),
        ([YES, UNPROVED], "undecided"),
        ([UNPROVED, HELD], "tested"),
        ([YES, NO], "refuted"),
        ([Property("", lambda n: assume(False), DIGITS)], "undecided"),
        ([YES, Property("", lambda n: n < 5, DIGITS)], "undecided"),
        ([Certificate("", lambda: True)], "error"),
        (["a sentence"], "error"),
    ],
)
def test_the_evidence_is_weighed(evidence, verdict):
    assert outcome(*evidence).verdict == verdict


@pytest.mark.parametrize(
    ("lemma", "own", "verdict"),
    [(YES, YES, "proved"), (HELD, YES, "tested"), (NO, YES, "undecided"), (HELD, NO, "undecided")],
)
def test_no_claim_outranks_its_lemma(lemma, own, verdict):
    assert outcome(own, uses=[Claim("lemma", "A lemma.", [lemma])]).verdict == verdict


def test_the_expectation_plays_no_part():
    assert outcome(NO, expected="proved").verdict == "refuted"
    assert outcome(YES, expected="tested").as_expected
    assert not outcome(HELD, expected="proved").as_expected


def test_only_examples_that_meet_the_hypotheses_count():
    few = Property("", lambda n: assume(n < 3), {"n": st.integers(0, 9)})
    assert outcome(few).evidence[0].examples == 3


def test_the_seed_fixes_the_examples():
    def drawn(seed):
        seen = []
        list(run([Claim("", "", [Property("", lambda n: seen.append(n), DIGITS)])], seed=seed))
        return seen

    assert drawn(1) == drawn(1) != drawn(2)


SETTLES = Statement(given=[theta < 0], then=converges(f, z0))


@pytest.mark.parametrize(
    ("formula", "at", "verdict"),
    [
        (SETTLES, {theta: -2, b: "2.2955", z0: 0}, "refuted"),
        (SETTLES, {theta: -2, b: "2.2956", z0: 0}, "undecided"),
        (SETTLES, {theta: -2, b: b_flip(theta), z0: 0}, "undecided"),
        (SETTLES, {theta: -2, b: 0, z0: 0}, "undecided"),
        (Statement(given=[x > 1], then=x > 0), {x: -1}, "undecided"),
        (Statement(exists=[r], then=Eq(r, x + 1)), {x: 0}, "undecided"),
        (Statement(then=tanh(x) < 1), {x: 10**6}, "undecided"),
        (sympy.tanh(s) < sympy.Rational(1, 2), {s: 1}, "refuted"),
        (sympy.tanh(s) < 1, {s: 10**6}, "undecided"),
        (sympy.Eq(sympy.cosh(s) ** 2 - sympy.sinh(s) ** 2, 1), {s: 1}, "undecided"),
        (sympy.tanh(s) < 0, {s: 0.5}, "error"),
        (sympy.log(1 + TINY) > 0, {}, "undecided"),
        (sympy.acosh(1 + s) > 0, {s: TINY**100}, "undecided"),
        (s**2 >= 0, {s**2: -1}, "error"),
        (sympy.Eq(u(s), u(t)), {s: 0, t: 0, u(s): 1, u(t): 2}, "error"),
        (SETTLES, {theta: -1200, b: 1200, z0: 1}, "refuted"),
    ],
)
def test_a_witness_is_replayed(formula, at, verdict):
    assert outcome(Counterexample("", formula, at)).verdict == verdict


def test_points_that_are_close_are_not_taken_for_one():
    left, middle, right = points = variables("left middle right")
    three = Statement(
        given=[theta > 1, abs(b) < b_l(theta)],
        exists=points,
        then=And(*(Eq(f(point), point) for point in points), left < middle, middle < right),
    )
    assert (
        outcome(Counterexample("", three, {theta: 10**60, b: 1000 - 10**60})).verdict == "undecided"
    )
    swings = Statement(given=[abs(b) < b_flip(theta), z0 >= 1], then=~converges(f, z0))
    inside = scalar.exact(scalar.b_flip(-2, 150), "b") - Fraction(1, 10**100)
    assert outcome(Counterexample("", swings, {theta: -2, b: inside, z0: 1})).verdict == "undecided"


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (sympy.cosh(s) ** 2, 1 + sympy.sinh(s) ** 2, "proved"),
        (sympy.sin(2 * s), 2 * sympy.sin(s) * sympy.cos(s), "proved"),
        (sympy.acosh(1 + TINY), 0, "undecided"),
        (sympy.sqrt(s**2), s, "undecided"),
        (sympy.log(s * t), sympy.log(s) + sympy.log(t), "undecided"),
        (sympy.binomial(n, n), 1, "undecided"),
    ],
)
def test_an_identity_is_shown_by_algebra_alone(left, right, verdict):
    assert outcome(Identity("", left, right)).verdict == verdict


def test_an_induction_may_hide_neither_a_branch_nor_a_pole():
    assert outcome(Induction("", n, n, 0, lambda a, k: a + 1 - (k == 5))).verdict == "error"
    step = sympy.Lambda((s, n), s / (1 + s))
    assert outcome(Induction("", 1 / (n + 3), n, sympy.Rational(1, 3), step)).verdict == "proved"
    assert outcome(Induction("", 1 / (n - 3), n, sympy.Rational(-1, 3), step)).verdict != "proved"


def test_a_property_does_not_fail_for_want_of_digits_or_witnesses():
    assert outcome(sampled(Statement(then=~Eq(tanh(100 * x), 1)))).verdict == "tested"
    with pytest.raises(InputError, match="cannot look for r"):
        sampled(Statement(exists=[r], then=r > x))


def test_a_statements_property_finds_and_replays_a_witness():
    assert outcome(sampled(Statement(given=[x > 0], then=tanh(x) < x))).verdict == "tested"
    assert outcome(sampled(Statement(given=[x >= 0], then=tanh(x) < x))).verdict == "refuted"


@pytest.mark.parametrize(
    ("first", "gain", "verdict"), [(0, 1, "proved"), (1, 1, "undecided"), (0, 2, "undecided")]
)
def test_an_induction_needs_its_base_and_its_step(first, gain, verdict):
    triangle = Induction("", n * (n + 1) / 2, n, first, sympy.Lambda((s, n), s + gain * n))
    assert outcome(triangle).verdict == verdict


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1", "holds no claims"),
        ("\n1 / 0", "line 2: ZeroDivisionError"),
        ("from rnnproofs.claims import *\na, b = Claim('a', '', []), Claim('a', '', [])", "the id"),
        ("from rnnproofs.claims import *\na = Claim('a', '', [], expected='true')", "expected"),
    ],
)
def test_a_bad_file_of_claims_is_refused(tmp_path, text, cause):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(InputError, match=cause):
        collect(tmp_path / "mine.py")
