import pytest
import sympy

from rnnproofs import networks, scalar
from rnnproofs.symbolic import closed_loop, flip_curve, fold_curves, to_arma
from rnnproofs.symbolic.notation import b_h, b_y, theta, w1, w2, w3, z


def test_closed_loop_in_symbols():
    loop = closed_loop()
    assert (loop.theta, loop.b, loop.output) == (w1 * w2 + w3, b_h + w2 * b_y, w1 * z + b_y)


def test_closed_loop_is_the_network_fed_with_its_output():
    network = networks.scalar().randomised(5)
    loop = closed_loop(network.weights)
    _, (following,) = networks.simulate(network, [float(loop.output.subs(z, 0.3))], [0.3])
    assert float(loop.map.subs(z, 0.3)) == pytest.approx(following)


@pytest.mark.parametrize(
    "curve, peer, value, multiplier",
    [
        (fold_curves()[0], scalar.b_l, "1.3", 1),
        (fold_curves()[1], scalar.b_r, "7", 1),
        (flip_curve(), scalar.b_flip, "-2", -1),
    ],
)
def test_curves_meet_their_equations_and_the_numeric_curves(curve, peer, value, multiplier):
    at = {theta: sympy.Rational(value)}
    f = sympy.tanh(theta * z + curve.b).subs(at)
    point = curve.z.subs(at)
    assert float(f.subs(z, point)) == pytest.approx(float(point))
    assert float(f.diff(z).subs(z, point)) == pytest.approx(multiplier)
    assert abs(curve.b.subs(at).evalf(50) - sympy.Float(peer(value), 50)) < 1e-45


@pytest.mark.parametrize("result", [closed_loop(), to_arma(), flip_curve()])
def test_results_typeset_in_a_notebook(result):
    assert result._repr_latex_().startswith("$") and "\\left" in result._repr_latex_()
