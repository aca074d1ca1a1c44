"""The checker of a window's fixed points, on the search's evidence and on false twins of it."""

from dataclasses import replace
from math import inf

import numpy as np
import pytest

from rnnproofs.certificates import ArbBalls, FloatBalls, Rejected
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.ranges import output_range
from rnnproofs.certificates.window import Diagonal, check_window_points
from rnnproofs.dynamics.window import prove_window_points
from rnnproofs.networks import INPUT, Affine, Sketch
from tests.certificates.loops import CELLS, lagged, windowed

REST = 0.9575040240772687  # x = tanh(2 x)
BISTABLE = lagged(1.5, 0.5)


def checked(tree, roots=(), region=(-2.0, 2.0), loop=BISTABLE):
    cubes = [{"center": [center], "radius": radius} for center, radius in roots]
    return check_window_points(loop, {"roots": cubes, "region": region, "tree": tree})


@pytest.fixture(scope="module")
def evidence():
    return prove_window_points(BISTABLE, inf)[0]


@pytest.mark.parametrize("balls", [FloatBalls, ArbBalls])
def test_three_points(evidence, balls):
    points, exact = check_window_points(replace(BISTABLE, balls=balls), evidence), [-REST, 0, REST]
    assert points.complete and points.region is None and not points.undecided
    assert (points.lower[:, 0] <= exact).all() and (exact <= points.upper[:, 0]).all()
    assert (points.upper - points.lower).max() < 1e-8


@pytest.mark.parametrize(
    ("forgery", "message"),
    [
        ({"tree": [["empty"]]}, "discarded"),
        ({"tree": [["narrow", [0.5, 2.0]]]}, "discarded"),
        ({"tree": [["narrow", [-2.0, 0.5]]]}, "discarded"),
        ({"tree": [["root", 0]], "roots": [(REST, 1e-6)]}, "not inside"),
        ({"tree": [["root", 0]], "roots": [(0.0, 3.0)]}, "exactly one"),
        ({"tree": [], "roots": [(0.0, inf)]}, "exactly one"),
        ({"tree": [], "roots": [(REST + 2e-6, 1e-6)]}, "exactly one"),
        ({"tree": [], "roots": [(REST, -1e-6)]}, "exactly one"),
        ({"tree": [], "roots": [(0.0, 1e-6)], "loop": lagged(0.5, 0.5)}, "exactly one"),
        ({"tree": [], "roots": [(REST, 1e-6), (REST + 1e-9, 1e-7)]}, "twice"),
        ({"tree": [], "region": (np.nan, 2.0)}, "not finite"),
        ({"tree": [["root", 0]]}, "fails"),
        ({"tree": [["open"], ["empty"]]}, "fails"),
    ],
)
def test_false_evidence(forgery, message):
    with pytest.raises(Rejected, match=message):
        checked(**forgery)


def test_what_the_tree_leaves_out_is_undecided(evidence):
    for tree in ([], [["open"]], [["split", 0, 9.0]], evidence["tree"][:-1]):
        points = check_window_points(BISTABLE, evidence | {"tree": tree})
        assert not points.complete and points.undecided
    tree = [["split", 0, 1.5], ["split", 0, -1.5], ["empty"], ["empty"]]
    assert np.ravel(checked(tree).undecided).tolist() == [-1.5, 1.5]


@pytest.mark.parametrize("region", [(0.4, 0.5), (2.0, -2.0), (-2.0, -0.99), (0.99, 2.0)])
def test_a_region_that_misses_part_of_the_range_is_not_complete(region):
    evidence = {"roots": [], "region": region, "tree": [["open"]]}
    assert check_window_points(BISTABLE, evidence).region is not None
    assert not checked([["empty"]], region=(0.4, 0.5)).complete


def test_narrowing_keeps_every_point():
    generator, diagonal = np.random.default_rng(0), Diagonal(BISTABLE)
    for point in (-REST, 0.0, REST):
        boxes = point + 10 ** generator.uniform(-9, 0.5, (200, 2, 1)) * [[-1], [1]]
        assert all(low <= point <= high for low, high in diagonal.narrow(list(boxes)))


@pytest.mark.parametrize("cell", CELLS)
def test_the_range_holds_every_output(cell):
    loop = windowed(cell, 30, series=2)
    lower, upper = output_range(loop)
    outputs = loop.step(np.random.default_rng(0).normal(0, 30, (200, 60)))[1]
    assert (lower <= outputs).all() and (outputs <= upper).all()
    assert (upper < 30).all() != ("relu" in cell)


def blend(fresh="tanh", gate="logistic", initial=0.0, sign=-1, biases=()):
    """h = n + z (h - n) in a window of 40, or something that only looks like it."""
    sketch = Sketch(1, {"b": np.ones(1)})
    h, n = sketch.previous("h", 1, initial), sketch.activation("n", INPUT, fresh)
    change = sketch.add(Affine("change", ((1, h), (sign, n))), 1)
    kept = sketch.product("kept", sketch.activation("z", sketch.constant("u", [3.0]), gate), change)
    sketch.add(Affine("h", ((1, n), (1, kept)), biases), 1)
    return Loop(sketch.build(h), FloatBalls, 40)


@pytest.mark.parametrize(
    "change",
    [
        {"fresh": "relu"},
        {"gate": "relu"},
        {"gate": "identity"},
        {"initial": 50.0},
        {"sign": 1},
        {"biases": ("b",)},
    ],
)
def test_only_a_true_blend_is_capped(change):
    assert output_range(blend())[1] < 1.001
    loop = blend(**change)
    assert (
        2
        < loop.step(np.full((1, 40), -9.0 if "gate" in change else 9.0))[1]
        <= output_range(loop)[1]
    )
