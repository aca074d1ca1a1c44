"""What a network learns from."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rnnproofs.networks import Floats, Network
from rnnproofs.support import InputError

RESET_NONE, RESET_FLAGGED, RESET_ALL = np.arange(3)


@dataclass(frozen=True, eq=False, init=False)
class Example:
    """A sequence: a row of inputs and a row of targets per tick. A NaN target has no error term.

    Before it, each group resets or not by its own flag. `reset=True` resets them all, and
    `reset=False` carries the whole state over from the example before.
    """

    inputs: Floats
    targets: Floats
    reset: bool | None

    def __init__(self, inputs: ArrayLike, targets: ArrayLike, reset: bool | None = None) -> None:
        object.__setattr__(self, "inputs", as_rows(inputs, "inputs"))
        object.__setattr__(self, "targets", as_rows(targets, "targets"))
        object.__setattr__(self, "reset", reset)
        if reset not in (True, False, None):
            raise InputError(f"An example's reset is True, False or None, not {reset!r}.")
        if len(self.inputs) != len(self.targets):
            raise InputError(
                f"An example has {len(self.inputs)} ticks of inputs but {len(self.targets)} of "
                "targets. Give NaN as the target of a tick that has none."
            )
        if not np.isfinite(self.inputs).all():
            raise InputError(
                "The inputs hold NaN or infinity. Fill them in: only a target may be missing."
            )
        if np.isinf(self.targets).any():
            raise InputError("The targets hold infinity. Use NaN for a tick that has no target.")


Examples = Example | Iterable[Example]


class Stream(NamedTuple):
    """Examples laid end to end, with where each starts and what is reset before it."""

    inputs: Floats
    targets: Floats
    starts: NDArray[np.int64]
    resets: NDArray[np.int64]

    @property
    def longest(self) -> int:
        """The ticks of the longest example."""
        return int((self.starts[1:] - self.starts[:-1]).max())


def as_rows(values: ArrayLike, what: str) -> Floats:
    """A copy with one row per tick. A flat sequence is one unit."""
    try:
        rows = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be numbers, in rows of equal length.") from error
    if rows.ndim not in (1, 2):
        raise InputError(
            f"The {what} have shape {rows.shape}, but need a row per tick and a column per unit. "
            "Give several sequences as a list of examples."
        )
    return rows.reshape(-1, 1) if rows.ndim == 1 else rows


def join(network: Network, examples: Examples, continuous: bool = False) -> Stream:
    """Check that the examples suit the network, and lay them end to end."""
    if not isinstance(network, Network):
        raise InputError(
            f"Give a Network, not a {type(network).__name__}: the result of a builder, of "
            "`wiring.build`, or a training's `.network`."
        )
    listed = list(examples) if isinstance(examples, Iterable) else [examples]
    if not listed or not all(isinstance(example, Example) for example in listed):
        raise InputError("Give an Example(inputs, targets), or a list of one or more.")
    for example in listed:
        found = example.inputs.shape[1], example.targets.shape[1]
        if found != (network.inputs, network.outputs):
            raise InputError(
                f"The network has {network.inputs} inputs and {network.outputs} outputs, "
                f"but an example has {found[0]} columns of inputs and {found[1]} of targets."
            )
    flagged = RESET_ALL if all(delay.reset for delay in network.delays) else RESET_FLAGGED
    kinds = {None: RESET_NONE if continuous else flagged, True: RESET_ALL, False: RESET_NONE}
    starts = np.array([0, *accumulate(len(example.inputs) for example in listed)])
    resets = np.array([RESET_ALL, *(kinds[example.reset] for example in listed[1:])])
    if len(listed) == 1:
        return Stream(listed[0].inputs, listed[0].targets, starts, resets)
    inputs = np.concatenate([example.inputs for example in listed])
    return Stream(inputs, np.concatenate([example.targets for example in listed]), starts, resets)
