"""A network's output now, in terms of its last inputs and the state before them."""

import numbers
from itertools import count

import sympy

from rnnproofs.networks import Activation, Affine, Network, scalar
from rnnproofs.support import InputError
from rnnproofs.symbolic.evaluate import Tanh, Weights, run
from rnnproofs.symbolic.notation import e, h, k, t, x
from rnnproofs.symbolic.series import tanh_series

LINEAR = (1, 2)  # the orders at which tanh's series is just its input


def unroll(
    depth: int = 5,
    network: Network | None = None,
    *,
    weights: Weights | None = None,
    biases: bool = True,
    order: int | None = None,
    errors: bool = False,
) -> sympy.Expr:
    """Return y(t) in terms of x(t), ..., x(t - depth + 1) and the state h(t - depth).

    The network is the paper's by default. Several units are numbered, as in x_0(t), and several
    outputs come as a column matrix. `order` replaces tanh by its Taylor polynomial, and `errors`
    adds back the error e(t) of each replacement, which makes the result exact again.
    """
    if depth < 1:
        raise InputError(f"The depth must be at least 1, not {depth}.")
    if errors and order is None:
        raise InputError("Error terms come from cutting tanh's series, so give an order too.")
    if network is None and order in LINEAR:
        # The closed form takes time in proportion to the depth; the loop below, to its square.
        form = general_form(depth, weights=weights, biases=biases)
        return form if errors else form.replace(e, lambda _: sympy.S.Zero)
    network = network or scalar()
    given = weights if biases else without_biases(network, weights)
    state = sympy.Matrix(_units("h", network.state_size, t - depth))
    for lag in reversed(range(depth)):
        tanh = sympy.tanh if order is None else _cut_tanh(network, order, errors, t - lag)
        inputs = [_units("x", network.inputs, t - lag)]
        (output,), (state,) = run(network, inputs, state, weights=given, tanh=tanh)
        if order in LINEAR:  # Flat sums stay small; higher powers would not.
            output, state = output.applyfunc(sympy.expand_mul), state.applyfunc(sympy.expand_mul)
    return output[0] if len(output) == 1 else output


def general_form(
    depth: int | sympy.Expr = t, *, weights: Weights | None = None, biases: bool = True
) -> sympy.Expr:
    """Return the paper's y(t), unrolled to first order with its error terms.

    The depth may be a symbol: t, the default, goes back to h(0). One tick is h(t) = a h(t - 1) +
    drive(t), and this is that recurrence's solution. The claim eq-11 proves it by induction.
    """
    given = weights if biases else without_biases(scalar(), weights)
    (output,), (state,) = run(scalar(), [x(t)], [h(t - 1)], weights=given, tanh=lambda u: u + e(t))
    memory, gain = state[0].diff(h(t - 1)), output[0].diff(e(t))
    drive = state[0].subs(h(t - 1), 0).subs(t, t - k)
    offset = sympy.expand(output[0] - gain * state[0])
    lagged = over_lags(sympy.expand_mul(gain * memory**k * drive), depth)
    return lagged + gain * memory**depth * h(t - depth) + offset


def lag_form(depth: int = 5, *, weights: Weights | None = None, biases: bool = True) -> sympy.Expr:
    """Return the paper's y(t) to first order, cut after `depth` lags: no errors, no old state."""
    form = unroll(depth, weights=weights, biases=biases, order=1)
    return form.xreplace({h(t - depth): sympy.S.Zero})


def over_lags(term: sympy.Expr, depth: int | sympy.Expr) -> sympy.Expr:
    """Sum a term over the lags k below `depth`: written out, unless the depth is a symbol."""
    if isinstance(depth, numbers.Integral):
        return sympy.Add(*(term.xreplace({k: sympy.Integer(lag)}) for lag in range(depth)))
    return sympy.Sum(term, (k, 0, depth - 1))


def without_biases(network: Network, weights: Weights | None = None) -> Weights:
    """Return the weights with each of the network's biases set to zero."""
    affine = [step for step in network.operations if isinstance(step, Affine)]
    names = {name for step in affine for name in step.biases} - network.frozen
    return {**(weights or {}), **dict.fromkeys(names, 0)}


def _units(name: str, size: int, time: sympy.Expr) -> list[sympy.Expr]:
    names = [name] if size == 1 else [f"{name}_{unit}" for unit in range(size)]
    return [sympy.Function(each)(time) for each in names]


def _cut_tanh(network: Network, order: int, errors: bool, time: sympy.Expr) -> Tanh:
    """Return what stands in for tanh during one tick. Each use of it has an error of its own."""
    layers = [step for step in network.operations if isinstance(step, Activation)]
    terms = _units("e", sum(network.sizes[step.target] for step in layers), time)
    uses = count()
    return lambda u: tanh_series(u, order) + (terms[next(uses)] if errors else 0)
