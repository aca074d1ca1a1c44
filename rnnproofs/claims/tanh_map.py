"""The closed loop of the one-unit network, and its curves, in the kernel's language."""

from rnnproofs.claims.kernel.language import Function, arcosh, sqrt, tanh, twice, variables

theta, b, z, z0 = variables("theta b z z0")

f = Function("f", z, tanh(theta * z + b))
g = Function("g", z, f(z) - z)
ff = twice(f)

# The fold curves exist for theta >= 1, the period-doubling curve for theta <= -1.
b_l = Function("b_l", theta, theta * sqrt(1 - 1 / theta) - arcosh(sqrt(theta)))
b_r = Function("b_r", theta, -b_l(theta))
b_flip = Function("b_flip", theta, -theta * sqrt(1 - 1 / -theta) + arcosh(sqrt(-theta)))
