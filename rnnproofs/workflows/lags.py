"""Models that take their window as the features of one step, as in Keras's input_shape=(1, N)."""

from dataclasses import replace

import numpy as np

from rnnproofs.networks import INPUT, Model, Sketch
from rnnproofs.support import InputError


def with_lags(model: Model, window: int | None) -> Model:
    """The model as one that reads a value at a time, if it takes N lags and the window is N.

    Its inputs might as well be N different series, so the window must be given.
    """
    network, lags = model.network, model.network.inputs
    if model.window != 1 or network.outputs != 1 or lags == 1:
        return model
    if window != lags:
        raise InputError(
            f"The network reads one step of {lags} inputs and gives 1 output. If those are the "
            f"last {lags} values of one series, oldest first, give --window {lags}. Otherwise the "
            "loop cannot be closed: hold the input instead (--loop hold --input ...)."
        )
    sketch = Sketch(1)
    row = sketch.copy("lags", [sketch.previous("recent", lags - 1), INPUT])
    sketch.copy("recent", [row], range(1, lags))
    reset = {
        delay.target: sketch.constant(f"{delay.target}@start", np.full(delay.size, delay.initial))
        for delay in network.delays
    }
    output = sketch.inline(network, "@lags", reset | {INPUT: row})[network.output]
    description = f"the last {lags} values as one step of {model.description}"
    return replace(model, network=sketch.build(output), description=description, window=lags)
