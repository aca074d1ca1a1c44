"""The report of `fit`: the answer, why, whether the model is any good, and what to try."""

from typing import TYPE_CHECKING

import numpy as np

from rnnproofs import __version__
from rnnproofs.networks import Floats
from rnnproofs.reports import fate
from rnnproofs.reports.classify import COUNTS, HYPOTHESES
from rnnproofs.reports.document import REAL_ARITHMETIC, Block, Document, Items, Section, Table, Text
from rnnproofs.reports.findings import counted, digits_for, joined
from rnnproofs.reports.fit_figures import figures
from rnnproofs.results.fit import DISAGREEMENT, Fit, OneUnit

if TYPE_CHECKING:
    from rnnproofs.training.forecasting import Errors

SHOWN_STEPS = 5
MOST_STEPS = 200

# Errors within this share of each other are a tie.
TIE = 0.01


def describe(fit: Fit) -> Document:
    """The fit in words, tables and figures."""
    series, trained = fit.series, fit.forecaster
    blocks: list[Block] = [Text(fate.sentence(fit.analysis), strong=True)]
    if trained.interrupted:
        blocks.append(Text("Interrupted: these are the best weights so far.", strong=True))
    method = (
        f"Trained the {fit.network} network ({counted(trained.hidden, 'hidden unit')}) by "
        f"{trained.rule} on the first {trained.split:,} rows, from "
        f"{counted(trained.restarts, 'start')}. Sum of squared one-step errors: {fit.loss:.6g}."
    )
    steps = ", ".join(_row(row, fit) for row in fit.forecast[:SHOWN_STEPS])
    blocks.append(Items([series.summary, *series.notes, method, f"The forecast begins {steps}."]))
    blocks += figures(fit)
    why = _theory(fit.one_unit, fit) if fit.one_unit else []
    why += [*fate.explanation(fit.analysis), *_extrapolation(fit), *_dissent(fit)]
    blocks += [Section("Why", [Items(why)])] if why else []
    blocks.append(Section("Is the model any good?", _quality(fit)))
    if remedies := _cycle_advice(fit) + _remedies(fit):
        blocks.append(Section("What to try", [Items(remedies)]))
    blocks += _details(fit)
    saved = f"Wrote {', '.join(fit.files)}. " * bool(fit.files)
    blocks.append(
        Text(f"{saved}{REAL_ARITHMETIC} rnnproofs {__version__}, seed {fit.analysis.seed}.")
    )
    return Document(f"Forecast of {', '.join(series.columns)}", blocks)


def _level(value: float, fit: Fit, column: int = 0) -> str:
    """A value in the data's units, with the digits that tell it from its neighbours."""
    return f"{value:.{digits_for(value, fit.analysis.setting.tolerance[column])}g}"


def _row(values: Floats, fit: Fit) -> str:
    return joined(_level(value, fit, column) for column, value in enumerate(values))


def _theory(unit: OneUnit, fit: Fit) -> list[str]:
    cycle = " and a 2-cycle" * (fit.fate.kind == "cycle")
    digits = digits_for(1, abs(abs(unit.theta) - 1) or 1)
    lines = [
        f"Fed its own output, the unit follows z -> tanh(theta z + b), with theta = "
        f"{unit.theta:.{digits}g} and b = {unit.b:.6g}. This is the case of {unit.theorem} "
        f"({HYPOTHESES[unit.theorem]}): the map has {COUNTS[unit.solutions]}{cycle}."
    ]
    if unit.other_limit is not None and unit.boundary is not None:
        side = "above" if unit.other_limit > unit.boundary else "below"
        lines.append(
            f"There is another basin: a forecast that began {side} {_level(unit.boundary, fit)} "
            f"would settle at {_level(unit.other_limit, fit)} instead."
        )
    arma = unit.arma
    if arma.gap is None:
        closeness = f"That form is meaningless here, because abs(w3) = {abs(arma.ma):.6g} >= 1."
    else:
        closeness = f"On this data the two differ by up to {arma.gap:.3g} (bound {arma.bound:.3g})."
    digits = digits_for(np.nanmax(abs(fit.series.values)), fit.analysis.setting.tolerance[0])
    terms = f"{arma.constant:.{digits}g} + {arma.ar:.{digits}g} x(t) + e(t+1)"
    form = f"{terms} + {arma.ma:.6g} e(t)".replace("+ -", "- ")
    return [*lines, f"Without its tanh it is the ARMA(1,1) model x(t+1) = {form}. {closeness}"]


def _is_beyond_data(fit: Fit) -> bool:
    """Whether the limit lies well outside the values that the network has seen."""
    if not fit.fate.limit:
        return False
    limit, rows = np.mean(fit.fate.limit, axis=-1), fit.series.filled
    beyond = np.maximum(limit - rows.max(axis=0), rows.min(axis=0) - limit)
    return bool((beyond > DISAGREEMENT * np.ptp(rows, axis=0)).any())


def _extrapolation(fit: Fit) -> list[str]:
    return [
        "The data say little about a level that they never reached. The proof is about this "
        "network, whose units saturate there, and not about your series."
    ] * _is_beyond_data(fit)


def _dissent(fit: Fit) -> list[str]:
    if not len(fit.dissent):
        return []
    endings = list(dict.fromkeys(_ending(low, high, fit) for low, high in fit.dissent))
    return [
        f"The data do not determine this fate. Of {len(fit.forecaster.endings)} restarts that fit "
        f"equally well, {len(fit.dissent)} would end elsewhere. In simulation such a forecast "
        f"{', or '.join(endings[:3])}."
    ]


def _ending(low: Floats, high: Floats, fit: Fit) -> str:
    if not np.isfinite([low, high]).all():
        return "grows without bound"
    if (high - low <= fit.analysis.setting.tolerance).all():
        return f"settles at {_row(low, fit)}"
    return f"keeps moving between {_row(low, fit)} and {_row(high, fit)}"


def _quality(fit: Fit) -> list[Block]:
    holdout, names = fit.holdout, fit.series.columns
    if holdout is None:
        return [
            Text(
                "Not tested: no rows were held out, so the error may flatter the model. By default "
                "a test needs 20 rows, with values in the last fifth and changes before it."
            )
        ]
    header = ["steps ahead", "model", "last value", f"autoregression, order {holdout.order}"]
    tests = [holdout.one_step, holdout.multi_step][: 1 + (holdout.multi_step.steps > 1)]
    rows = [
        [
            f"{name}: " * (len(names) > 1) + ("1" if test.steps == 1 else f"1 to {test.steps}"),
            *(f"{errors[column]:.4g}" for errors in (test.model, test.last_value, test.ar)),
        ]
        for column, name in enumerate(names)
        for test in tests
    ]
    verdicts = [
        _verdict(holdout.one_step, column, fit) + f" for {name}" * (len(names) > 1)
        for column, name in enumerate(names)
    ]
    far = holdout.multi_step
    worse = far.steps > 1 and not (far.model <= (1 + TIE) * far.last_value).all()
    warning = f" Over {far.steps} steps it loses to repeating the last value." * worse
    missing = np.isnan(fit.series.values[-holdout.rows :]).any(axis=1).sum()
    return [
        Text(
            f"One step ahead it {'; it '.join(verdicts)}.{warning} Root mean squared errors on the "
            f"last {counted(holdout.rows, 'row')}{f' ({missing} missing)' * bool(missing)}, which "
            "were held out:"
        ),
        Table(header, rows),
    ]


def _verdict(errors: "Errors", column: int, fit: Fit) -> str:
    error = errors.model[column]
    if error < 1e-3 * fit.analysis.setting.tolerance[column]:
        return "is all but exact"
    last_value, ar = (_against(error, other[column]) for other in (errors.last_value, errors.ar))
    if last_value == ar:
        return f"{ar} both baselines"
    return f"{last_value} repeating the last value and {ar} a linear autoregression"


def _against(error: float, other: float) -> str:
    if abs(error - other) <= TIE * other:
        return "ties with"
    return "beats" if error < other else "loses to"


def _cycle_advice(fit: Fit) -> list[str]:
    if not fit.period or fit.period <= 2:
        return []
    seen = f"The series seems to repeat every {fit.period:,} steps"
    if fit.one_unit:
        return [
            f"{seen}, but one unit can only settle or alternate. "
            "Try --network narx, or --network elman --hidden 8."
        ]
    lost = f"{seen}, and the forecast loses that. Try another --network, or more --hidden units."
    return [lost] * (fit.fate.kind == "fixed-point")


def _remedies(fit: Fit) -> list[str]:
    movement = fit.analysis.estimates.movement
    if movement and movement.diverges:
        return ["The loop is unstable. Try another --seed or --network."]
    if fit.fate.kind == "undecided" or fit.interrupted:
        return fate.remedies(fit.analysis)
    if _is_beyond_data(fit):
        return ["If the series has a trend, fit its differences or growth rates instead."]
    return [
        "Trust only the first steps, and forecast again as new data arrive. A flat forecast is "
        "not a fault in itself: once the present is forgotten, a level is the best guess."
    ] * (fit.fate.kind == "fixed-point")


def _details(fit: Fit) -> list[Block]:
    rows = [
        [str(step), *(_level(value, fit, column) for column, value in enumerate(row))]
        for step, row in enumerate(fit.forecast[:MOST_STEPS], 1)
    ]
    title = "The forecast" + f", to step {MOST_STEPS}" * (len(fit.forecast) > MOST_STEPS)
    blocks: list[Block] = [
        Section(title, [Table(["step", *fit.series.columns], rows)], folded=True)
    ]
    if fit.one_unit:
        weights = [f"{name} = {value:.15g}" for name, value in fit.one_unit.weights.items()]
        equations = Text("h = tanh(w2 x + w3 h + b_h) and y = w1 h + b_y, in the data's units.")
        blocks.append(Section("The weights", [equations, Items(weights)], folded=True))
    return blocks
