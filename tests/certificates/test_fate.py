"""The fate's checker accepts true evidence, and rejects a false twin for each of its tests."""

from dataclasses import replace

import numpy as np
import pytest

from rnnproofs.certificates import ArbBalls, FloatBalls, Rejected
from rnnproofs.certificates.fate import MAX_PERIOD, MAX_STEPS, check_fate
from rnnproofs.certificates.loop import Loop
from rnnproofs.certificates.precise import MAX_BITS
from rnnproofs.certificates.runaway import LEVEL
from rnnproofs.certificates.tubes import follow
from rnnproofs.networks import Sketch
from tests.certificates.loops import exact_run, layer, within

REST = 0.9575040240772687  # x = tanh(2 x)
QUIET = 0.5659036461481103  # h = tanh(h / 4 + 1 / 2)


def checked(loop, start, tolerance=0.01, **changes):
    """The fate by evidence of a trap around REST, after 20 steps, with these changes."""
    zeros = [0] * loop.size
    evidence = {"steps": 20, "period": 1, "threshold": 0.0, "bits": 0, "center": [REST]}
    evidence |= {"radius": [1e-3] * loop.size, "pinned": zeros, "runaway": zeros} | changes
    return check_fate(loop, np.array(start), np.full(loop.network.outputs, tolerance), evidence)


@pytest.mark.parametrize("balls", [FloatBalls, ArbBalls])
@pytest.mark.parametrize("changes", [{}, {"bits": 128}])
def test_a_limit_is_enclosed_tightly(balls, changes):
    fate = checked(replace(layer(2), balls=balls), [0.01], **changes)
    assert (fate.kind, fate.period, fate.attracting) == ("fixed-point", 1, True)
    for (((lower, upper),),) in (fate.limit, fate.states):
        assert lower <= REST <= upper < lower + 1e-8


def test_a_poor_centre_gives_a_wider_limit_and_never_a_wrong_one():
    (((lower, upper),),) = checked(layer(2), [0.01], center=[REST + 2e-4]).limit
    assert lower <= REST <= upper < lower + 1e-3


@pytest.mark.parametrize(("theta", "period"), [(2, 1), (-2, 2)])
@pytest.mark.parametrize("start", [0.01, 0.02, 3.0])
@pytest.mark.parametrize("tolerance", [0.003, 0.1, 1.0])
def test_the_settling_step_is_the_first_that_is_true(theta, period, start, tolerance):
    fate = checked(layer(theta), [start], tolerance, period=period)
    outputs = layer(theta).run(np.array([start]), 100)[1][:, 0]
    outside = abs(outputs - np.resize(np.mean(fate.limit, axis=-1), 100)) > tolerance
    assert fate.period == period
    assert not outside[fate.settles_after - 1 :].any()
    assert fate.settles_after == 1 or outside[fate.settles_after - 2]


def test_no_settling_step_is_given_for_a_trap_wider_than_the_tolerance():
    fate = checked(layer(2), [REST - 5e-4], tolerance=1e-6, steps=0)
    assert fate.kind == "fixed-point" and fate.settles_after is None


def test_every_output_must_have_settled():
    twins = layer(2 * np.eye(2))
    fate = checked(twins, [REST, 0.01], center=[REST, REST])
    assert fate.settles_after == checked(layer(2), [0.01]).settles_after > 1


@pytest.fixture
def blurred(monkeypatch):
    """The orbit is followed poorly: its outputs are known to 1, and its last state to 0.0005."""

    def poorly(*arguments):
        tube, centers, radii = follow(*arguments)
        return replace(tube, error=tube.error + 5e-4), centers, radii + 1

    monkeypatch.setattr("rnnproofs.certificates.fate.follow", poorly)


def test_a_step_counts_as_settled_only_if_its_whole_enclosure_is(blurred):
    assert checked(layer(2), [0.01]).settles_after == 21


def test_without_evidence_the_fate_is_undecided():
    assert check_fate(layer(2), np.ones(1), np.ones(1), None).kind == "undecided"


@pytest.mark.parametrize(
    ("start", "changes", "message"),
    [
        (-0.01, {}, "in a trap"),
        (0.01, {"steps": 5}, "in a trap"),
        (1e-30, {"center": [0.0]}, "in a trap"),
        (0.01, {"center": [np.nan]}, "in a trap"),
        (0.01, {"radius": [np.inf]}, "in a trap"),
        (0.01, {"period": 2}, "minimal"),
        (0.01, {"center": [0.01], "pinned": [1]}, "may move"),
        (0.01, {"runaway": [np.nan]}, "level"),
        (0.01, {"center": "far"}, "malformed"),
        (0.01, {"steps": 20.0}, "out of range"),
        (0.01, {"steps": -1}, "out of range"),
        (0.01, {"steps": MAX_STEPS + 1}, "out of range"),
        (0.01, {"period": 0}, "out of range"),
        (0.01, {"period": MAX_PERIOD + 1}, "out of range"),
        (0.01, {"bits": 8}, "out of range"),
        (0.01, {"bits": MAX_BITS + 1}, "out of range"),
        (0.01, {"radius": [-1e-3]}, "out of range"),
        (0.01, dict.fromkeys(["center", "radius", "pinned", "runaway"], [1, 1]), "out of range"),
    ],
)
def test_false_evidence_of_a_rest(start, changes, message):
    with pytest.raises(Rejected, match=message):
        checked(layer(2), [start], **changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"period": 1}, "in a trap"),
        ({"period": 4}, "minimal"),
        ({"period": 2, "center": [-REST]}, "in a trap"),
        ({"period": 2, "center": [-REST], "steps": 21}, "whole periods"),
    ],
)
def test_false_evidence_of_a_cycle(changes, message):
    with pytest.raises(Rejected, match=message):
        checked(layer(-2), [0.01], **changes)


def test_a_start_exactly_on_an_unstable_point_stays_there():
    fate = checked(layer(2), [0.0], center=[0.0], pinned=[1])
    assert (fate.kind, fate.settles_after, fate.attracting) == ("fixed-point", 1, False)
    with pytest.raises(Rejected, match="may move"):
        checked(layer(2, 1e-300), [0.0], center=[0.0], pinned=[1])


def counter(drive=1.0, opening=4.0, gate="hard_sigmoid", output="h", extra=None):
    """c = gate(opening) c + drive and h = tanh(h / 4 + tanh(c) / 2). `extra` adds to c's sum."""
    sketch = Sketch(0, {"U": np.array([[0.25]]), "V": np.array([[0.5]]), "W": np.array([[1e-9]])})
    c, h = sketch.previous("c", 1), sketch.previous("h", 1)
    opened = sketch.activation("gate", sketch.constant("opening", [opening]), gate)
    terms = [sketch.product("kept", opened, c), sketch.constant("drive", [drive])]
    sketch.sum("c", *terms, *(extra(sketch, c) if extra else ()))
    sketch.layer("h", 1, "tanh", {"U": h, "V": sketch.activation("seen", c, "tanh")})
    return Loop(sketch.build(output), FloatBalls)


def squashed(sketch, *terms):
    return [sketch.activation("squashed", sketch.sum("total", *terms), "tanh")]


def wobble(sketch):
    """A group that is zero at rest, and up to 5 elsewhere in the trap."""
    sketch.weights |= {"gain": np.array([[5000.0]]), "shift": np.array([-5000 * QUIET])}
    return sketch.affine("wobble", 1, {"gain": sketch.previous("h", 1)}, "shift")


def runaway(loop, sign=1, start=30.0, **changes):
    evidence = {"steps": 0, "center": [sign * LEVEL, sign * QUIET], "runaway": [sign, 0]}
    return checked(loop, [sign * start, sign * QUIET], **evidence | changes)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_cell_may_grow_for_ever_behind_its_tanh(sign):
    loop = counter(drive=sign)
    fate = runaway(loop, sign)
    assert (fate.kind, fate.runaway, fate.attracting) == ("fixed-point", (0,), False)
    ((lower, upper),) = fate.limit[0]
    late = exact_run(loop, [sign * 30.0, 0.0], 100)[1][-1]
    assert within(late, [(lower + upper) / 2], [(upper - lower) / 2])


@pytest.mark.parametrize(
    ("loop", "changes", "message"),
    [
        (counter(), {"start": 1.0}, "level"),
        (counter(drive=-0.01), {}, "keep growing"),
        (counter(opening=2.9), {}, "not fully open"),
        (counter(opening=5.0, gate="logistic"), {}, "not fully open"),
        (counter(opening=1.5, gate="relu"), {}, "not fully open"),
        (counter(extra=lambda s, c: squashed(s, s.activation("up", c, "relu"))), {}, "saturate"),
        (counter(output="c"), {}, "copied"),
        (counter(), {"period": 2}, "resting"),
        (counter(extra=lambda s, c: squashed(s, s.affine("leak", 1, {"W": c}))), {}, "weighted"),
        (counter(extra=lambda s, c: [c]), {}, "added to another"),
        (counter(extra=lambda s, c: squashed(s, c, s.constant("far", [-22.0]))), {}, "saturate"),
        (counter(extra=lambda s, c: squashed(s, c, wobble(s))), {}, "saturate"),
        (counter(extra=lambda s, c: [wobble(s)]), {}, "keep growing"),
    ],
)
def test_false_evidence_of_a_runaway(loop, changes, message):
    with pytest.raises(Rejected, match=message):
        runaway(loop, **changes)


def test_the_whole_enclosure_must_have_reached_the_level(blurred):
    assert runaway(counter(), start=LEVEL + 1e-3).runaway
    with pytest.raises(Rejected, match="level"):
        runaway(counter(), start=LEVEL + 1e-4)


def test_a_unit_that_only_follows_a_runaway_one_is_not_at_rest():
    sketch = Sketch(0)
    c, _ = sketch.previous("c", 1), sketch.previous("copy", 1)
    sketch.sum("c", c, sketch.constant("drive", [1.0]))
    sketch.copy("copy", [c])
    loop = Loop(sketch.build("drive"), FloatBalls)
    evidence = {"steps": 0, "center": [LEVEL, LEVEL], "radius": [1e-3, 0.1], "runaway": [1, 0]}
    with pytest.raises(Rejected, match="copied"):
        checked(loop, [30.0, LEVEL], **evidence)


def test_a_window_has_no_runaway_units():
    sketch = Sketch(1)
    loop = Loop(
        sketch.build(sketch.sum("y", "input", sketch.constant("one", [1.0]))), FloatBalls, 1
    )
    with pytest.raises(Rejected, match="resting"):
        checked(loop, [30.0], steps=0, center=[LEVEL], runaway=[1])
