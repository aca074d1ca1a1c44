"""The two kinds of evidence that come from a Statement: its proof and its property."""

from collections.abc import Callable
from fractions import Fraction
from itertools import islice, product

from hypothesis import assume
from hypothesis import strategies as st

from rnnproofs.claims.claim import Effort
from rnnproofs.claims.judging import Point, admits, conclusion, fixed_points, judge
from rnnproofs.claims.kernel.context import ProofError
from rnnproofs.claims.kernel.proof import Lemma, Proof, check
from rnnproofs.claims.kernel.statement import Statement
from rnnproofs.claims.kernel.terms import Term, Value, subterms
from rnnproofs.claims.outcome import Evidence
from rnnproofs.claims.property import Property, Refutation
from rnnproofs.support import InputError

GUESSES: tuple[Value, ...] = (0, 1, -1, 2, -2, "1/2", "-1/2")
MAX_GUESSES = 400


class Theorem(Lemma):
    """A statement with a proof script: evidence for a claim, and a lemma for other proofs."""

    def examine(self, effort: Effort) -> Evidence:
        """Check that the hypotheses can be met, then have the kernel check the proof."""
        statement = self.statement
        steps = [f"Statement: {statement}", *statement.definitions()]
        if (example := _example(statement)) is None:
            summary = "The hypotheses may be impossible. Give an `example` that meets them."
            return Evidence("proof", "undecided", summary, tuple(steps))
        if statement.given:
            values = ", ".join(f"{name} = {value}" for name, value in example.items())
            steps.append(f"The hypotheses can be met, as checked in balls: {values}")
        try:
            steps += check(statement, self.script)
        except ProofError as error:
            summary = f"The kernel does not accept the proof. {error}"
            return Evidence("proof", "undecided", summary, tuple(steps))
        scope = f"where {statement.hypothesis}" if statement.given else "for all real values"
        return Evidence("proof", "proved", f"The kernel accepts it {scope}.", tuple(steps))


def theorem(statement: Statement) -> Callable[[Callable[[Proof], None]], Theorem]:
    """Turn a proof script into a Theorem that bears its name. Nothing is checked yet."""
    return lambda script: Theorem(script.__name__, statement, script)


def confirm(statement: Statement, point: Point) -> None:
    """Within a property's test: discard the point, pass, or fail, as the statement has it."""
    assume(admits(statement, point))
    holds = conclusion(statement, point, [], rigorous=False)
    assume(holds is not None)
    if not holds:
        steps = [f"Statement: {statement}"]
        replayed = judge(statement, point, steps)
        assume(replayed is not None)
        if not replayed:
            raise Refutation("\n".join(steps), {str(name): x for name, x in point.items()})


def sampled(statement: Statement) -> Property:
    """The statement's property, on exact numbers: plain ones, and some near its own constants."""
    if lost := set(statement.exists) - {name for _, name in fixed_points(statement.then)}:
        raise InputError(
            f"`sampled` cannot look for {min(map(str, lost))}: the only witnesses that it finds "
            "are fixed points, stated as Eq(f(r), r). Leave it out, or write a Property."
        )
    parts = subterms(statement.hypothesis & statement.then)
    sizes = {Fraction(0), *(part.value for part in parts if part.op == "number")}
    constants = sorted(sizes | {-size for size in sizes})
    offsets = st.builds(lambda n, k: Fraction(n, 10**k), st.integers(-20, 20), st.integers(0, 4))
    numbers = offsets | st.builds(sum, st.tuples(st.sampled_from(constants), offsets))
    solved = _solved(statement)
    free = [name for name in (*statement.parameters, *statement.forall) if name not in solved]

    def test(**values: Fraction) -> None:
        point: dict[Term, Value] = {name: values[name.name] for name in free}
        try:
            confirm(statement, point | solved)
        except InputError:
            # A curve is undefined here, or a number is past the range of `scalar`.
            assume(False)

    return Property(f"On generated numbers: {statement}", test, {x.name: numbers for x in free})


def _solved(statement: Statement) -> dict[Term, Value]:
    """The parameters that a hypothesis sets to a value, such as b = b_l(theta)."""
    equations = (formula.args for formula in statement.given if formula.op == "=")
    return {x: value for x, value in equations if x.op == "variable" and x not in value.free}


def _example(statement: Statement) -> Point | None:
    """The statement's example, completed with small numbers so that it meets the hypotheses."""
    fixed = _solved(statement) | dict(statement.example)
    missing = [name for name in statement.parameters if name not in fixed]
    for values in islice(product(GUESSES, repeat=len(missing)), MAX_GUESSES):
        point = fixed | dict(zip(missing, values))
        try:
            if admits(statement, point):
                return point
        except InputError:
            continue
    return None
