"""The rank of a Krylov matrix, exact or certified: never by a float threshold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx
from numpy.typing import NDArray
from sympy.polys.matrices import DomainMatrix

from rnnproofs.symbolic.enclosure import enclose

BITS = 512


def krylov(square: NDArray[Any], block: NDArray[Any]) -> list[NDArray[Any]]:
    """B, A B, ..., A^(q-1) B, for a matrix A of order q."""
    blocks = [block]
    while len(blocks) < len(square):
        blocks.append(square @ blocks[-1])
    return blocks


def krylov_rank(
    square: sympy.Matrix, block: sympy.Matrix, balls: Mapping[sympy.Symbol, arb]
) -> int | None:
    """The rank of [B, A B, ...] for all values of the symbols in their balls, or None if unknown.

    Elimination in balls bounds it below. Treating each irrational term as a free variable bounds
    it above, and is exact when there is none.
    """
    with ctx.workprec(BITS):
        enclosed = np.vectorize(lambda entry: enclose(entry, balls), otypes=[object])
        lower = _pivots(np.hstack(krylov(enclosed(np.array(square)), enclosed(np.array(block)))))
    if lower == square.rows:
        return lower
    joined = square.row_join(block)
    terms = joined.atoms(sympy.Function, sympy.Symbol)
    free = np.array(joined.xreplace({term: sympy.Dummy() for term in terms}))
    generic = sympy.Matrix(np.hstack(krylov(*np.hsplit(free, [square.rows]))))
    upper = len(DomainMatrix.from_Matrix(generic).rref_den()[2])
    return upper if upper == lower or not terms else None


def _pivots(matrix: Any) -> int:
    """How many pivots of Gaussian elimination are certainly not zero."""
    count = 0
    while matrix.size:
        row, column = max(np.ndindex(matrix.shape), key=lambda at: matrix[at].abs_lower())
        pivot = matrix[row, column]
        if not pivot.abs_lower() > 0:
            break
        reduced = matrix - np.outer(matrix[:, column], matrix[row] / pivot)
        matrix, count = np.delete(np.delete(reduced, row, 0), column, 1), count + 1
    return count
