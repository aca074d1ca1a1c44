"""Section 4: the ten experiments, recomputed from their printed weights.

Each runs the network over its data from h = 0 to the state z0, and then on its own forecasts.
`solutions` counts the roots of equation (17), and `limit` is the limit of y. A case is proved if
one set of weights that round to the printed ones gives all its printed results, and refuted if it
is proved that no such set does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rnnproofs import networks, scalar, symbolic
from rnnproofs.claims import Certificate, Claim, Finding
from rnnproofs.results.cases import Case, Mark, Printed, Retraining

from . import SOURCE, solutions
from .rounding import WEIGHTS, Numbers, Rounding, half_unit, listed

RESTARTS = 12
EXACT_FIT = 1e-20
MARKS: dict[bool | None, Mark] = {True: "rounding", False: "out of reach", None: "undecided"}


@dataclass(frozen=True)
class Experiment:
    """A case as printed, with `weights` w1, w2, w3, b_y, b_h, and the row that corrects it."""

    id: str
    data: str
    weights: str
    printed: str
    corrected: str = ""
    notes: tuple[str, ...] = ()

    @cached_property
    def rounding(self) -> Rounding:
        """The box of weights that round to the printed ones."""
        return Rounding(self.data.split(), dict(zip(WEIGHTS, self.weights.split())))

    @cached_property
    def marks(self) -> tuple[Printed, ...]:
        """Each printed result, judged on its own."""
        return tuple(self._marked(name, value) for name, value in _read(self.printed).items())

    def _marked(self, name: str, value: str) -> Printed:
        if self.rounding.agrees({name: value}):
            return Printed(name, value, "agrees")
        finding = self.rounding.explain({name: value})
        weights = {weight: str(number) for weight, number in finding.witness.items()}
        return Printed(name, value, MARKS[finding.holds], weights or None)


EXPERIMENTS = (
    Experiment(
        "4.1.1",
        data="0 0.12 0.23 0.38 0.5",
        weights="0.9 0.9 0.09 0.2 -0.08",
        printed="theta=0.9 b=0.1 solutions=1 z0=0.6 z40=0.5 limit=0.65",
        corrected="theta=0.900 b=0.100 solutions=1 z0=0.3748 z40=0.5016 limit=0.6514",
        notes=("Only z0 is off. The limit does not depend on it, so the case's point stands.",),
    ),
    Experiment(
        "4.1.2",
        data="0 -0.03 0.15 0.33 0.4",
        weights="0.9 -0.1 1.39 -0.2 0.18",
        printed="theta=1.3 b=0.2 solutions=1 limit=0.64",
    ),
    Experiment(
        "4.2.1",
        data="0 0.02 0.19 0.36 0.5",
        weights="0.9 0.4 0.94 -0.1 0.141",
        printed="theta=1.3 b=0.101 solutions=2 z40=0.71 limit=0.47",
        corrected="theta=1.300 b=0.101 solutions=3 z0=0.7207 z40=0.8257 limit=0.6431",
        notes=(
            "0.101 is a fair rounding of b_l(1.3) = 0.1010158..., where there are two solutions. "
            "At 0.101 itself there are three, two of them close together.",
            "The orbit does go to the upper root, as the text says. The printed z40 may be z0.",
        ),
    ),
    Experiment(
        "4.2.2",
        data="0 0.02 0.19 0.36 0.5",
        weights="-0.6 -6.5 -2.6 0.7 4.65",
        printed="theta=1.3 b=0.101 solutions=2 z40=-0.34 limit=0.2",
        corrected="theta=1.300 b=0.100 solutions=3 z0=0.3572 z40=0.8251 limit=0.2049",
        notes=(
            "With its printed theta and b the orbit goes to the upper root, not to the lower one "
            "that the text names. The printed limit of y belongs to the upper root too.",
        ),
    ),
    Experiment(
        "4.3.1",
        data="0 -0.01 0.16 0.37 0.46",
        weights="0.6 0.5 1.7 -0.1 0.15",
        printed="theta=2 b=0.1 solutions=3 z40=0.79 limit=0.58",
        corrected="theta=2.000 b=0.100 solutions=3 z0=0.9586 z40=0.9663 limit=0.4798",
        notes=("The orbit does go to the upper root, as the text says.",),
    ),
    Experiment(
        "4.3.2",
        data="0 -0.01 0.16 0.37 0.46",
        weights="-1.2 -3 -1.6 -0.1 -0.2",
        printed="theta=2 b=0.1 solutions=3 z40=-0.86 limit=1.03",
        corrected="theta=2.000 b=0.100 solutions=3 z0=-0.8702 z40=-0.9460 limit=1.0352",
        notes=(
            "A narrow miss: rounding explains each printed value, but not all of them at once. "
            "If the printed z40 is a slip for z0, it explains them all. The orbit does go to the "
            "lower root, as the text says.",
        ),
    ),
    Experiment(
        "4.4",
        data="0 0.15 0.3 0.45 0.58",
        weights="-0.96 -0.95 0.13 0.24 0.08",
        printed="theta=1.04 b=-0.15 solutions=1 limit=0.93",
    ),
    Experiment(
        "4.5",
        data="0.95 0.98 1 0.98 0.95",
        weights="-0.49 -0.58 -0.07 0.67 -0.2",
        printed="theta=0.21 b=-0.6 solutions=1 limit=0.97",
        notes=("The remark that the forecast is the data's mean, 0.972, fits these weights.",),
    ),
    Experiment(
        "4.6",
        data="-0.95 -0.98 -1 -0.98 -0.95",
        weights="-0.32 -0.55 -0.14 -0.58 0.28",
        printed="theta=0.06 b=-0.47 solutions=1 limit=-0.97",
        corrected="theta=0.036 b=0.599 solutions=1 z0=0.6139 z40=0.5503 limit=-0.7561",
        notes=(
            "The remark that the forecast is the data's mean, -0.972, does not fit these weights. "
            "They may be misprinted: those of case 4.5, with both biases negated, give -0.97.",
        ),
    ),
    Experiment(
        "4.7",
        data="1 -1 1 -1 1",
        weights="0.5 11.74 -5.15 0 2.48",
        printed="theta=0.71 b=2.48 solutions=1 limit=0.5",
    ),
)


def as_printed(case: Experiment) -> Finding:
    """Mark each printed result, then ask whether one set of weights gives them all."""
    printed, steps = _read(case.printed), [_recomputed_row(case)]
    for value in case.marks:
        shown = f", by {listed(value.weights)}" if value.weights else ""
        steps.append(f"Printed {value.name} = {value.value}: {value.mark}{shown}.")
    if case.rounding.agrees(printed):
        return Finding(True, steps)
    joint = case.rounding.explain(printed)
    box = {name: f"{text} +- {half_unit(text)}" for name, text in case.rounding.weights.items()}
    return Finding(
        joint.holds, [*steps, *joint.steps], box if joint.holds is False else joint.witness
    )


def as_corrected(case: Experiment) -> Finding:
    """Check the corrected row against the printed weights themselves, to its last digit."""
    return Finding(case.rounding.agrees(_read(case.corrected)) or None, [_recomputed_row(case)])


def claims_of(case: Experiment) -> Iterator[Claim]:
    """The case as printed and, if it has one, its correction."""
    setting = f"on the data {', '.join(case.rounding.data)}"
    weights, place = listed(case.rounding.weights), f"section {case.id}"
    yield Claim(
        f"case-{case.id}",
        f"Weights that round to {weights} give, {setting}: {listed(_read(case.printed))}.",
        [Certificate("All weights that round to the printed ones.", lambda: as_printed(case))],
        title=f"The printed results of case {case.id} follow from its weights",
        source=SOURCE,
        place=place,
        expected="refuted" if case.corrected else "proved",
        notes=case.notes,
        uses=[solutions.theorem_3, solutions.theorem_4],
    )
    if case.corrected:
        row = listed(_read(case.corrected))
        yield Claim(
            f"case-{case.id}/corrected",
            f"The weights {weights} give, {setting} and to the digits shown: {row}.",
            [Certificate("The row recomputed in Arb.", lambda: as_corrected(case))],
            title=row,
            source=SOURCE,
            place=place,
            uses=[solutions.theorem_3, solutions.theorem_4],
        )


def recomputed_cases(seed: int = 0) -> tuple[Case, ...]:
    """The ten rows as recomputed, each with its printed values marked and a retraining."""
    return tuple(_recomputed(case, seed) for case in EXPERIMENTS)


def retrain(data: tuple[float, ...], seed: int = 0) -> Retraining:
    """Minimise the paper's error E on these data by Levenberg-Marquardt, from random starts."""
    from rnnproofs import training

    example = training.Example(data[:-1], data[1:])
    trained = training.train(
        networks.scalar().randomised(seed), example, restarts=RESTARTS, seed=seed
    )
    fits = [each for each, loss in zip(trained.networks, trained.losses) if loss < EXACT_FIT]
    late = [value for network in fits for value in _late_forecasts(network, data)]
    limits = (min(late), max(late)) if late else None
    return Retraining(trained.loss, _values(trained.network), RESTARTS, len(fits), limits)


def _recomputed(case: Experiment, seed: int) -> Case:
    data = tuple(map(float, case.rounding.data))
    network = networks.scalar(*map(float, case.weights.split()))
    row = {name: float(ball) for name, ball in case.rounding.recomputed().items()}
    errors = networks.simulate(network, data[:-1])[0].ravel() - data[1:]
    return Case(
        case.id,
        data,
        _values(network),
        row["theta"],
        row["b"],
        int(row["solutions"]),
        row["z0"],
        row["z40"],
        _late_forecasts(network, data)[0],
        float(np.sum(errors**2)),
        case.marks,
        retrain(data, seed),
    )


def _late_forecasts(network: networks.Network, data: tuple[float, ...]) -> list[float]:
    """The limit of y after the data, or the two values of its cycle."""
    loop = symbolic.closed_loop(network.weights)
    (z0,) = networks.simulate(network, data)[1]
    limits = scalar.limit(str(loop.theta), str(loop.b), z0)
    return [float(loop.output.subs(symbolic.notation.z, z)) for z in limits]


def _values(network: networks.Network) -> dict[str, float]:
    return {name: network.weights[name].item() for name in WEIGHTS}


def _recomputed_row(case: Experiment) -> str:
    row = {name: f"{float(ball):.5g}" for name, ball in case.rounding.recomputed().items()}
    return f"The printed weights give {listed(row)}."


def _read(row: str) -> Numbers:
    return dict(pair.split("=") for pair in row.split())


cases = [claim for case in EXPERIMENTS for claim in claims_of(case)]
