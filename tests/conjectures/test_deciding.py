import random
from collections import Counter
from fractions import Fraction

import pytest

from rnnproofs import InputError, scalar
from rnnproofs.conjectures import decide, facts
from rnnproofs.conjectures.budget import Budget
from rnnproofs.conjectures.cells import Cell, Interval
from rnnproofs.conjectures.parser import parse
from rnnproofs.conjectures.relaxation import Relaxation
from rnnproofs.conjectures.replay import Point
from rnnproofs.conjectures.terms import ARTANH, Term, both, guarded, number
from tests.conjectures.oracle import random_conjecture, refutes, sampled_counterexample

AMPLE = 200
ONE, TWO, THREE = (f"solutions == {count}" for count in (1, 2, 3))

# A true conjecture, and a small change to its condition that makes it false.
TWINS = [
    ("-2 < theta and abs(b) > 2.2956", "converges", "2.2956", "2.2955"),
    ("-2 < theta and abs(b) > 2.295587149392638075", "converges", "075", "074"),
    ("theta <= 1", ONE, "1", "1.000000001"),
    ("theta == 1", ONE, "1", "1 + 1e-21"),
    ("theta > 1 and b > b_l", ONE, "b >", "b >="),
    ("theta > 1 and b < b_r", ONE, "b <", "b <="),
    ("theta > 1 and b == b_l", TWO, "theta >", "theta >="),
    ("theta > 1 and b == 0", THREE, "0", "1e-12"),
    ("theta > 1 and abs(b) >= theta", ONE, ">= theta", ">= theta - 20"),
    ("theta > 1 and abs(b) >= theta - 1", ONE, "- 1", "- 1.000001"),
    ("theta < -1 and abs(b) <= 1", ONE, "theta < -1", "theta < -1 or theta > 1"),
    ("b > b_l + 0.001", ONE, "+ 0.001", "- 1e-9"),
    ("b == b_l + 0.001", ONE, "+", "-"),
    ("theta > 1e30 and b > theta - 30", ONE, "- 30", "- 40"),
    ("theta > 1 and abs(b) > 2/3*(theta - 1)**1.5", ONE, "2/3", "0.66"),
    ("theta > 5 and abs(b) < theta - theta**0.5", THREE, "> 5", "> 1"),
    ("theta < -1 and b**2 >= 4*theta*(theta + 1)", "converges", "4", "3.99"),
    ("abs(b) >= b_flip", "converges", "b_flip", "0.999999999*b_flip"),
    ("theta < -1 and abs(b) < b_flip and abs(z0) >= 1", "oscillates", ">= 1", ">= 0.9"),
    ("theta < -1 and b == 0 and z0 != 0", "oscillates", "!=", ">="),
    ("theta < -1 and b == 0 and z0 == 0", "converges", "z0 == 0", "z0 == 1e-40"),
    ("theta == -2 and b == 1 and z0 > 0.32909405", "oscillates", "405", "404"),
    ("1/theta >= 1", ONE, ">= 1", ">= 0.999"),
    ("not 1/(theta - 1) >= 0 and b == 0", ONE, "not ", ""),
    ("(theta + 1)**0.5 >= 0", "converges", "1", "1.01"),
    ("theta > 1 and abs(b) > 2**(theta - 1) - 1 + theta", ONE, " + theta", " - 0.5"),
    ("1 < theta < 2 and abs(b) > theta**0.123", ONE, "< 2 ", "< 3 "),
]


@pytest.mark.parametrize(("given", "then", "old", "new"), TWINS)
def test_a_true_conjecture_is_proved_and_its_twin_refuted(given, then, old, new):
    assert decide(given, then, AMPLE).verdict == "proved"
    twin = given.replace(old, new)
    assert refutes(twin, then, decide(twin, then, AMPLE).witness)


@pytest.mark.parametrize(
    ("given", "then", "witness"),
    [
        ("theta == -2 and abs(b) <= 1", "oscillates", ("-2", "0", "0")),
        ("theta == -2 and b == 1", "oscillates", ("-2", "1", "fixed-point")),
        ("theta == -2 and b == b_flip/2", "oscillates", ("-2", "0.5*b_flip", "fixed-point")),
        ("theta == -2 and b + b_flip == 0", "oscillates", ("-2", "-b_flip", "0")),
        (
            "theta == -2 and b > 1 and b < 2 and z0 == 0.5",
            "oscillates",
            ("-2", "artanh(z0) + 1", "0.5"),
        ),
        ("3*theta == 4 and b >= b_l", ONE, ("4/3", "b_l", "0")),
        ("theta**2 == 2 and b == 0", ONE, ("2**0.5", "0", "0")),
        ("theta == 1.3 and b > b_l - 1e-9", ONE, ("1.3", "0.101015842", "0")),
        ("(theta - 3)**2 + (b - 1)**2 < 1e-18", ONE, ("3", "1", "0")),
        ("theta == 0 or 1/theta < -9 and theta > 0", THREE, ("0", "0", "0")),
        ("theta == 1", "solutions == 4", ("1", "0", "0")),
    ],
)
def test_witnesses_are_exact_and_short(given, then, witness):
    assert tuple(decide(given, then, AMPLE).witness.values()) == witness


@pytest.mark.parametrize(
    "given",
    [
        "theta > 1 and theta < 0",
        "b > b_l and b < b_flip",
        "theta < 0 and (b > 0 or b > b_l)",
        "theta < 2 and b_l > 0.54",
        "theta/theta == 1 and theta**2 <= 0",
        "theta < 0 and not theta**0.5 > 5",
        "1 > 2",
    ],
)
def test_a_condition_that_nothing_meets_is_bad_input(given):
    with pytest.raises(InputError, match="Nothing satisfies"):
        decide(given, "converges", AMPLE)


def test_an_undefined_power_in_one_branch_does_not_empty_the_other():
    given = "-3 <= b <= -2 and theta == -9 and (b**(0*b + 3) > 0 or z0 > 0)"
    assert decide(given, "converges", AMPLE).verdict == "refuted"


def test_a_point_that_no_radical_writes_still_counts():
    assert decide("theta**3 - theta == 1", "converges", AMPLE).verdict == "proved"


def test_a_counterexample_that_cannot_be_written_is_left_open():
    decision = decide("b_l == 0.5 and b == 0", ONE, AMPLE)
    ((lower, upper),) = (box["theta"] for box in decision.open_region)
    assert decision.verdict == "undecided"
    assert scalar.b_l(lower) < 0.5 < scalar.b_l(upper)
    assert Fraction(upper) - Fraction(lower) < 1e-20


def test_no_budget_gives_no_verdict():
    decision = decide("theta <= 1", ONE, 1e-9)
    assert (decision.verdict, decision.open_region[0]["theta"]) == ("undecided", (None, None))


def test_the_proof_depends_on_the_facts(monkeypatch):
    monkeypatch.setattr(facts, "slope", lambda side, s: s * 0)
    assert decide("theta > 1 and abs(b) > 99", ONE, AMPLE).verdict == "proved"
    monkeypatch.undo()
    assert decide("theta > 1 and abs(b) > 99", ONE, AMPLE).verdict == "refuted"


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("sharp", [False, True])
def test_the_bounds_never_exclude_the_curve(side, sharp):
    name = "b_l" if side > 0 else "b_flip"
    for low, size, high in [(1, "1.001", 2), (1, 30, None), (2, 3, 10), (10**6, 10**7, None)]:
        theta = side * Fraction(size)
        height = scalar.decimal(scalar.height(name, theta), 12)
        condition = parse(f"theta == {theta} and abs({name}/{height} - 1) < 1e-11")
        span = Interval(Fraction(low), high and Fraction(high))
        cell = Cell(span if side > 0 else span.mirrored())
        assert isinstance(Relaxation(guarded(condition), Budget(AMPLE)).ask(cell, sharp), dict)


def test_the_bounds_never_exclude_artanh():
    for low, z0, high, value in [(0, "0.5", 1, "0.5493"), (-1, "-0.9", "-0.8", "-1.4723")]:
        near = [Term("<", (number(Fraction(value)), Term(ARTANH))), parse(f"z0 == {z0}")]
        near.append(Term("<", (Term(ARTANH), number(Fraction(value) + Fraction("0.0001")))))
        cell = Cell(z0=Interval(Fraction(low), Fraction(high)))
        assert isinstance(Relaxation(both(*near), Budget(AMPLE)).ask(cell), dict)


def test_a_replay_tells_a_tie_from_a_near_miss():
    point = Point({"theta": number(2), "b": Term("b_l"), "z0": number(0)}, 20, Budget(AMPLE))
    assert point.satisfies(guarded(parse("b + b_r == 0")))
    assert not point.satisfies(guarded(parse("b == b_l + 1e-900")))
    assert not point.satisfies(guarded(parse("b < b_l")))


def survey_conjectures(seed, count, bounded):
    rng, verdicts = random.Random(seed), Counter()
    for _ in range(count):
        given, then, span = random_conjecture(rng, bounded)
        try:
            decision = decide(given, then, AMPLE)
        except InputError:
            assert sampled_counterexample(rng, given, None, span) is None, given
            continue
        verdicts[decision.verdict] += 1
        if decision.verdict == "proved":
            assert sampled_counterexample(rng, given, then, span) is None, (given, then)
        if decision.verdict == "refuted":
            assert refutes(given, then, decision.witness), (given, then, decision.witness)
    return verdicts


@pytest.mark.parametrize(
    ("count", "bounded"),
    [
        (40, True),
        pytest.param(300, True, marks=pytest.mark.slow),
        pytest.param(150, False, marks=pytest.mark.slow),
    ],
)
def test_generated_conjectures_are_decided_rightly(count, bounded):
    verdicts = survey_conjectures(count, count, bounded)
    assert min(verdicts["proved"], verdicts["refuted"]) >= count / 8
    assert verdicts["undecided"] <= 0.05 * verdicts.total()
