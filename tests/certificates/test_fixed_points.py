"""Each test of the fixed-point checker turns down evidence that only it can catch."""

from functools import cache

import numpy as np
import pytest

from rnnproofs.certificates import FloatBalls, Rejected
from rnnproofs.certificates.cover import Round
from rnnproofs.certificates.equations import equations_of
from rnnproofs.certificates.evidence import pack, unpack
from rnnproofs.certificates.fixed_points import check_fixed_points
from rnnproofs.certificates.relaxation import Relaxation
from rnnproofs.certificates.roots import Roots, check_roots, repeated
from rnnproofs.networks import Affine
from rnnproofs.networks.sketch import Sketch
from tests.certificates.exact import BOTH
from tests.dynamics.rooted import plain, random_weights, searched

TANGLED = plain(*random_weights(4, 2))  # seven fixed points
BISTABLE, OUTER = plain(2, 0), 0.9575040240772688
RELAXATION = Relaxation(equations_of(TANGLED), FloatBalls)
either = pytest.mark.parametrize("balls", BOTH)


@cache
def genuine():
    return searched(TANGLED).evidence()


def listing(roots, **more):
    """Evidence for roots (3, count, unknowns) that leaves all other states undecided."""
    everything = np.multiply.outer([[-np.inf], [np.inf]], np.ones(np.shape(roots)[-1]))
    return {
        "count": np.shape(roots)[1],
        "roots": pack(roots, "<f8"),
        "contraction": False,
        "radius": None,
        "rounds": [],
        "undecided_count": 1,
        "undecided": pack(everything, "<f8"),
    } | more


def with_round(number, **changes):
    rounds = list(genuine()["rounds"])
    steps = Round.decode(rounds[number], RELAXATION)
    fields = {name: change(getattr(steps, name)) for name, change in changes.items()}
    rounds[number] = steps._replace(**fields).encode()
    return genuine() | {"rounds": rounds}


def rejects(reason, evidence, balls=FloatBalls, closed=TANGLED):
    with pytest.raises(Rejected, match=reason):
        check_fixed_points(closed, evidence, balls)


@either
def test_genuine_evidence_is_accepted(balls):
    found = check_fixed_points(TANGLED, with_round(0), balls)
    assert found.complete and len(found.lower) == 7


@pytest.mark.parametrize("dropped", range(7))
def test_a_root_dropped(dropped):
    roots = np.delete(unpack(genuine()["roots"], "<f8", (3, 7, 4)), dropped, axis=1)
    rejects("not accounted for", genuine() | {"count": 6, "roots": pack(roots, "<f8")})


@either
def test_a_root_listed_twice(balls):
    roots = [[[OUTER], [OUTER + 1e-12]], [[1e-10]] * 2, [[0.01]] * 2]
    rejects("not proved distinct", listing(roots), balls, BISTABLE)


@either
@pytest.mark.parametrize(
    ("reason", "centre", "radius", "reach"),
    [
        ("Krawczyk", OUTER + 1e-6, 1e-10, 0.01),  # the box is moved
        ("Krawczyk", OUTER, 1e-10, 2.0),  # the reach holds other roots
        ("Krawczyk", OUTER, 1e-10, np.inf),
        ("Krawczyk", np.nan, 1e-10, 0.01),
        ("Krawczyk", np.inf, 1e-10, 0.01),
        ("out of range", 0.5, 1.0, 0.01),  # the box is larger than the reach
        ("out of range", 0.9, -5.0, 2.0),  # a negative radius turns the inequality round
        ("out of range", OUTER, np.nan, 0.01),
        ("not proved isolated", OUTER, 0.01, 0.01),
    ],
)
def test_a_false_root(balls, reason, centre, radius, reach):
    rejects(reason, listing([[[centre]], [[radius]], [[reach]]]), balls, BISTABLE)


def test_a_false_root_in_a_later_batch():
    roots = Roots(*np.multiply.outer([0, 1e-10, 1e-3], np.ones((3, 260))))
    roots.centres[1:] = [[OUTER], [0.5]]
    equations = equations_of(plain(2 * np.eye(260), 0))
    check_roots(equations, FloatBalls, roots.select(slice(2)))
    with pytest.raises(Rejected, match="Krawczyk"):
        check_roots(equations, FloatBalls, roots)


def test_repeats_are_found_past_a_box_that_only_shares_their_shadow():
    lower = np.array([[0.0, 0.0], [5.0, -4.5], [0.9, 0.9], [-4.5, 5.0]])
    assert repeated(np.stack([lower, lower + 1]), FloatBalls).tolist() == [0, 0, 1, 0]


def test_any_round_removed():
    rounds = genuine()["rounds"]
    for k in range(len(rounds)):
        rejects("not accounted for", genuine() | {"rounds": rounds[:k] + rounds[k + 1 :]})


@either
def test_a_branch_removed(balls):
    def rest(steps):
        return steps[:-1]

    parts = dict.fromkeys(["takes", "aims", "multipliers", "places", "cuts"], rest)
    rejects("not accounted for", with_round(2, boxes=lambda boxes: boxes[:, :-1], **parts), balls)


@pytest.mark.parametrize("shift", [[[[0.1]], [[0]]], [[[0]], [[-0.1]]], np.nan])
def test_a_step_that_takes_only_part_of_its_box(shift):
    rejects("leaves out part", with_round(0, boxes=lambda boxes: boxes + shift))


def test_a_box_overwritten_by_another_of_its_number():
    rejects("same number", with_round(0, first=lambda first: 0))


@pytest.mark.parametrize("cut", [np.nan, np.inf, -np.inf])
def test_a_cut_outside_its_box_loses_nothing(cut):
    evidence = with_round(0, places=np.zeros_like, cuts=lambda cuts: cuts + cut)
    rejects("not accounted for", evidence | {"rounds": evidence["rounds"][:1]})


@either
def test_another_networks_proof(balls):
    roots = [[[-OUTER], [OUTER]], [[1e-10]] * 2, [[0.01]] * 2]
    rounds = searched(plain(2, 1)).evidence()["rounds"]
    evidence = listing(roots, rounds=rounds, undecided_count=0, undecided=pack([], "<f8"))
    rejects("leaves out part|not accounted for", evidence, balls, BISTABLE)


@pytest.mark.parametrize("radius", [0, -1, np.nan])
def test_an_empty_region(radius):
    rejects("not positive", genuine() | {"radius": radius})


def test_a_list_within_a_region_or_beside_an_undecided_box_is_not_complete():
    roots = unpack(genuine()["roots"], "<f8", (3, 7, 4))
    assert not check_fixed_points(TANGLED, genuine() | {"radius": 0.5}, FloatBalls).complete
    assert not check_fixed_points(TANGLED, listing(roots), FloatBalls).complete


@either
def test_a_false_contraction(balls):
    root = [[[0.0]], [[1e-10]], [[0.01]]]
    rejects("not proved to be a contraction", listing(root, contraction=True), balls, BISTABLE)
    rejects("exactly one", listing(np.empty((3, 0, 1)), contraction=True), balls, plain(0.5, 0))


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("array of the proof is too large", {"count": 10**9}),
        ("array of the proof is too large", {"count": -1}),
        ("damaged", {"count": 8}),
        ("damaged", {"count": 6}),
        ("damaged", {"roots": "not deflated"}),
        ("round of the proof is too large", {"rounds": [{"shape": [10**7, 0]}]}),
        ("malformed", {"rounds": [{}]}),
    ],
)
def test_damaged_evidence(reason, changes):
    rejects(reason, genuine() | changes)


def leaky(keep, function):
    """x -> keep x + 3 function(x)."""
    sketch = Sketch(0, {"keep": np.array([[keep]]), "W": np.array([[3.0]])})
    x = sketch.previous("x", 1)
    terms = ("keep", x), ("W", sketch.activation("rate", x, function))
    return sketch.build(sketch.add(Affine("x", terms), 1))


@either
@pytest.mark.parametrize(
    ("keep", "function", "farthest"),
    [(0.99, "tanh", 300), (1.5, "logistic", 1.4), (1, "logistic", np.inf), (0.5, "relu", np.inf)],
)
def test_a_linear_loop_is_bounded_only_if_it_can_be_solved(balls, keep, function, farthest):
    radius = Relaxation(equations_of(leaky(keep, function)), balls).radius()
    assert farthest <= radius <= 10 * farthest


def test_a_linear_loop_is_complete_only_in_a_region_that_holds_its_bound():
    closed = leaky(0.99, "tanh")
    evidence = searched(closed).evidence()
    found = check_fixed_points(closed, evidence, FloatBalls)
    assert found.complete and np.allclose(found.lower.ravel(), [-300, 0, 300])
    assert not check_fixed_points(closed, evidence | {"radius": 200}, FloatBalls).complete
