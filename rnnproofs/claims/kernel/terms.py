"""The kernel's language. Terms are inert trees: building one never simplifies it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from rnnproofs.claims.kernel.printing import text

MAX_EXPONENT = 64
REAL, FORMULA, FUNCTION = "number", "formula", "function"
ELEMENTARY = ("tanh", "cosh", "exp", "log", "sqrt", "arcosh", "abs")

# For each operation: the sort of its result, then the sorts of its arguments.
SORTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("number", "variable", "argument"), (REAL,)),
    **dict.fromkeys(("neg", *ELEMENTARY), (REAL, REAL)),
    **dict.fromkeys(("+", "-", "*", "/", "**"), (REAL, REAL, REAL)),
    **dict.fromkeys(("<", "<=", "="), (FORMULA, REAL, REAL)),
    **dict.fromkeys(("and", "or", "implies", "iff"), (FORMULA, FORMULA, FORMULA)),
    "not": (FORMULA, FORMULA),
    "function": (FUNCTION, REAL),
    **dict.fromkeys(("call", "limit"), (REAL, FUNCTION, REAL)),
    **dict.fromkeys(("converges", "periodic", "accumulates"), (FORMULA, FUNCTION, REAL)),
    "stays_in": (FORMULA, FUNCTION, REAL, REAL, REAL),
}


def _operator(op: str, swap: bool = False) -> Callable[[Term, Value], Term]:
    return lambda self, other: node(op, other, self) if swap else node(op, self, other)


@dataclass(frozen=True, repr=False)
class Term:
    """A real number, a formula or a function of one variable.

    Arithmetic, `<`, `<=`, `&`, `|` and `~` build terms. `==` only compares two trees.
    """

    op: str
    args: tuple[Term, ...] = ()
    name: str = ""
    value: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        needed, found = SORTS[self.op][1:], tuple(arg.sort for arg in self.args)
        if found != needed:
            raise TypeError(
                f"`{self.op}` takes ({', '.join(needed)}), not ({', '.join(found)}). "
                "Put each comparison in parentheses: (a < b) & (b < c)."
            )
        if not isinstance(self.value, Fraction):
            raise TypeError(f"A number must be a Fraction, not {self.value!r}.")
        if self.op == "**" and self.args[1] not in map(term, range(MAX_EXPONENT + 1)):
            raise TypeError(f"An exponent is a whole number up to {MAX_EXPONENT}; use sqrt or /.")

    @property
    def sort(self) -> str:
        """Whether this is a number, a formula or a function."""
        return SORTS[self.op][0]

    @cached_property
    def free(self) -> frozenset[Term]:
        """The variables in it, with ARGUMENT if that stands outside any function."""
        if self.op in ("variable", "argument"):
            return frozenset([self])
        inside = frozenset().union(*(arg.free for arg in self.args))
        return inside - {ARGUMENT} if self.op == "function" else inside

    @cached_property
    def _hash(self) -> int:
        return hash((self.op, self.args, self.name, self.value))

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return text(self)

    def __bool__(self) -> bool:
        raise TypeError(
            "A formula is not True or False. Write (a < b) & (b < c) for a < b < c, "
            "and &, | and ~ for and, or and not."
        )

    def __neg__(self) -> Term:
        return node("neg", self)

    def __abs__(self) -> Term:
        return node("abs", self)

    def __invert__(self) -> Term:
        return node("not", self)

    __add__, __radd__ = _operator("+"), _operator("+", swap=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", swap=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", swap=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", swap=True)
    __lt__, __gt__ = _operator("<"), _operator("<", swap=True)
    __le__, __ge__ = _operator("<="), _operator("<=", swap=True)
    __pow__, __call__ = _operator("**"), _operator("call")
    __and__, __or__ = _operator("and"), _operator("or")


Value = Term | int | Fraction | str

# What the body of a function calls its argument.
ARGUMENT = Term("argument")


def term(value: Value) -> Term:
    """A term from a term, an integer, a Fraction or a decimal string."""
    if isinstance(value, Term):
        return value
    if isinstance(value, bool):
        raise TypeError(f"Got {value} for a term. Write Eq(a, b) and Ne(a, b), not == and !=.")
    if callable(value):
        raise TypeError('Got a Python function for a term. Write Function("h", x, tanh(x)).')
    if not isinstance(value, int | Fraction | str):
        raise TypeError(
            f"The {type(value).__name__} {value} is not an exact term. Write a decimal as a "
            'string, such as "0.1", and take variables and functions from rnnproofs.claims.'
        )
    return Term("number", value=Fraction(value))


def node(op: str, *args: Value) -> Term:
    """An operation applied to its arguments."""
    return Term(op, tuple(map(term, args)))


def subterms(root: Term) -> Iterator[Term]:
    """The term and everything inside it."""
    yield root
    for arg in root.args:
        yield from subterms(arg)


def substitute(root: Term, values: Mapping[Term, Term]) -> Term:
    """Replace variables, all at once. A function's own argument is never replaced."""
    if root.free.isdisjoint(values):
        return root
    if not root.args:
        return values[root]
    name = root.name
    if root.op == "function":
        values = {old: new for old, new in values.items() if old in root.free and old != new}
        name += "".join(f"[{old} := {new}]" for old, new in values.items())
    return Term(root.op, tuple(substitute(arg, values) for arg in root.args), name)


def unfold(root: Term) -> Term:
    """The term with each call replaced by the body of its function."""
    if not root.args or root.op == "function":
        return root
    args = tuple(map(unfold, root.args))
    if root.op == "call":
        return substitute(unfold(args[0].args[0]), {ARGUMENT: args[1]})
    return Term(root.op, args)
