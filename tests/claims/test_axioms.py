"""What the kernel trusts about the elementary functions is true of Arb's."""

from fractions import Fraction

import pytest
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st

from rnnproofs.claims import Function, Implies, cosh, derivative, exp, tanh, variables
from rnnproofs.claims.evaluation import Evaluation
from rnnproofs.claims.kernel.calculus import AXIOMS, PAIR_AXIOMS, domain
from rnnproofs.claims.kernel.solver import follows
from rnnproofs.claims.kernel.terms import node

x, u = variables("x u")
numbers = st.fractions(-4, 4, max_denominator=4)


def truth(formula, **values):
    evaluation = Evaluation()
    evaluation.tolerant = True
    with ctx.workprec(200):
        return evaluation.truth(formula, {x: values["x"], u: values.get("u")})


@pytest.mark.parametrize("op", AXIOMS)
@given(numbers)
def test_an_axiom_holds_in_its_domain(op, value):
    result = 1 / x if op == "/" else node(op, x)
    assert truth(Implies(domain(result), AXIOMS[op](x, result)), x=value)


@pytest.mark.parametrize("op", PAIR_AXIOMS)
@given(numbers, numbers)
def test_an_axiom_on_two_values_holds(op, first, second):
    formula = PAIR_AXIOMS[op](x, node(op, x), u, node(op, u))
    assert truth(formula, x=first, u=second) is not False


smooth = st.recursive(
    st.sampled_from([x, x, u]),
    lambda terms: (
        st.builds(lambda op, a: op(a), st.sampled_from([tanh, lambda a: -(a**2) / 3]), terms)
        | st.builds(lambda op, a: op(tanh(a)), st.sampled_from([cosh, exp]), terms)
        | st.builds(node, st.sampled_from("+-*"), terms, terms)
    ),
    max_leaves=4,
)


@given(smooth, numbers, numbers)
def test_a_derivative_is_the_limit_of_chords(body, at, parameter):
    h, step = Function("h", x, body), Fraction(1, 10**25)
    gap = (h(x + step) - h(x)) / step - derivative(h)(x)
    assert truth(abs(gap) < "1e-12", x=at, u=parameter)


@given(smooth, smooth, st.sampled_from(["<", "<=", "="]), numbers, numbers)
def test_nothing_that_follows_has_a_counterexample(left, right, op, at, parameter):
    for formula in (node(op, left, right), ~node(op, left, right)):
        if truth(formula, x=at, u=parameter) is False:
            assert not follows(formula, [])
