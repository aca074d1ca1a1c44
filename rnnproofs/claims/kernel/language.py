"""The words in which statements are written."""

from collections.abc import Callable
from functools import reduce

from rnnproofs.claims.kernel.terms import (
    ARGUMENT,
    ELEMENTARY,
    Term,
    Value,
    node,
    substitute,
    subterms,
    term,
    unfold,
)

TRUE = node("=", 0, 0)


def variables(names: str) -> tuple[Term, ...]:
    """Real variables, from names separated by spaces or commas. They assume nothing."""
    words = names.replace(",", " ").split()
    if not all(word.isidentifier() for word in words):
        raise ValueError(f"Name variables as in Python, not {names!r}.")
    return tuple(Term("variable", name=word) for word in words)


def _elementary(op: str) -> Callable[[Value], Term]:
    def function(argument: Value) -> Term:
        return node(op, argument)

    function.__name__, function.__doc__ = op, f"The real function {op}, as a term."
    return function


tanh, cosh, exp, log, sqrt, arcosh = (_elementary(op) for op in ELEMENTARY if op != "abs")


def Function(name: str, variable: Term, body: Value) -> Term:
    """The function that takes `variable` to `body`. Its other variables are parameters."""
    body = unfold(term(body))
    captured = any(part.op == "function" and variable in part.free for part in subterms(body))
    if term(variable).op != "variable" or captured:
        raise TypeError(f"The argument of {name} must be a variable, and not an orbit's parameter.")
    return Term("function", (substitute(body, {variable: ARGUMENT}),), name)


def twice(function: Term) -> Term:
    """The function composed with itself."""
    body = unfold(function(function(ARGUMENT)))
    return Term("function", (body,), f"({function} o {function})")


def Eq(left: Value, right: Value) -> Term:
    """The two numbers are equal."""
    return node("=", left, right)


def Ne(left: Value, right: Value) -> Term:
    """The two numbers differ."""
    return ~Eq(left, right)


def And(*formulas: Term) -> Term:
    """All the formulas hold."""
    parts = [part for part in map(term, formulas) if part is not TRUE]
    return reduce(lambda a, b: a & b, parts) if parts else TRUE


def Or(first: Term, *others: Term) -> Term:
    """At least one of the formulas holds."""
    return reduce(lambda a, b: node("or", a, b), others, term(first))


def Implies(premise: Term, conclusion: Term) -> Term:
    """The conclusion holds if the premise does."""
    return node("implies", premise, conclusion)


def Iff(left: Term, right: Term) -> Term:
    """Both formulas hold, or neither does."""
    return node("iff", left, right)


def ascending(*points: Value) -> Term:
    """Each point is less than the next."""
    return And(*(node("<", a, b) for a, b in zip(points, points[1:])))


def converges(function: Term, start: Value) -> Term:
    """The orbit start, function(start), function(function(start)), ... has a limit."""
    return node("converges", function, start)


def limit(function: Term, start: Value) -> Term:
    """The limit of the orbit, which is defined only if the orbit converges."""
    return node("limit", function, start)


def tends_to(function: Term, start: Value, point: Value) -> Term:
    """The orbit converges, and its limit is the point."""
    return converges(function, start) & Eq(limit(function, start), point)


def periodic(function: Term, start: Value) -> Term:
    """The orbit comes back to its start."""
    return node("periodic", function, start)


def accumulates(function: Term, start: Value) -> Term:
    """The orbit has a convergent subsequence."""
    return node("accumulates", function, start)


def stays_in(function: Term, start: Value, low: Value, high: Value) -> Term:
    """Every point of the orbit after the start lies in [low, high]."""
    return node("stays_in", function, start, low, high)
