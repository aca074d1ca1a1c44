"""Reading a condition, with Python's precedence and none of its evaluation."""

from collections.abc import Callable

from rnnproofs.conjectures.folding import applied, constant
from rnnproofs.conjectures.terms import CURVES, VARIABLES, Term, both, negation
from rnnproofs.conjectures.tokens import Token, tokenize
from rnnproofs.support import InputError

MAX_NESTING = 40

_RELATIONS = {"<": "<", "<=": "<=", "==": "==", "!=": "!=", ">": "<", ">=": "<="}


def parse(text: str) -> Term:
    """Read a condition, or raise an InputError that points at the mistake."""
    parser = _Parser(text)
    condition = parser.disjunction()
    if parser.next.text == ")":
        raise parser.next.mistake("this ')' closes nothing. Remove it, or add a '('.")
    if parser.next.text:
        raise parser.next.mistake("an operator, such as * or and, is missing before this.")
    return _checked(condition, parser.tokens[0], is_condition=True)


class _Parser:
    """Recursive descent: one method per level of precedence, the loosest first."""

    def __init__(self, text: str) -> None:
        self.tokens = tokenize(text)
        self.position = self.depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def nested(self, read: Callable[[], Term]) -> Term:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.next.mistake(f"this is nested more than {MAX_NESTING} deep. Flatten it.")
        term = read()
        self.depth -= 1
        return term

    def series(
        self, read: Callable[[], Term], signs: tuple[str, ...], is_condition: bool = False
    ) -> list[tuple[str, Token, Term]]:
        """Read operands between `signs`: for each, the sign before it, its first token and it."""
        operands = [("", self.next, read())]
        while self.next.text in signs:
            operands.append((self.take().text, self.next, read()))
        if len(operands) > 1:
            for _, token, term in operands:
                _checked(term, token, is_condition)
        return operands

    def disjunction(self) -> Term:
        parts = [term for *_, term in self.series(self.conjunction, ("or",), is_condition=True)]
        return Term("or", tuple(parts)) if parts[1:] else parts[0]

    def conjunction(self) -> Term:
        parts = [term for *_, term in self.series(self.inversion, ("and",), is_condition=True)]
        return both(*parts) if parts[1:] else parts[0]

    def inversion(self) -> Term:
        if self.next.text != "not":
            return self.comparison()
        self.take()
        token = self.next
        return negation(_checked(self.nested(self.inversion), token, is_condition=True))

    def comparison(self) -> Term:
        operands = self.series(self.sum, tuple(_RELATIONS))
        links = [
            Term(_RELATIONS[sign], (right, left) if sign.startswith(">") else (left, right))
            for (*_, left), (sign, _, right) in zip(operands, operands[1:])
        ]
        return both(*links) if links else operands[0][2]

    def sum(self) -> Term:
        return self.combination("sum", self.product, "+", "-", "negative")

    def product(self) -> Term:
        return self.combination("product", self.signed, "*", "/", "inverse")

    def combination(
        self, kind: str, read: Callable[[], Term], sign: str, undo: str, opposite: str
    ) -> Term:
        first = self.next
        parts = [
            _built(token, applied, opposite, term) if before == undo else term
            for before, token, term in self.series(read, (sign, undo))
        ]
        return _built(first, applied, kind, *parts) if parts[1:] else parts[0]

    def signed(self) -> Term:
        if self.next.text not in ("+", "-"):
            return self.power()
        sign, token = self.take(), self.next
        term = _checked(self.nested(self.signed), token)
        return applied("negative", term) if sign.text == "-" else term

    def power(self) -> Term:
        first, base = self.next, self.atom()
        if self.next.text != "**":
            return base
        self.take()
        token = self.next
        exponent = _checked(self.nested(self.signed), token)
        return _built(token, applied, "power", _checked(base, first), exponent)

    def atom(self) -> Term:
        token = self.take()
        if token.is_number:
            return _built(token, constant, token.text)
        if token.text in CURVES and self.next.text == "(":
            raise self.next.mistake(f"{token.text} is always taken at theta. Write it alone.")
        if token.text in (*VARIABLES, *CURVES):
            return Term(token.text)
        if token.text == "abs":
            if self.next.text != "(":
                raise self.next.mistake("abs needs brackets, as in abs(b).")
            return applied("abs", _checked(self.atom(), token))
        if token.text != "(":
            found = f"{token.text!r} is out of place" if token.text else "the text ends too soon"
            raise token.mistake(f"{found}. A number, a name or a '(' should come here.")
        term = self.nested(self.disjunction)
        if not self.next.text:
            raise token.mistake("this '(' is never closed. Add a ')'.")
        if self.next.text != ")":
            raise self.next.mistake("an operator or a ')' is missing before this.")
        self.take()
        return term


def _checked(term: Term, token: Token, is_condition: bool = False) -> Term:
    if term.is_condition and not is_condition:
        raise token.mistake("this is true or false, and a number is needed here.")
    if is_condition and not term.is_condition:
        raise token.mistake("this is a number. Compare it with something, as in theta > 1.")
    return term


def _built(token: Token, build: Callable[..., Term], *arguments: object) -> Term:
    try:
        return build(*arguments)
    except InputError as error:
        raise token.mistake(str(error)) from None
