"""The result of `arma` in words and formulas."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from rnnproofs import networks, symbolic
from rnnproofs.reports.document import Block, Document, Formula, Section, Text
from rnnproofs.results.arma import Unrolling
from rnnproofs.symbolic.notation import epsilon, h, t, u, x, y

DIGITS = 6
P = sympy.Function("P")
U = sympy.Symbol("U")


@dataclass(frozen=True)
class _Writer:
    """Sets formulas term by term, so that they read in the order of time."""

    latex: bool
    decimals: bool

    def __call__(self, left: sympy.Expr, *terms: sympy.Expr, relation: str = "=") -> Formula:
        shown = [self._rounded(term) for term in terms if term != 0] or [sympy.S.Zero]
        text = " + ".join(sympy.sstr(term, full_prec=False) for term in shown)
        tex = " + ".join(sympy.latex(term) for term in shown)
        tex = f"{sympy.latex(left)} {relation} {tex}".replace("<=", r"\le").replace("+ -", "-")
        text = f"{left} {relation} {text}".replace("+ -", "- ")
        return Formula(tex if self.latex else text, tex)

    def _rounded(self, term: sympy.Expr) -> sympy.Expr:
        fractions = [n for n in term.atoms(sympy.Rational) if self.decimals and not n.is_Integer]
        return term.xreplace({n: sympy.Float(n, DIGITS) for n in fractions})


def describe(result: Unrolling) -> Document:
    """The ARMA model first, then the unrolled network, then the gap between it and the real one."""
    write = _Writer(result.latex, decimals=any(result.weights.values()))
    rounding = Text(f"Numbers are rounded to {DIGITS} digits here, and exact with --json.")
    blocks = [
        Text("With tanh(u) replaced by u, the network is exactly an ARMA(1,1) model.", strong=True),
        *_model(result, write),
        Section(
            f"Unrolled to depth {result.depth} and order {result.order}",
            list(_unrolled(result, write)),
        ),
        Section("The gap from the real network", list(_gap(result, write))),
    ]
    return Document("The network as an ARMA model", blocks + [rounding] * write.decimals)


def _model(result: Unrolling, write: _Writer) -> Iterator[Block]:
    ar, ma = result.ar * x(t), result.ma * epsilon(t)
    yield write(x(t + 1), result.constant, ar, epsilon(t + 1), ma)
    yield Text(
        "The factor of x(t) is the AR coefficient, theta. That of epsilon(t), the error of the "
        "last forecast, is the MA coefficient, -w3."
    )


def _unrolled(result: Unrolling, write: _Writer) -> Iterator[Block]:
    inputs, state = [x(t - lag) for lag in range(result.depth)], h(t - result.depth)
    if result.order <= 2:
        constant, varying = result.unrolled.as_independent(t, as_Add=True)
        lagged = [factor * value for factor, value in zip(result.lags, inputs)]
        yield write(y(t), *lagged, varying.coeff(state) * state, constant)
        return
    trace = symbolic.run(networks.scalar(), inputs[::-1], [state], weights=result.weights, tanh=P)
    yield write(y(t), trace.outputs[-1][0])
    variable = sympy.Symbol("u")
    powers = symbolic.tanh_series(variable, result.order).as_ordered_terms()[::-1]
    yield _Writer(result.latex, decimals=False)(P(variable), *powers)
    yield Text("With --json, P is written out.")


def _gap(result: Unrolling, write: _Writer) -> Iterator[Block]:
    sizes = [abs(u(t - lag)) for lag in range(result.depth)]
    terms = {term.atoms(u).pop(): term for term in sympy.Add.make_args(result.bound) if term != 0}
    gap = sympy.Symbol("gap")
    yield write(gap, *(terms.get(size.args[0], sympy.S.Zero) for size in sizes), relation="<=")
    yield Text(
        f"Both start from the same h(t - {result.depth}), and u(t) = w2 x(t) + w3 h(t - 1) + b_h "
        "in the unrolled one. If no u is larger than U in size:"
    )
    uniform = result.bound.xreplace(dict.fromkeys(sizes, U))
    yield write(gap, sympy.factor_terms(uniform), relation="<=")
    if "w3" not in result.weights:
        yield Text("The bound always holds, but it is of use only where abs(w3) < 1.")
    elif abs(result.weights["w3"]) >= 1 and result.bound != 0:
        yield Text(
            "Since abs(w3) >= 1, old inputs never fade from the linear model, and the bound grows "
            "without limit with the depth. The real output still stays within abs(w1) of b_y."
        )
