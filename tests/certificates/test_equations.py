"""A gate's equation is solved only where that keeps the solutions."""

import numpy as np
import pytest

from rnnproofs.certificates.bands import in_floats
from rnnproofs.certificates.equations import equations_of
from rnnproofs.networks import Affine, Arrays, tick
from rnnproofs.networks.sketch import Sketch
from tests.dynamics.multistart import multistart


def gated(terms, gate="logistic", reads_itself=False):
    """s = a signed sum of products of s, the gate g, a value q and a second state t."""
    sketch = Sketch(0, {"b": np.array([-0.7]), "U": np.array([[0.3]])})
    groups = {"s": sketch.previous("s", 1), "t": sketch.previous("t", 1)}
    sketch.layer("t", 1, "tanh", {"U": groups["s"]}, "b")
    groups["g"] = sketch.layer("g", 1, gate, {"U": groups["t"]}, "b")
    groups["q"] = sketch.layer("q", 1, "tanh", {"U": groups["s" if reads_itself else "t"]}, "b")
    parts = []
    for k, (sign, first, *others) in enumerate(terms.split()):
        group = groups[first]
        for name in others:
            group = sketch.product(f"{k}.{group}.{name}", group, groups[name])
        parts.append((int(f"{sign}1"), group))
    return sketch.build(sketch.add(Affine("s", tuple(parts)), 1))


@pytest.mark.parametrize(
    ("closed", "unknowns"),
    [
        (gated("+gs +q"), 1),
        (gated("+gs +q -gq"), 1),
        (gated("+gs +q +gq"), 1),
        (gated("+gs +q +q -gq"), 1),
        (gated("+gs +q", reads_itself=True), 2),
        (gated("+gs +q", gate="tanh"), 2),
        (gated("+gs +q", gate="hard_sigmoid"), 2),
        (gated("+gs +q", gate="identity"), 2),
        (gated("-gs +q"), 2),
        (gated("+gs +gs +q"), 2),
        (gated("+gs +ts +q"), 2),
        (gated("+gst +q"), 2),
        (gated("+gsq +q"), 2),
        (gated("+gs"), 2),
    ],
)
def test_the_fixed_points_solve_the_equations(closed, unknowns):
    equations, states = equations_of(closed), multistart(closed, 4)
    solutions = states[:, equations.positions]
    image, whole = tick(equations, Arrays(equations.weights, in_floats), solutions)
    assert len(states) and np.allclose(image, solutions) and np.allclose(whole, states)
    assert equations.state_size == unknowns


def test_a_gate_is_left_alone_if_solving_would_keep_the_state_in_the_sum():
    steps = equations_of(gated("+gs +ts +q")).operations
    assert "gain" not in [getattr(step, "function", None) for step in steps]
