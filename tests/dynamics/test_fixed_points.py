"""The lists that `analyze` proves agree with independent answers, and survive a recheck."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import rnnproofs
from rnnproofs.networks.sketch import Sketch
from tests.dynamics.multistart import CELLS, cell, multistart
from tests.dynamics.rooted import FOLD, driven, many_roots, random_weights
from tests.networks.zoo import ARCHITECTURES, wirings

UNITS = st.tuples(st.floats(-6, 6) | st.floats(1, 4), st.floats(-2, 2) | st.floats(-0.2, 0.2))
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:rnnproofs")


def proved(network, loop="hold", budget=600):
    """The analysis, once Arb has accepted its certificate."""
    held = np.zeros(network.inputs) if loop == "hold" else None
    analysis = rnnproofs.analyze(network, loop=loop, input=held, only="fixed-points", budget=budget)
    assert rnnproofs.recheck(analysis.certificate).reason is None
    return analysis


def holders(boxes, state, slack=0.0):
    """The numbers of the boxes that hold a state."""
    return [
        k
        for k, box in enumerate(boxes)
        if all(low - slack <= x <= high + slack for x, (low, high) in zip(state, box, strict=True))
    ]


def assert_is_product_of_classify(units):
    thetas, biases = np.transpose(units)
    answers = [rnnproofs.classify(*map(float, unit)).fixed_points for unit in units]
    assume(all(abs(abs(point.multiplier) - 1) > 1e-5 for answer in answers for point in answer))
    census = proved(driven(np.diag(thetas), biases)).census
    boxes, expected = [point.state for point in census.fixed_points], list(product(*answers))
    assert census.complete and len(boxes) == len(expected)
    assert np.ptp(boxes, axis=2).max() < 1e-8
    for points in expected:
        (k,) = holders(boxes, [point.z for point in points])
        unstable = sum(abs(point.multiplier) > 1 for point in points)
        kind = {0: "attracting", len(units): "repelling"}.get(unstable, "saddle")
        found = census.fixed_points[k]
        assert (found.stability, found.unstable_directions) == (kind, unstable)


def assert_multistart_finds_no_other(analysis):
    census, states = analysis.census, multistart(analysis.setting.closed)
    boxes = [point.state for point in census.fixed_points] + list(census.undecided_regions)
    assert all(holders(boxes, state, 1e-7) for state in states)
    return len(states)


@settings(max_examples=15)
@given(UNITS)
@example((2, 0))
@example((0, 0))
@example((60, 0))
@example((-60, 1))
@example((60, 56))
@example((2, FOLD - 1e-8))
@example((2, FOLD + 1e-8))
@example((2, 1e-8 - FOLD))
@example((2, -1e-8 - FOLD))
def test_one_unit_agrees_with_classify(unit):
    assert_is_product_of_classify([unit])


@settings(max_examples=8)
@given(st.lists(UNITS, min_size=2, max_size=4))
@example([(2, 0), (3, 0), (-2, 0)])
@example([(60, 0), (60, 1), (-60, 0)])
@example([(2, FOLD - 1e-8), (2, FOLD + 1e-8), (2, 1e-8 - FOLD)])
def test_independent_units_give_the_product_of_their_answers(units):
    assert_is_product_of_classify(units)


@settings(max_examples=4)
@given(st.lists(st.tuples(st.integers(2, 3), st.integers(0, 999)), min_size=2, max_size=2))
def test_independent_blocks_give_the_product_of_their_answers(blocks):
    (first, a), (second, b) = (random_weights(*block) for block in blocks)
    between = np.zeros((len(a), len(b)))
    whole = driven(np.block([[first, between], [between.T, second]]), np.r_[a, b])
    lists = [proved(net).fixed_points for net in (whole, driven(first, a), driven(second, b))]
    boxes = [point.state for point in lists[0]]
    states = [np.mean(one.state + other.state, axis=1) for one, other in product(*lists[1:])]
    assert sorted(holders(boxes, state, 1e-9) for state in states) == [
        [k] for k in range(len(boxes))
    ]


@pytest.mark.parametrize("loop", ["carry", "hold"])
@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 7), marks=pytest.mark.slow)])
def test_multistart_finds_no_point_outside_a_complete_list(kind, loop, seeds):
    analyses = [
        proved(cell(kind, 1 if "peep" in kind else 2 + seed % 2, seed), loop) for seed in seeds
    ]
    assert not any(analysis.census.undecided_regions for analysis in analyses)
    assert kind == "relu" or "peep" in kind or all(analysis.complete for analysis in analyses)
    assert sum(map(assert_multistart_finds_no_other, analyses))


@pytest.mark.parametrize("name", [name for name, net in ARCHITECTURES.items() if net.inputs])
def test_every_architecture_is_solved(name):
    analysis = proved(ARCHITECTURES[name].randomised(1, 2), "carry")
    assert analysis.complete and assert_multistart_finds_no_other(analysis)


@settings(max_examples=15)
@given(wirings())
def test_any_wiring_is_solved(network):
    assume(network.state_size)
    assert_multistart_finds_no_other(proved(network, budget=2))


def test_a_state_with_no_weights_before_its_activation():
    sketch = Sketch(1)
    network = sketch.build(sketch.activation("x", sketch.previous("x", 1), "logistic"))
    assert proved(network).complete


@pytest.mark.parametrize("weights", [many_roots(4, 0), (60 * random_weights(4, 1)[0], 0)])
def test_crowded_and_steep_networks_are_complete(weights):
    analysis = proved(driven(*weights))
    assert analysis.complete and assert_multistart_finds_no_other(analysis)


def test_a_contraction_needs_no_boxes():
    analysis = proved(driven(random_weights(40, 0)[0] / 7, 0.1))
    assert analysis.complete and analysis.census.contraction
    assert analysis.proof["fixed_points"]["rounds"] == []


def test_relu_is_complete_only_in_a_box():
    census = proved(driven([[1 - 1e-6, 0], [0, 2]], [1, -1], "relu")).census
    listed = [point.state for point in census.fixed_points]
    assert not census.complete and not census.undecided_regions
    assert holders(listed, [1e6, 0], 1) or not holders([census.complete_within], [1e6, 0])


@pytest.mark.parametrize(
    ("network", "simple", "multiple"),
    [
        (driven(1, 0), 0, [[0]]),
        (driven(2, FOLD), 1, [[-np.sqrt(0.5)]]),
        (driven(np.diag([1, 2]), 0), 0, [[0, 0], [0, 0.9575040240772688]]),
    ],
)
def test_a_multiple_root_ends_in_a_narrow_region(network, simple, multiple):
    analysis = proved(network)
    regions = analysis.census.undecided_regions
    assert not analysis.complete and not analysis.timed_out
    assert len(analysis.fixed_points) == simple and np.ptp(regions, axis=2).max() < 1e-5
    assert len(regions) <= 3 and all(holders(regions, state) for state in multiple)


def curve_of_fixed_points():
    """Any x in [0, 1] stays, and y follows it."""
    sketch = Sketch(1)
    x = sketch.activation("x", sketch.previous("x", 1), "clip")
    sketch.layer("y", 1, "tanh", {"W": x, "U": sketch.previous("y", 1)})
    return sketch.build("y").with_weights({"W": 2, "U": 0.5})


@pytest.mark.parametrize(
    "network",
    [
        driven(np.eye(2), 0, "relu"),
        driven(np.eye(2) - 1, 1, "relu"),
        pytest.param(curve_of_fixed_points(), marks=pytest.mark.slow),
    ],
)
def test_a_continuum_ends_in_one_region_without_a_flood(network):
    analysis = proved(network)
    assert not analysis.complete and not analysis.timed_out and not analysis.fixed_points
    assert len(analysis.census.undecided_regions) == 1 and len(json.dumps(analysis.proof)) < 2e6
    assert assert_multistart_finds_no_other(analysis)


@pytest.mark.parametrize("weight", [1e12, 1e150, -1e308])
def test_absurd_weights_lose_no_point(weight):
    census = proved(driven(weight, 0), budget=0.3).census
    boxes = [point.state for point in census.fixed_points] + list(census.undecided_regions)
    assert all(holders(boxes, [z], 1e-300) for z in ([0, 1, -1] if weight > 0 else [0]))


@pytest.mark.parametrize("budget", [1e-9, 0.01, 0.05])
@pytest.mark.parametrize("network", [driven(*many_roots(4, 1)), cell("lstm", 3, 0)])
def test_a_starved_budget_is_never_wrong(network, budget):
    truth, census = proved(network).fixed_points, proved(network, budget=budget).census
    boxes = [point.state for point in census.fixed_points]
    found = [holders(boxes, np.mean(point.state, axis=1), 1e-9) for point in truth]
    assert sorted(sum(found, [])) == list(range(len(boxes)))
    for point, listed in zip(truth, found):
        assert listed or holders(census.undecided_regions, np.mean(point.state, axis=1))
        assert all(census.fixed_points[k].stability == point.stability for k in listed)
    assert census.complete == (not census.undecided_regions)
