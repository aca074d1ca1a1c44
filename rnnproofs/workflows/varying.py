"""One problem across a range of a held input or a weight: `--vary NAME=START:STOP:COUNT`."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

from rnnproofs.networks import Floats
from rnnproofs.support import InputError
from rnnproofs.workflows.problem import Problem

MAX_COUNT = 100_000
_FORM = re.compile(r"(?P<name>(?P<tensor>[^\[=]+)(?P<index>\[[\d,\[\]]+\])?)=(.*):(.*):(\d{1,9})")


@dataclass(frozen=True)
class Variation:
    """The entry `index` of `tensor`, which is a weight's name or "input", and its values."""

    name: str
    tensor: str
    index: tuple[int, ...]
    values: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read NAME=START:STOP:COUNT. The values are evenly spaced, and include both ends."""
        found = _FORM.fullmatch(text.replace(" ", "")) if len(text) < 1000 else None
        try:
            start, stop = map(Decimal, found.group(4, 5) if found else ("nan", "nan"))
            finite = math.isfinite(start) and math.isfinite(stop)
        except (ArithmeticError, ValueError):
            finite = False
        if not (found and finite):
            raise InputError(
                f"Cannot read --vary {text!r:.80}. Write NAME=START:STOP:COUNT, as in "
                "'input[0]=-1:1:21' or 'rnn.bias_hh_l0[3]=0:2:11'."
            )
        count = int(found[6])
        if not 1 <= count <= MAX_COUNT:
            raise InputError(f"--vary takes 1 to {MAX_COUNT:,} values, not {count}.")
        values = (float(start + (stop - start) * k / max(count - 1, 1)) for k in range(count))
        index = tuple(map(int, re.findall(r"\d+", found["index"] or "")))
        return cls(found["name"], found["tensor"], index, tuple(dict.fromkeys(values)))

    def applied(self, problem: Problem, value: float) -> Problem:
        """The problem with the entry set to this value."""
        if self.tensor == "input":
            if problem.input is None:
                raise InputError("Only a held input can vary. Give --loop hold and --input.")
            return replace(problem, input=self._changed(problem.input, value))
        network = problem.model.network
        if self.tensor not in network.weights:
            names = ", ".join(network.weights)
            raise InputError(f"--vary: no weight is named {self.tensor}. There are: {names}.")
        changed = {self.tensor: self._changed(network.weights[self.tensor], value)}
        return replace(problem, model=replace(problem.model, network=network.with_weights(changed)))

    def _changed(self, tensor: Floats, value: float) -> Floats:
        index = (0,) * tensor.ndim if tensor.size == 1 and not any(self.index) else self.index
        if len(index) != tensor.ndim or any(k >= size for k, size in zip(index, tensor.shape)):
            raise InputError(
                f"--vary: {self.name} is not one entry of {self.tensor}, whose shape is "
                f"{list(tensor.shape)}. Indices count from 0."
            )
        changed = tensor.copy()
        changed[index] = value
        return changed
