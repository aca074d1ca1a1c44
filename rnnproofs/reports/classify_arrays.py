"""A classification of arrays in words."""

import numpy as np

from rnnproofs.reports.classify import COUNTS
from rnnproofs.reports.document import Document, Table, Text
from rnnproofs.results.classify_arrays import Classifications


def describe(result: Classifications) -> Document:
    """Count the points by behaviour."""
    solutions = result.solutions
    cycles = result.has_cycle
    kinds = {name: (solutions == count) & ~cycles for count, name in COUNTS.items()}
    kinds["one fixed point and a 2-cycle"] = cycles
    rows = [[name, f"{np.count_nonzero(where):,}"] for name, where in kinds.items()]
    return Document(
        "The map z -> tanh(theta z + b)",
        [
            Text(f"Points classified: {solutions.size:,}.", strong=True),
            Table(["The map has", "Points"], rows),
            Text(
                f"Redone in high precision: {np.count_nonzero(result.refined):,}. "
                "The rest are computed in floats, with estimated and not certified errors."
            ),
        ],
    )
