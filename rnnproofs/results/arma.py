"""The result of `arma`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import sympy

from rnnproofs.results.base import Result


@dataclass(frozen=True, repr=False)
class Unrolling(Result):
    """The paper's network unrolled, with its ARMA(1,1) form, as exact SymPy expressions.

    `unrolled` is y(t) with tanh cut at `order`, and `bound` bounds its gap from the real y(t).
    `ar`, `ma`, `constant` and `lags` describe order 1. A weight not in `weights` is a symbol.
    """

    command = "arma"

    depth: int
    order: int
    weights: Mapping[str, Fraction]
    unrolled: sympy.Expr
    ar: sympy.Expr
    ma: sympy.Expr
    constant: sympy.Expr
    lags: tuple[sympy.Expr, ...]
    bound: sympy.Expr
    latex: bool = False

    def fields(self) -> dict[str, Any]:
        """The formulas as SymPy strings and, if LaTeX was asked for, again under `latex`."""
        weights = {name: str(value) for name, value in self.weights.items()}
        data = {"depth": self.depth, "order": self.order, "weights": weights}
        typeset = {"latex": self._formulas(sympy.latex)} if self.latex else {}
        return data | self._formulas(sympy.sstr) | typeset

    def _formulas(self, write: Callable[..., str]) -> dict[str, Any]:
        # Sorting the terms of a nested polynomial would take far longer than deriving it.
        write_nested = partial(write, order="none") if self.order > 2 else write
        return {
            "unrolled": write_nested(self.unrolled),
            "ar": write(self.ar),
            "ma": write(self.ma),
            "constant": write(self.constant),
            "lags": [write(lag) for lag in self.lags],
            "bound": write(self.bound),
        }
