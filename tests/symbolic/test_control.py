import numpy as np
import pytest
import sympy

from rnnproofs import InputError, networks
from rnnproofs.symbolic import linearise
from tests.networks.zoo import ARCHITECTURES


def state_space(a, b, c, activation="tanh", bias=0):
    network = networks.state_space(len(b[0]), len(a), len(c), activation)
    return network.with_weights({"W_a": a, "W_b": b, "C": c, "b": bias})


def settled(network, input):
    return networks.simulate(network, [input] * 300)[1]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_linearisation_predicts_small_displacements(name):
    original = ARCHITECTURES[name].randomised(0, scale=0.2)
    network = networks.lagged(original)
    held = np.full(network.inputs, 0.25)
    rest = settled(network, held)
    a, b, c = linearise(original, settled(original, held), held).numeric()
    push, nudge = np.linspace(1e-6, 2e-6, len(rest)), np.full(network.inputs, -1e-6)
    (output,), moved = networks.simulate(network, [held + nudge], rest + push)
    np.testing.assert_allclose(moved - rest, a @ push + b @ nudge, atol=1e-10)
    at_rest = networks.simulate(network, [held], rest)[0][0]
    np.testing.assert_allclose(output - at_rest, c @ push, atol=1e-10)


def test_an_output_that_the_state_does_not_determine_joins_the_state():
    wiring = networks.Wiring(1)
    wiring.group("sum", 1, "identity", bias=False)
    wiring.context("last", "input")
    wiring.connect(["input", "last"], "sum")
    moving_sum = wiring.build("sum").with_weights({"input->sum": 2, "last->sum": 3})
    assert linearise(moving_sum).A.tolist() == [[0, 0], [3, 0]]


def test_the_matrices_are_python_controls():
    control = pytest.importorskip("control")
    a, b, c = (np.random.default_rng(0).normal(size=shape) for shape in [(4, 4), (4, 2), (3, 4)])
    linear = linearise(state_space(a, b, c))
    np.testing.assert_allclose(np.array(linear.controllability_matrix(), float), control.ctrb(a, b))
    np.testing.assert_allclose(np.array(linear.observability_matrix(), float), control.obsv(a, c))


@pytest.mark.parametrize(("gap", "rank"), [(0, 1), (2**-52, 2)])
def test_a_rank_is_exact_where_floats_cannot_tell(gap, rank):
    linear = linearise(state_space(np.diag([1, 1 + gap]), [[1], [1]], [[1, 1]]))
    assert np.linalg.matrix_rank(np.array(linear.controllability_matrix(), float)) == 1
    assert linear.controllability_rank() == linear.observability_rank() == rank


def test_a_rank_is_certified_on_an_enclosed_equilibrium():
    network = state_space(np.diag([0.5, 0.25]), [[1], [0]], [[1, 1]], bias=0.3)
    linear = linearise(network, [(z - 1e-9, z + 1e-9) for z in settled(network, [0])])
    assert (linear.controllability_rank(), linear.observability_rank()) == (1, 2)


def test_a_rank_that_changes_inside_the_enclosure_is_undecided():
    network = state_space(np.diag([0.5, 0.5]), [[1], [1]], [[1, 1]], bias=0.3)
    linear = linearise(network, [(z - 1e-9, z + 1e-9) for z in settled(network, [0])])
    assert linear.controllability_rank() is None


def test_the_arma_form_of_one_unit_is_the_papers():
    ar, ma = linearise(networks.scalar(), weights={"b_h": 0, "b_y": 0}).arma()
    w1, w2, w3 = sympy.symbols("w1 w2 w3")
    assert (ar, ma[0][0]) == ([w1 * w2 + w3], -w3)


def test_the_arma_form_reproduces_a_series_from_its_errors():
    network = networks.state_space(2, 3, 2, "identity").randomised(1, 0.5).with_weights({"b": 0})
    series = np.random.default_rng(0).normal(size=(8, 2))
    errors = series - networks.simulate(networks.lagged(network), series)[0]
    ar, ma = linearise(network).arma()
    past = sum(
        float(ar[k]) * series[6 - k] + np.array(ma[k], float) @ errors[6 - k] for k in range(3)
    )
    np.testing.assert_allclose(series[7], past + errors[7])


def test_a_clipped_unit_is_linearised_on_its_piece():
    assert linearise(state_space([[0.5]], [[1]], [[1]], "relu", bias=1), [2]).A[0] == sympy.S.Half
    assert linearise(state_space([[0.5]], [[1]], [[1]], "relu", bias=-1)).A[0] == 0


@pytest.mark.parametrize(("activation", "cause"), [("logistic", "equilibrium"), ("relu", "kink")])
def test_a_bad_point_is_refused(activation, cause):
    with pytest.raises(InputError, match=cause):
        linearise(state_space([[0.5]], [[1]], [[1]], activation))
