"""Whether a statement holds at given values of its variables."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import product

from flint import ctx

from rnnproofs.claims.evaluation import Real, Scope
from rnnproofs.claims.kernel.calculus import defined
from rnnproofs.claims.kernel.statement import Statement
from rnnproofs.claims.kernel.terms import Term, Value, subterms, term
from rnnproofs.claims.orbits import Orbits, underlying_unit
from rnnproofs.claims.truth import PRECISIONS, Truth, conjunction, disjunction
from rnnproofs.support import InputError

Point = Mapping[Term, Value]


def admits(statement: Statement, point: Point) -> bool:
    """Whether the hypotheses are certainly defined and met."""
    condition = defined(statement.hypothesis) & statement.hypothesis
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            orbits = Orbits()
            met = orbits.truth(condition, _scope(statement, point, orbits))
        if met is not None:
            return met
    return False


def judge(statement: Statement, point: Point, steps: list[str]) -> Truth:
    """False only if the point is certainly a counterexample. What is found is logged in `steps`."""
    if not admits(statement, point):
        steps.append("The hypotheses are not shown to hold here")
        return None
    if statement.given:
        steps.append(f"The hypotheses hold: {statement.hypothesis}")
    return conclusion(statement, point, steps, rigorous=True)


def conclusion(statement: Statement, point: Point, steps: list[str], *, rigorous: bool) -> Truth:
    """Try the conclusion, with the fixed points and the cycle of its maps as witnesses.

    Those points also join the given values of the inner variables, so True is never a proof.
    Unless `rigorous`, close numbers count as equal and the search for witnesses as complete.
    """
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            orbits = Orbits()
            orbits.tolerant = not rigorous
            scope = _scope(statement, point, orbits)
            holds, landmarks = _search(statement, scope, orbits, rigorous)
        if holds is not None:
            break
    if holds is False and rigorous:
        if landmarks:
            shown = (str(z) if isinstance(z, Fraction) else z.str(15) for z in landmarks)
            steps.append(f"All the fixed points and points of period 2: {', '.join(shown)}")
        steps.append(f"In balls of {bits} bits, this is false or undefined: {statement.then}")
    return holds


def _scope(statement: Statement, point: Point, orbits: Orbits) -> Scope:
    if missing := [name for name in statement.parameters if name not in point]:
        raise InputError(f"The example gives no value for {missing[0]}. Add one.")
    scope: dict[Term, Real] = {}
    # Numbers first, since a value such as b_l(theta) refers to them.
    for name, value in sorted(point.items(), key=lambda item: bool(term(item[1]).free)):
        if (number := orbits.value(term(value), scope)) is None:
            raise InputError(f"The example's value for {name}, {value}, is not defined there.")
        scope[name] = number
    return scope


def _search(
    statement: Statement, scope: Scope, orbits: Orbits, rigorous: bool
) -> tuple[Truth, list[Real]]:
    outer = {name: scope[name] for name in statement.parameters}
    surveys = {function: orbits.landmarks(function, outer) for function in _maps(statement)}
    shared = {id(z): z for found in surveys.values() if found for z in found.points.values()}
    landmarks = list(shared.values())
    samples = [[scope.get(name, Fraction(0)), *landmarks] for name in statement.forall]

    def everywhere(witnesses: tuple[Real, ...]) -> Truth:
        chosen = outer | dict(zip(statement.exists, witnesses))
        scopes = (chosen | dict(zip(statement.forall, values)) for values in product(*samples))
        return conjunction(orbits.truth(statement.goal, inner) for inner in scopes)

    holds = disjunction(map(everywhere, product(landmarks, repeat=len(statement.exists))))
    # "No witness" is certain only if each has to be among the landmarks.
    pinned = {name for function, name in fixed_points(statement.then) if surveys.get(function)}
    if holds is False and rigorous and not pinned.issuperset(statement.exists):
        return None, landmarks
    return holds, landmarks


@cache
def _maps(statement: Statement) -> list[Term]:
    functions = (part for part in subterms(statement.then) if part.op == "function")
    return [
        function for function in dict.fromkeys(functions) if underlying_unit(function) is not None
    ]


def fixed_points(formula: Term) -> Iterator[tuple[Term, Term]]:
    """Each function h and term x for which the formula asserts that h(x) = x."""
    if formula.op == "and":
        for part in formula.args:
            yield from fixed_points(part)
    elif formula.op == "=":
        left, right = formula.args
        if left.op == "call" and left.args[1] == right:
            yield left.args[0], right
