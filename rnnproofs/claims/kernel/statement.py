"""A statement: the one object behind both a proof's goal and a property."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rnnproofs.claims.kernel.calculus import defined
from rnnproofs.claims.kernel.language import TRUE, And
from rnnproofs.claims.kernel.terms import ARGUMENT, FORMULA, Term, Value, subterms, term, unfold


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Statement:
    """For all parameters that meet `given`, there are `exists` such that for all `forall`, `then`.

    Every other variable is a parameter. `then` must also be defined wherever it is claimed.
    `example` gives values that meet the hypotheses.
    """

    given: Sequence[Term] = ()
    exists: Sequence[Term] = ()
    forall: Sequence[Term] = ()
    then: Term
    example: Mapping[Term, Value] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("given", "exists", "forall"):
            parts = getattr(self, name)
            parts = parts if isinstance(parts, list | tuple) else [parts]
            object.__setattr__(self, name, tuple(map(term, parts)))
        bound = [*self.exists, *self.forall]
        if any(term(formula).sort != FORMULA for formula in (*self.given, self.then)):
            raise TypeError("`given` and `then` take formulas, such as x > 0 or Eq(x, 0).")
        if any(part.op != "variable" for part in bound) or len(set(bound)) < len(bound):
            raise TypeError("`exists` and `forall` take variables, each of them once.")
        if self.hypothesis.free & set(bound):
            raise TypeError("`given` cannot speak of `exists` or `forall`. Use Implies in `then`.")
        if ARGUMENT in self.goal.free | self.hypothesis.free:
            raise TypeError("An orbit needs a function that is defined on the whole line.")

    @cached_property
    def hypothesis(self) -> Term:
        """All the hypotheses as one formula."""
        return And(*self.given)

    @cached_property
    def goal(self) -> Term:
        """The conclusion is defined, and holds."""
        return And(defined(self.then), self.then)

    @cached_property
    def parameters(self) -> tuple[Term, ...]:
        """The variables of the outer "for all", by name."""
        free = (self.hypothesis.free | self.then.free) - {*self.exists, *self.forall}
        return tuple(sorted(free, key=str))

    def __repr__(self) -> str:
        parts = [
            f"for all real {_listed(self.parameters)}" if self.parameters else "",
            f"if {self.hypothesis}" if self.hypothesis is not TRUE else "",
            f"there exist {_listed(self.exists)} such that" if self.exists else "",
            f"for all real {_listed(self.forall)}" if self.forall else "",
        ]
        opening = ", ".join(filter(None, parts))
        return f"{opening}: {self.then}" if opening else str(self.then)

    def definitions(self) -> list[str]:
        """What each function that the statement names stands for."""
        point = Term("variable", name="_")
        parts = subterms(self.hypothesis & self.then)
        functions = dict.fromkeys(part for part in parts if part.op == "function")
        return [f"{function(point)} = {unfold(function(point))}" for function in functions]


def _listed(names: Iterable[Term]) -> str:
    return ", ".join(map(str, names))
