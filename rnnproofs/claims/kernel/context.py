"""The state of one proof: its variables and its facts."""

from dataclasses import dataclass
from itertools import count

from rnnproofs.claims.kernel.statement import Statement
from rnnproofs.claims.kernel.terms import Term, Value, term


class ProofError(Exception):
    """The kernel does not accept a step. The statement may still be true."""


@dataclass(frozen=True, eq=False)
class Fact:
    """A handle on a line of a proof. The formula stays with the proof, so it cannot be forged."""

    line: int


class Context:
    """Every fact here holds for all values of the variables that meet the hypotheses."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._facts: dict[Fact, Term] = {}
        self._steps: list[str] = []
        # For each variable in scope, the variables of the inner "for all" on which it depends.
        self._scope: dict[Term, frozenset[Term]] = dict.fromkeys(statement.parameters, frozenset())
        self._scope |= {variable: frozenset([variable]) for variable in statement.forall}

    def _known(self, *values: Value) -> list[Term]:
        terms = [term(value) for value in values]
        strangers = {str(name) for part in terms for name in part.free if name not in self._scope}
        if strangers:
            raise ProofError(f"{', '.join(sorted(strangers))} is not a variable of this proof.")
        return terms

    def _dependencies(self, *terms: Term) -> frozenset[Term]:
        return frozenset().union(*(self._scope[name] for part in terms for name in part.free))

    def _fresh(self, stem: str, *inputs: Term) -> Term:
        """A new variable, whose value may depend on everything in `inputs`."""
        names = (Term("variable", name=f"{stem}_{number}") for number in count(1))
        taken = {*self._scope, *self._statement.exists}
        variable = next(name for name in names if name not in taken)
        self._scope[variable] = self._dependencies(*inputs)
        return variable

    def _record(self, formula: Term, line: str) -> Fact:
        fact = Fact(len(self._facts) + 1)
        self._facts[fact] = formula
        self._steps.append(f"{fact.line}. {line}")
        return fact

    def _formula(self, fact: Fact) -> Term:
        if not isinstance(fact, Fact) or fact not in self._facts:
            raise ProofError(f"Only facts of this proof can be cited, not {fact!r}.")
        return self._facts[fact]
