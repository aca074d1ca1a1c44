"""A model and the user's options, settled into one problem that can be sent to any worker."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from os import PathLike
from typing import Any

import numpy as np

from rnnproofs.certificates.setting import LOOPS, Setting, close
from rnnproofs.files import read_model, read_series
from rnnproofs.files.reading import Names
from rnnproofs.networks import Floats, Model, Scaling, carried_state, simulate
from rnnproofs.networks.gaps import interpolated
from rnnproofs.support import InputError
from rnnproofs.workflows.lags import with_lags
from rnnproofs.workflows.scaling import CHOICES, scaling_of

BUDGET = 20.0
COMPILED_ROWS = 5000  # Past this, loading Numba to read the series repays itself.
HALVES = ("fixed-points", "fate")
Numbers = str | float | Sequence[float] | Floats | None


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything that an analysis depends on. It holds no path, and it pickles.

    `input` and `history` are in the data's units, and `model.scaling` is None for no scaling.
    `notes` says how the files and the defaults were understood.
    """

    model: Model
    loop: str
    window: int | None
    input: Floats | None
    history: Floats | None
    tolerance: Floats
    only: str | None = None
    budget: float = BUDGET
    seed: int = 0
    notes: tuple[str, ...] = ()

    @cached_property
    def setting(self) -> Setting:
        """The closed loop and its start. A `replace`d problem works them out afresh."""
        network = self.model.network
        scaling = self.model.scaling or Scaling.identity(network.outputs)
        held = self.input if self.input is None else self._to_model(self.input)
        start = close(network, self.loop, self.window, held).initial_state
        if self.history is not None:
            start = self._state_after(self._to_model(interpolated(self.history)))
        elif self.model.state is not None and self.loop != "window":
            start = self.model.state[: len(start)]
        if not np.isfinite(start).all():
            raise InputError("The network overflows on this series. Is --scale right?")
        return Setting(network, self.loop, self.window, held, scaling, start, self.tolerance)

    def _to_model(self, data: Floats) -> Floats:
        return self.model.scaling.to_model(data) if self.model.scaling else data

    def _state_after(self, rows: Floats) -> Floats:
        if self.window is not None:
            return rows[-self.window :].ravel()
        run: Any = simulate
        if len(rows) > COMPILED_ROWS:
            from rnnproofs.training import run
        with np.errstate(all="ignore"):
            outputs, state = run(self.model.network, rows)
        if self.loop == "hold":
            return state
        return carried_state(self.model.network, state, outputs[-1])


def pose(
    model: Any,
    *,
    loop: str | None = None,
    window: int | None = None,
    input: Numbers = None,
    series: Any = None,
    column: Any = None,
    decimal: str | None = None,
    scale: str | None = None,
    activation: str | None = None,
    head_activation: Names = None,
    layers: Names = None,
    only: str | None = None,
    budget: float = BUDGET,
    tolerance: Numbers = None,
    seed: int = 0,
) -> Problem:
    """Read the files and settle the options of `analyze`. What they leave open is asked for."""
    if only not in (None, *HALVES):
        raise InputError(f"--only is fixed-points or fate, not {only!r}.")
    check_budget(budget)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"--seed must be a whole number, 0 or more, not {seed!r}.")
    read = read_model(model, activation=activation, head_activation=head_activation, layers=layers)
    if loop in (None, "window") and input is None:
        read = with_lags(read, window)
    loop, window = _loop(read, loop, window, input is not None)
    held = None if input is None else _numbers(input, "--input", read.network.inputs)
    close(read.network, loop, window, held)
    notes, history = [], None
    if read.window and window != read.window:
        notes.append(f"The file records a window of {read.window}; your options replace it.")
    if series is not None:
        read, history, remarks = _with_series(read, series, column, decimal, window)
        notes += remarks
    elif column:
        raise InputError("--column chooses a column of the series. Give --series too.")
    read = _with_scaling(read, scale, history)
    tolerances = _tolerance(read, tolerance)
    return Problem(read, loop, window, held, history, tolerances, only, budget, seed, (*notes,))


def check_budget(budget: float) -> None:
    """Refuse what is no length of time."""
    if not (isinstance(budget, Real) and 0 <= budget < math.inf):
        raise InputError(f"--budget must be a number of seconds, 0 or more, not {budget!r}.")


def _loop(model: Model, loop: str | None, window: int | None, held: bool) -> tuple[str, int | None]:
    if loop is None:
        recorded = "window" if model.window else None if model.state is None else "carry"
        loop = "hold" if held else "window" if window is not None else recorded
    if loop not in LOOPS:
        raise InputError(
            f"{'The file does not record its loop' if loop is None else f'Unknown loop {loop!r}'}, "
            "and the loop changes the answer. Give --loop window --window N if each prediction "
            "reruns the last N values from a reset state, --loop carry if the state is carried "
            "from step to step, or --loop hold --input VALUES to hold the input constant."
        )
    if window is not None and loop != "window" or held and loop != "hold":
        option = "--input" if held and loop != "hold" else "--window"
        raise InputError(f"{option} does not apply to the {loop} loop. Leave out one of the two.")
    inputs, outputs = model.network.inputs, model.network.outputs
    if loop == "hold" and not held:
        raise InputError(f"The hold loop needs --input, with {inputs} value(s) to hold.")
    if loop != "hold" and outputs > inputs > 0 and outputs % inputs == 0:
        raise InputError(
            f"The loop cannot be closed: there are {outputs} outputs for {inputs} input(s), "
            "like a head that emits many steps at once. Only one-step forecasts are modelled; "
            "--loop hold --input VALUES analyses the network without feeding it back."
        )
    if loop == "window" and window is None:
        if model.window is None:
            raise InputError("The file does not record its window's length. Give --window N.")
        window = model.window
    if window is not None and not (isinstance(window, int | np.integer) and window > 0):
        raise InputError(f"--window must be a positive whole number, not {window!r}.")
    return loop, window and int(window)


def _with_series(
    model: Model, source: Any, column: Any, decimal: str | None, window: int | None
) -> tuple[Model, Floats, list[str]]:
    series = None
    if not column and model.columns and isinstance(source, str | PathLike) and source != "-":
        with suppress(InputError):  # A file without the fitted columns may have only one choice.
            series = read_series(source, model.columns, decimal=decimal)
    series = series or read_series(source, column, decimal=decimal)
    if len(series.columns) != model.network.inputs:
        raise InputError(
            f"The network has {model.network.inputs} input(s), but {len(series.columns)} column(s) "
            "of the series were chosen. Give one --column for each input, in the model's order."
        )
    if series.rows < (window or 1):
        raise InputError(f"The series has {series.rows} rows, fewer than the window of {window}.")
    if model.network.outputs == model.network.inputs:
        extremes = np.array([np.nanmin(series.values, 0), np.nanmax(series.values, 0)])
        model = replace(model, columns=series.columns, data_range=extremes)
    return model, series.values, [series.summary, *series.notes]


def _with_scaling(model: Model, scale: str | None, history: Floats | None) -> Model:
    if scale is None:
        if history is not None and model.scaling is None:
            raise InputError(f"The file does not record how its data were scaled. Give {CHOICES}.")
        return model
    if scale == "none":
        return replace(model, scaling=None)
    if model.network.inputs != model.network.outputs:
        raise InputError(
            "--scale needs a model with as many outputs as inputs. Give --scale none, with the "
            "input and the series already scaled as the model takes them."
        )
    return replace(model, scaling=scaling_of(scale, history, model.network.inputs))


def _tolerance(model: Model, tolerance: Numbers) -> Floats:
    outputs = model.network.outputs
    if tolerance is None:
        spread = np.zeros(outputs) if model.data_range is None else np.ptp(model.data_range, axis=0)
        return np.where(spread > 0, spread, 1.0) / 1000
    values = np.broadcast_to(_numbers(tolerance, "--tolerance", 1, outputs), outputs).copy()
    if values.min() <= 0:
        raise InputError(f"--tolerance must be positive, not {tolerance}.")
    return values


def _numbers(given: Numbers, option: str, *counts: int) -> Floats:
    given = getattr(given, "tolist", lambda: given)()  # a tensor may carry a gradient
    try:
        values = np.array(given.split(",") if isinstance(given, str) else given, float).ravel()
    except (TypeError, ValueError):
        values = np.array([np.nan])
    if not np.isfinite(values).all():
        raise InputError(f"{option} takes finite numbers, as in 0,0.5, and not {given!r:.60}.")
    if len(values) not in counts:
        raise InputError(
            f"{option} has {len(values)} value(s), but the network needs {counts[-1]}."
        )
    return values
