"""Pictures of the map z -> tanh(theta z + b): its parameter plane and its cobweb."""

import numpy as np
from matplotlib.axes import Axes

from rnnproofs import scalar
from rnnproofs.networks import carry, forecast
from rnnproofs.networks import scalar as one_unit
from rnnproofs.reports.pictures import BLUE, GREEN, ORANGE, RED

Point = tuple[float, float]


def draw_phase_diagram(
    axes: Axes, point: Point | None = None, view: tuple[float, float, float] | None = None
) -> None:
    """The regions of the theta-b plane, with a star at the point.

    `view` is the lowest theta, the highest theta and the largest |b| to show.
    """
    theta, b = point or (0.0, 0.0)
    reach = max(4.0, 1.3 * abs(theta))
    left, right, top = view or (-reach, reach, max(reach, 1.3 * abs(b)))
    regions = [
        (right, scalar.b_l, BLUE, RED, "three fixed points", "folds: two"),
        (left, scalar.b_flip, ORANGE, "black", "2-cycle", "period doubling"),
    ]
    for edge, curve, fill, line, inside, boundary in regions:
        cusp = 1.0 if curve is scalar.b_l else -1.0
        if edge * cusp > 1:
            # Squared spacing resolves the cusp.
            thetas = cusp + (edge - cusp) * np.linspace(0, 1, 60) ** 2
            heights = np.array([float(curve(value, digits=8)) for value in thetas])
            axes.fill_between(thetas, -heights, heights, color=fill, alpha=0.25, lw=0, label=inside)
            axes.plot(thetas, heights, thetas, -heights, color=line, lw=1.2)
            axes.plot([], [], color=line, lw=1.2, label=boundary)
    if point:
        axes.plot(theta, b, "k*", markersize=10, label=f"({theta:.4g}, {b:.4g})")
    axes.set(xlim=(left, right), ylim=(-top, top), xlabel="θ", ylabel="b")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)


def draw_cobweb(axes: Axes, theta: float, b: float, z0: float | None = None) -> None:
    """The map, the diagonal, the fixed points and 40 steps of the orbit from z0."""
    reach = 1.1 * max(1.0, abs(z0 or 0))
    z = np.linspace(-reach, reach, 400)
    axes.plot(z, z, color="grey", lw=0.8)
    axes.plot(z, np.tanh(theta * z + b), color=BLUE, label="tanh(θz + b)")
    roots = [float(root) for root in scalar.fixed_points(theta, b, digits=8)]
    axes.plot(roots, roots, "o", color=GREEN, fillstyle="none", markersize=9, label="fixed point")
    if z0 is not None:
        orbit = forecast(carry(one_unit(w1=1, w3=theta, b_h=b)), 41, [z0])[:, 0].repeat(2)
        axes.plot(orbit[:-1], orbit[1:], color=RED, lw=1, label="orbit")
        axes.plot(z0, z0, "k*", markersize=8, label="start")
    axes.set(xlabel="z", ylabel="next z")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
