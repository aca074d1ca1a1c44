"""A theorem's property: train a network, close its loop, and see whether it does as stated."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

import mpmath
import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from rnnproofs import networks, scalar
from rnnproofs.claims import Method, Property, Statement, Term, Theorem, Value, confirm, tanh_map
from rnnproofs.claims.tanh_map import b, theta, z0

SERIES_LENGTH = 8
GRID, EDGE_GRID = 29, 21
MOST_STEPS = 20_000
SLOWEST_RATE = 0.999
TOLERANCE = 1e-7
# On a fold the distance to the limit shrinks only like 1/n, on the flip curve like 1/sqrt(n).
TOLERANCE_ON = {"b_l": 0.02, "b_r": 0.02, "b_flip": 0.1}

precise = mpmath.mp.clone()
precise.dps = 40


@dataclass(frozen=True)
class Region:
    """Where to put the network that generates a series: ranges of theta and of b.

    Where |theta| > 1, b is in units of b_l or b_flip. With a `curve`, the trained bias is
    moved onto it. The `edge` lies just outside the hypotheses: its networks do not count for a
    true statement, but they catch one that claims too much.
    """

    thetas: tuple[float, float] = (-4, 4)
    biases: tuple[float, float] = (-2, 2)
    curve: str | None = None
    edge: "Region | None" = None

    def generators(self, grid: int = GRID) -> list[tuple[float, float]]:
        """Each theta and b that may generate a series. A third of them are on the edge."""
        axes = (np.linspace(*ends, grid).tolist() for ends in (self.thetas, self.biases))
        return [*product(*axes), *(self.edge.generators(EDGE_GRID) if self.edge else ())]


def proved_and_tried(*parts: tuple[Theorem, *tuple[Region, ...]]) -> list[Method]:
    """Each theorem's proof, and its statement's property in each of its regions."""
    evidence: list[Method] = []
    for proof, *regions in parts:
        evidence += [proof, *(on_trained_networks(proof.statement, region) for region in regions)]
    return evidence


def on_trained_networks(statement: Statement, region: Region) -> Property:
    """The statement at the learned theta and b, and the real forecast against its limit."""
    curve = region.curve

    def test(generator: tuple[float, float], seed: int) -> None:
        random = np.random.default_rng(seed)
        network, state = _learn(_series(*generator, random), seed)
        w = {name: Fraction(weight.item()) for name, weight in network.weights.items()}
        learned, bias = w["w1"] * w["w2"] + w["w3"], curve or w["b_h"] + w["w2"] * w["b_y"]
        assume(curve is None or scalar.exists(curve, learned))
        # A series ends near its limit, so half of the forecasts start somewhere else.
        start = Fraction(state if seed % 2 else random.uniform(-1, 1))
        point: dict[Term, Value] = {x: Fraction(random.uniform(-2, 2)) for x in statement.forall}
        point |= {theta: learned, b: getattr(tanh_map, curve)(theta) if curve else bias, z0: start}
        confirm(statement, point)
        _follow(network, learned, bias, start)

    strategies: dict[str, st.SearchStrategy[Any]] = {
        "generator": st.sampled_from(region.generators()),
        "seed": st.integers(0, 2**32),
    }
    moved = f", with the bias moved onto {curve}" if curve else ""
    summary = f"Trained networks in closed loop{moved}, against the statement and mpmath's limit"
    return Property(summary, test, strategies, shrink=False)


def _series(slope: float, offset: float, random: np.random.Generator) -> list[float]:
    """An orbit of the map, in arbitrary units."""
    if abs(slope) > 1:
        offset *= float((scalar.b_l if slope > 0 else scalar.b_flip)(slope, 5))
    orbit = [random.uniform(-1, 1)]
    for _ in range(SERIES_LENGTH - 1):
        orbit.append(np.tanh(slope * orbit[-1] + offset))
    return list(random.uniform(0.5, 1.5) * np.array(orbit) + random.uniform(-0.3, 0.3))


def _learn(series: list[float], seed: int) -> tuple[networks.Network, float]:
    """The network trained from a random start, and its state at the end of the series."""
    from rnnproofs import training

    start = training.starting_points(networks.scalar(), 2, seed)[1]
    example = training.Example(series[:-1], series[1:])
    network = training.train(start, example, passes=300, goal=1e-14).network
    return network, training.run(network, series)[1].item()


def _follow(
    network: networks.Network, slope: Fraction, bias: Fraction | str, start: Fraction
) -> None:
    """Run the closed loop until it should have settled, and compare its last two steps."""
    portrait = scalar.portrait(slope, bias, 20)
    # Next to a root that does not attract, rounding would choose the basin.
    edges = [point.z for point in portrait.fixed_points if point.stability != "attracting"]
    assume(all(abs(float(start) - edge) > 1e-6 for edge in edges))
    orbit = portrait.orbit(start)
    assume(orbit.rate.kind != "geometric" or abs(orbit.rate.constant) < SLOWEST_RATE)
    tolerance = TOLERANCE_ON[bias] if isinstance(bias, str) else TOLERANCE
    steps = scalar.settling_step(slope, bias, start, tolerance)
    assume(steps is not None and steps < (200 if isinstance(bias, str) else MOST_STEPS))
    steps = (steps or 0) + 2
    if isinstance(bias, str):
        outputs = _forecast_on_curve(network, getattr(scalar, bias)(slope), start, steps)
    else:
        outputs = _forecast(network, start, steps)
    phases = orbit.phases
    w1, b_y = network.weights["w1"].item(), network.weights["b_y"].item()
    for n in (steps - 2, steps - 1):
        expected = w1 * phases[n % len(phases)] + b_y
        assert abs(outputs[n] - expected) <= abs(w1) * tolerance + 1e-9 * (1 + abs(w1)), (
            f"Step {n} of the forecast is {outputs[n]}, but its limit is {expected}"
        )


def _forecast(network: networks.Network, start: Fraction, steps: int) -> Any:
    from rnnproofs import training

    return training.run(networks.carry(network), np.empty((steps, 0)), [float(start)])[0][:, 0]


def _forecast_on_curve(network: networks.Network, bias: Any, start: Fraction, steps: int) -> Any:
    closed = networks.carry(network)
    weights = {name: np.frompyfunc(precise.mpf, 1, 1)(w) for name, w in closed.weights.items()}
    weights["b_h"] = precise.mpf(bias) - weights["w2"] @ weights["b_y"]
    tanh = np.frompyfunc(precise.tanh, 1, 1)
    arithmetic = networks.Arrays(weights, lambda _, values: tanh(values))
    state, outputs = np.array([precise.mpf(float(start))]), []
    for _ in range(steps):
        state, output = networks.tick(closed, arithmetic, state)
        outputs.append(output.item())
    return outputs
