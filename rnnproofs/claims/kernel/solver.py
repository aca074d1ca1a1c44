"""The one question put to z3: does a formula follow from some others?

Terms are expanded into polynomials over atoms. An atom is a variable or the value of an opaque
function, and z3 is told only the axioms of the atoms that occur.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import reduce
from itertools import product

import z3

from rnnproofs.claims.kernel.calculus import AXIOMS, PAIR_AXIOMS, domain
from rnnproofs.claims.kernel.language import Eq, Implies
from rnnproofs.claims.kernel.terms import ARGUMENT, Term, node, substitute

# A monomial lists its atoms in order. No coefficient of a polynomial is zero.
Polynomial = dict[tuple[str, ...], Fraction]

CONNECTIVES = {"and": "and", "or": "or", "not": "not", "implies": "=>", "iff": "="}
MAX_MONOMIALS = 100_000
# z3 counts its work, so that the machine's load cannot change a verdict. The clock is only a
# backstop for the few routines that do not count.
RESOURCES = 1_000_000
MILLISECONDS = 60_000


def follows(conclusion: Term, premises: Iterable[Term]) -> bool:
    """True only if the conclusion is certain. False says nothing about its truth."""
    query = _Query()
    assertions = [query.formula(formula) for formula in (*premises, ~conclusion)]
    while query.axioms:
        assertions.append(query.formula(query.axioms.pop()))
    context = z3.Context()
    for linear, make in ((True, z3.SimpleSolver), (False, _nlsat), (False, z3.SimpleSolver)):
        solver = make(ctx=context)
        solver.set(rlimit=RESOURCES, timeout=MILLISECONDS, ctrl_c=False)
        solver.from_string(query.script(assertions, linear))
        answer = solver.check()
        if answer == z3.unsat or (answer == z3.sat and not linear):
            return answer == z3.unsat
    return False


def _nlsat(ctx: z3.Context) -> z3.Solver:
    return z3.Tactic("qfnra-nlsat", ctx).solver()


class _Query:
    """A translation to SMT-LIB, in which no name is the user's."""

    def __init__(self) -> None:
        self.axioms: list[Term] = []
        self._atoms: dict[Hashable, str] = {}
        self._monomials: dict[tuple[str, ...], str] = {}
        self._families: dict[Hashable, list[Term]] = defaultdict(list)
        self._expanded: dict[Term, Polynomial] = {}

    def script(self, assertions: list[str], linear: bool) -> str:
        """The whole problem. In its linear form each product is just another unknown."""
        lines = [
            f"(declare-const {atom} {'Bool' if atom[0] == 'p' else 'Real'})"
            for atom in self._atoms.values()
        ]
        for atoms, name in self._monomials.items():
            meaning = f"(define-fun {name} () Real (* {' '.join(atoms)}))"
            lines.append(f"(declare-const {name} Real)" if linear else meaning)
        return "\n".join([*lines, *(f"(assert {assertion})" for assertion in assertions)])

    def formula(self, root: Term) -> str:
        """A formula in SMT-LIB."""
        if root.op in CONNECTIVES:
            return f"({CONNECTIVES[root.op]} {' '.join(map(self.formula, root.args))})"
        if root.op not in ("<", "<=", "="):
            return self._atom(root)
        difference = self._polynomial(node("-", *root.args)).items()
        summands = [f"(* {_numeral(c)} {self._monomial(atoms)})" for atoms, c in difference]
        return f"({root.op} (+ 0.0 {' '.join(summands)}) 0.0)"

    def _monomial(self, atoms: tuple[str, ...]) -> str:
        if len(atoms) < 2:
            return atoms[0] if atoms else "1.0"
        return self._monomials.setdefault(atoms, f"m{len(self._monomials)}")

    def _polynomial(self, root: Term) -> Polynomial:
        if root not in self._expanded:
            self._expanded[root] = self._expand(root)
        return self._expanded[root]

    def _expand(self, root: Term) -> Polynomial:
        expand = self._polynomial
        match root.op, root.args:
            case "number", ():
                return _collect([((), root.value)])
            case "neg", (x,):
                return {atoms: -c for atoms, c in expand(x).items()}
            case "+", (x, y):
                return _collect([*expand(x).items(), *expand(y).items()])
            case "-", (x, y):
                return expand(x + -y)
            case "*", (x, y):
                return _multiply(expand(x), expand(y))
            case "**", (x, n):
                return reduce(_multiply, [expand(x)] * int(n.value), {(): Fraction(1)})
            case "/", (x, y) if list(expand(y)) == [()]:
                return _multiply(expand(x), {(): 1 / expand(y)[()]})
            case "/", (x, y):
                return _multiply(expand(x), {(self._atom(1 / y),): Fraction(1)})
            case "call", (function, x):
                self._relate(root)
                return expand(substitute(function.args[0], {ARGUMENT: x}))
        return {(self._atom(root),): Fraction(1)}

    def _key(self, root: Term) -> Hashable:
        """Equal keys mean equal values. A function is known by its body, never by its name."""
        return root.args[0] if root.op == "function" else frozenset(self._polynomial(root).items())

    def _atom(self, root: Term) -> str:
        key = (root.op, *map(self._key, root.args)) if root.args else root
        if key not in self._atoms:
            self._atoms[key] = f"{'p' if root.sort == 'formula' else 'x'}{len(self._atoms)}"
            if root.op in AXIOMS:
                self.axioms.append(Implies(domain(root), AXIOMS[root.op](root.args[-1], root)))
            if root.args:
                self._relate(root)
        return self._atoms[key]

    def _relate(self, root: Term) -> None:
        """Compare a value with the earlier values of the same function."""
        x = root.args[-1]
        family = self._families[root.op, *map(self._key, root.args[:-1])]
        for other in family:
            u = other.args[-1]
            same = node("iff" if root.sort == "formula" else "=", root, other)
            self.axioms.append(Implies(Eq(x, u), same))
            if root.op in PAIR_AXIOMS:
                self.axioms.append(PAIR_AXIOMS[root.op](x, root, u, other))
        family.append(root)


def _collect(terms: Iterable[tuple[tuple[str, ...], Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for atoms, coefficient in terms:
        total[atoms] = total[atoms] + coefficient if atoms in total else coefficient
    return {atoms: coefficient for atoms, coefficient in total.items() if coefficient}


def _multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > MAX_MONOMIALS:
        raise ValueError(f"A product has over {MAX_MONOMIALS} terms. Prove it in smaller lemmas.")
    pairs = product(left.items(), right.items())
    return _collect((tuple(sorted(a + b)), c * d) for (a, c), (b, d) in pairs)


def _numeral(number: Fraction) -> str:
    size = f"(/ {abs(number.numerator)}.0 {number.denominator}.0)"
    return size if number >= 0 else f"(- {size})"
