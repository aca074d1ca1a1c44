"""The three structural steps of a proof, and the checking of a whole one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from rnnproofs.claims.kernel.context import Fact, ProofError
from rnnproofs.claims.kernel.language import Implies
from rnnproofs.claims.kernel.rules import Rules
from rnnproofs.claims.kernel.solver import follows
from rnnproofs.claims.kernel.statement import Statement
from rnnproofs.claims.kernel.terms import Term, Value, substitute


@dataclass(frozen=True)
class Lemma:
    """A statement, and a script that is meant to prove it. Nothing here says that it does."""

    name: str
    statement: Statement
    script: Callable[[Proof], None]


@dataclass(frozen=True)
class Use:
    """A lemma at chosen parameters.

    `use[r]` is the witness for its variable r, and `use.at(x=...)` is its conclusion for chosen
    values of its inner variables. Citing the use itself cites `use.at()`.
    """

    witnesses: Mapping[Term, Term]
    at: Callable[..., Fact]

    def __getitem__(self, variable: Term) -> Term:
        return self.witnesses[variable]


class Proof(Rules):
    """What a script is given. The statement's hypotheses are available at every step."""

    def __init__(self, statement: Statement) -> None:
        super().__init__(statement)
        self._lemmas: dict[Lemma, None] = {}
        self._concluded = False

    def derive(self, formula: Term, *facts: Fact | Use) -> Fact:
        """Establish a formula from the facts cited. Few facts make an easy step."""
        [formula] = self._known(formula)
        cited = _cited(facts)
        premises = [self._statement.hypothesis, *map(self._formula, cited)]
        sources = ", ".join(str(fact.line) for fact in cited) or "the hypotheses"
        if not follows(formula, premises):
            raise ProofError(f"Could not derive {formula} from {sources}.")
        return self._record(formula, f"From {sources}: {formula}")

    def use(self, lemma: Lemma, /, **parameters: Value) -> Use:
        """Check a lemma, and instantiate it. A variable that is not given stands for itself."""
        statement = lemma.statement
        check(statement, lemma.script, f"In the lemma {lemma.name}: ")
        self._lemmas[lemma] = None
        values = self._assign(statement.parameters, parameters)
        witnesses = {name: self._fresh(name.name, *values.values()) for name in statement.exists}

        def at(**inner: Value) -> Fact:
            chosen = values | witnesses | self._assign(statement.forall, inner)
            formula = substitute(Implies(statement.hypothesis, statement.goal), chosen)
            changes = [f"{old} := {new}" for old, new in chosen.items() if old != new]
            return self._record(formula, ", ".join([f"By {lemma.name}", *changes]))

        return Use(dict(witnesses), at)

    def conclude(self, /, *facts: Fact | Use, **witnesses: Value) -> None:
        """Finish: name a witness for each variable of `exists`, and derive the conclusion."""
        chosen = self._assign(self._statement.exists, witnesses)
        for name, witness in chosen.items():
            if inner := self._dependencies(witness):
                culprit = min(map(str, inner))
                raise ProofError(f"The witness for {name} must not depend on {culprit}.")
        cited = _cited(facts)
        if chosen:
            self._steps.append("Take " + ", ".join(f"{a} := {b}" for a, b in chosen.items()))
        self.derive(substitute(self._statement.goal, chosen), *cited)
        self._concluded = True

    def _assign(self, names: Sequence[Term], given: Mapping[str, Value]) -> dict[Term, Term]:
        if unknown := given.keys() - {name.name for name in names}:
            raise ProofError(f"{min(unknown)} is not among the variables {list(names)}.")
        return dict(zip(names, self._known(*(given.get(name.name, name) for name in names))))


def _cited(facts: Sequence[Fact | Use]) -> list[Fact]:
    return [fact.at() if isinstance(fact, Use) else fact for fact in facts]


def check(statement: Statement, script: Callable[[Proof], None], place: str = "") -> list[str]:
    """The steps of a proof, after those of its lemmas. Raises ProofError unless it is valid."""
    try:
        steps, lemmas = _accept(statement, script)
    except ProofError as error:
        raise ProofError(f"{place}{error}") from None
    lines, defined = [], statement.definitions()
    for lemma in lemmas:
        lines.append(f"Lemma {lemma.name}: {lemma.statement}")
        own, _ = _accept(lemma.statement, lemma.script)
        unseen = [line for line in lemma.statement.definitions() if line not in defined]
        defined += unseen
        lines += [f"    {line}" for line in (*unseen, *own)]
    return [*lines, *steps]


@cache
def _accept(
    statement: Statement, script: Callable[[Proof], None]
) -> tuple[tuple[str, ...], tuple[Lemma, ...]]:
    proof = Proof(statement)
    script(proof)
    if not proof._concluded:
        raise ProofError("The proof stops short. End it with `conclude`.")
    # Each lemma comes after those that it rests on.
    lemmas = [
        lemma
        for used in proof._lemmas
        for lemma in (*_accept(used.statement, used.script)[1], used)
    ]
    return tuple(proof._steps), tuple(dict.fromkeys(lemmas))
