"""The paper's symbols. They carry no assumptions, so their printed names read back unchanged."""

import sympy

w1, w2, w3, b_y, b_h = sympy.symbols("w1 w2 w3 b_y b_h")
theta, b, z = sympy.symbols("theta b z")
t, k = sympy.symbols("t k")

# Sequences in time: the input, the output, the state, tanh's input, the error of replacing tanh by
# its series, and the error of the last forecast.
x, y, h, u, e, epsilon = sympy.symbols("x y h u e epsilon", cls=sympy.Function)
