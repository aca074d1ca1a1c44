"""All that the kernel knows of the elementary functions: domains, derivatives and axioms."""

from collections.abc import Callable
from functools import cache

from rnnproofs.claims.kernel.language import TRUE, And, Eq, Iff, Implies, Ne, exp, tanh
from rnnproofs.claims.kernel.terms import ARGUMENT, Term, node, term, unfold

# Where each partial operation is defined. Elsewhere its value is some unknown real number.
DOMAINS: dict[str, Callable[..., Term]] = {
    "/": lambda _, x: Ne(x, 0),
    "sqrt": lambda x: x >= 0,
    "arcosh": lambda x: x >= 1,
    "log": lambda x: x > 0,
    "limit": lambda function, start: node("converges", function, start),
}

# What holds of y = op(x) within the domain. For "/", y is 1/x.
AXIOMS: dict[str, Callable[[Term, Term], Term]] = {
    "/": lambda x, y: Eq(x * y, 1),
    "abs": lambda x, y: (y >= 0) & (Eq(y, x) | Eq(y, -x)),
    "sqrt": lambda x, y: (y >= 0) & Eq(y**2, x),
    "tanh": lambda x, y: (y > -1) & (y < 1) & Iff(x > 0, y > 0) & Iff(x < 0, y < 0),
    "cosh": lambda x, y: (y >= 1) & Eq(y**2 * (1 - tanh(x) ** 2), 1),
    "arcosh": lambda x, y: (y >= 0) & Eq(x**2 * (1 - tanh(y) ** 2), 1),
    "exp": lambda x, y: (y > 0) & (y >= 1 + x) & Iff(x > 0, y > 1) & Iff(x < 0, y < 1),
    "log": lambda x, y: Eq(exp(y), x),
}

# What holds of y = op(x) and v = op(u), besides that x = u gives y = v.
PAIR_AXIOMS: dict[str, Callable[[Term, Term, Term, Term], Term]] = {
    "tanh": lambda x, y, u, v: And(
        Iff(x < u, y < v), Iff(x > u, y > v), Iff(x < -u, y < -v), Iff(x > -u, y > -v)
    ),
    "exp": lambda x, y, u, v: Iff(x < u, y < v) & Iff(x > u, y > v),
}

# The derivative of y = op(x), for the functions that are smooth on the whole line.
SLOPES: dict[str, Callable[[Term, Term], Term]] = {
    "tanh": lambda x, y: 1 - y**2,
    "cosh": lambda x, y: y * tanh(x),
    "exp": lambda x, y: y,
}


def domain(root: Term) -> Term:
    """The condition under which an operation is defined, given that its arguments are."""
    return DOMAINS[root.op](*root.args) if root.op in DOMAINS else TRUE


@cache
def defined(root: Term) -> Term:
    """The condition under which a term has a meaning. Formulas are read from left to right."""
    parts = [defined(arg) for arg in root.args if arg.op != "function"]
    if root.op == "call":
        parts.append(defined(unfold(root)))
    elif root.args and root.args[0].op == "function":
        parts.append(defined(root.args[0].args[0]))
    elif root.op in ("and", "or", "implies") and parts[1] is not TRUE:
        parts[1] = Implies(~root.args[0] if root.op == "or" else root.args[0], parts[1])
    return And(*dict.fromkeys([*parts, domain(root)]))


def derivative(function: Term) -> Term:
    """The derivative of a function. One that may have a pole, a kink or a gap is rejected."""
    return Term("function", (_slope(unfold(function(ARGUMENT))),), f"{function}'")


def _slope(y: Term) -> Term:
    if ARGUMENT not in y.free:
        return term(0)
    match y.op, y.args:
        case "argument", ():
            return term(1)
        case (("+" | "-" | "neg"), args):
            return node(y.op, *map(_slope, args))
        case "*", (u, v):
            return _slope(u) * v + u * _slope(v)
        case "/", (u, v) if ARGUMENT not in v.free:
            return _slope(u) * (1 / v)
        case "**", (u, n):
            return n * u ** max(int(n.value) - 1, 0) * _slope(u)
        case op, (x,) if op in SLOPES:
            return SLOPES[op](x, y) * _slope(x)
    raise TypeError(
        f"{y} may not be smooth everywhere. Build the function from polynomials, tanh, cosh "
        "and exp of its argument."
    )
