"""Terms as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rnnproofs.claims.kernel.terms import Term

# How tightly each operation binds.
BINDING = {"iff": 0, "implies": 0, "or": 1, "and": 2, "not": 3, "<": 4, "<=": 4, "=": 4}
BINDING |= {"+": 5, "-": 5, "*": 6, "/": 6, "neg": 6, "**": 7}
TIGHTEST = 8


def text(term: Term) -> str:
    """The term in the usual notation, with the parentheses that its structure needs."""
    op, args = term.op, term.args
    if op == "number":
        return str(term.value)
    if op == "argument":
        return "(.)"
    if op in ("variable", "function"):
        return term.name
    if op == "call":
        return f"{args[0]}({args[1]})"
    if op == "not":
        return f"not ({args[0]})"
    if op == "neg":
        return f"-{_operand(args[0], BINDING['**'])}"
    if op not in BINDING:
        return f"{op}({', '.join(map(text, args))})"
    level = BINDING[op]
    left = _operand(args[0], level + (op in ("**", "implies", "iff")))
    right = _operand(args[1], level + 1)
    return f"{left}{op}{right}" if op in ("*", "/", "**") else f"{left} {op} {right}"


def _operand(term: Term, needed: int) -> str:
    compound = term.op == "number" and (term.value < 0 or term.value.denominator > 1)
    binding = BINDING["/"] if compound else BINDING.get(term.op, TIGHTEST)
    return text(term) if binding >= needed else f"({text(term)})"
