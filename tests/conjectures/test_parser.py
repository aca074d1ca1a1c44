from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnproofs import InputError
from rnnproofs.conjectures.budget import Budget
from rnnproofs.conjectures.formulas import written
from rnnproofs.conjectures.parser import parse
from rnnproofs.conjectures.replay import Point
from rnnproofs.conjectures.terms import guarded, number

VALUES = {"theta": Fraction(3, 2), "b": Fraction(-2), "z0": Fraction(1, 4)}
POINT = Point({name: number(value) for name, value in VALUES.items()}, 20, Budget(1000))


def joined(parts, signs):
    return st.tuples(parts, st.sampled_from(signs), parts).map(" ".join)


def wrapped(parts, forms):
    return st.builds(str.format, st.sampled_from(forms), parts)


arithmetic = st.recursive(
    st.sampled_from([*VALUES, "(2 + theta - theta)"]),
    lambda parts: joined(parts, "+-*/") | wrapped(parts, ["({})", "-{}", "abs({})", "({})**-2"]),
    max_leaves=6,
)
conditions = st.recursive(
    joined(arithmetic, ["<", "<=", "==", "!=", ">", ">=", "< theta <"]),
    lambda parts: joined(parts, ["and", "or"]) | wrapped(parts, ["({})", "not {}"]),
    max_leaves=4,
)


@settings(max_examples=100)
@given(conditions)
def test_precedence_is_pythons(text):
    try:
        expected = eval(text, dict(VALUES))
    except ZeroDivisionError:
        return
    assert POINT.satisfies(guarded(parse(text))) == expected


@given(arithmetic)
def test_a_written_formula_reads_back_with_the_same_value(text):
    term = parse(f"{text} < 0").parts[0].parts[0]
    again = parse(f"{written(term)} < 0").parts[0].parts[0]
    assert POINT.interval(again) == POINT.interval(term)


@pytest.mark.parametrize(
    "text",
    [
        "0.1 + 0.2 == 0.3",
        "-2**2 == -4",
        "2**3**2 == 512",
        "10**-9 == 1E-9 == .1e-8",
        "8**(1/3) == 2.",
        "b**(4**0.5) == 4",
        "10**200 > 1\n\tand b<0",
        " + ".join(["b"] * 900) + " == -1800",
    ],
)
def test_numbers_are_exact(text):
    assert POINT.satisfies(guarded(parse(text)))


@pytest.mark.parametrize(
    ("before", "after", "advice"),
    [
        ("", "", "ends too soon"),
        ("theta > ", "", "ends too soon"),
        ("", "thet > 1", "Did you mean theta"),
        ("theta ", "= 1", "Write =="),
        ("theta", "^2 > 1", r"Write \*\*"),
        ("b > ", "sqrt(theta)", r"x\*\*0.5"),
        ("b > 2", "theta", "operator"),
        ("b > ", "(1 + theta", "never closed"),
        ("b > 1", ")", "closes nothing"),
        ("b > abs ", "theta", "brackets"),
        ("b > ", "and", "out of place"),
        ("b > 1 and ", "theta", "Compare it"),
        ("", "theta + 1", "Compare it"),
        ("1 + ", "(b > 1) > 0", "number is needed"),
        ("b > 1/", "(2 - 2)", "divides by zero"),
        ("b > 0**", "-1", "divides by zero"),
        ("b > (-8)**", "0.5", "negative number"),
        ("b > ", "1e1001", "out of range"),
        ("b > 9**", "9**9", "too large"),
        ("b**", "101 > 1", "within 100"),
        ("(b**20)**", "20 > 1", "within 100"),
        ("(" * 41, "(b" + ")" * 42 + " > 1", "40 deep"),
        ("-" * 41, "-" * 999 + "b > 1", "40 deep"),
        ("", "open('x')", "not allowed"),
        ("theta", ".real > 1", "not allowed"),
        ("b > 1 ", "# note", "not allowed"),
        ("b > 1 ", "\x1b", "not allowed"),
    ],
)
def test_a_mistake_is_pointed_at(before, after, advice):
    with pytest.raises(InputError, match=f"at character {len(before) + 1}: .*{advice}") as raised:
        parse(before + after)
    _, line, mark = str(raised.value).split("\n")
    assert line.isprintable()
    assert after.replace("\x1b", " ").startswith(line[mark.index("^") :])


def test_the_length_is_limited():
    with pytest.raises(InputError, match="at most 4,000"):
        parse("b > 1 and " * 1000)
