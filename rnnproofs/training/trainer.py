"""Training from several starts, and keeping the best weights whatever happens."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf, isfinite, sqrt
from typing import Any

import numpy as np

from rnnproofs.networks import Floats, Network
from rnnproofs.support import InputError, notice, progress
from rnnproofs.training import rules
from rnnproofs.training.examples import Examples, join
from rnnproofs.training.options import check_options, check_rule
from rnnproofs.training.program import flatten, unflatten
from rnnproofs.training.sweeps import census, evaluate, forward_machine

RULES = tuple(rules.BY_NAME)
SPREAD = 0.5
# A loss this many times both the first loss and that of a silent network counts as divergence.
RUNAWAY = 1e6


@dataclass(frozen=True, eq=False)
class Restart:
    """One run: the loss of its best weights, and the loss at its start and after each pass."""

    loss: float
    history: tuple[float, ...] = field(repr=False)
    diverged: bool
    _score: float = field(repr=False)
    _wiring: Network = field(repr=False)
    _best: Floats = field(repr=False)
    _last: Floats = field(repr=False)

    @cached_property
    def network(self) -> Network:
        """The network with this run's best weights."""
        return _with_vector(self._wiring, self._best)

    @cached_property
    def last(self) -> Network:
        """The network after the last pass that did not diverge."""
        return _with_vector(self._wiring, self._last)


@dataclass(frozen=True, eq=False)
class Training:
    """What `train` found. Every loss is the plain sum of squared errors on the examples."""

    rule: str
    best: Restart
    restarts: tuple[Restart, ...] = field(repr=False)
    interrupted: bool

    @property
    def network(self) -> Network:
        """The best network of any restart."""
        return self.best.network

    @property
    def loss(self) -> float:
        """That network's loss."""
        return self.best.loss

    @property
    def history(self) -> tuple[float, ...]:
        """The best restart's loss at its start and after each pass."""
        return self.best.history

    @property
    def networks(self) -> tuple[Network, ...]:
        """The best network of each restart that ran."""
        return tuple(restart.network for restart in self.restarts)

    @property
    def losses(self) -> tuple[float, ...]:
        """The loss of each of those."""
        return tuple(restart.loss for restart in self.restarts)

    @property
    def diverged(self) -> bool:
        """Whether some restart's loss ran away."""
        return any(restart.diverged for restart in self.restarts)


def train(
    network: Network,
    examples: Examples,
    rule: str = "lm",
    *,
    restarts: int = 1,
    seed: int = 0,
    passes: int | None = None,
    goal: float | None = None,
    validation: Examples | None = None,
    continuous: bool = False,
    method: Callable[..., rules.Run] | None = None,
    **options: Any,
) -> Training:
    """Lower the sum of squared errors by one of RULES, from each of `starting_points`.

    A restart makes at most `passes` passes over the examples, and all training stops once the loss
    is within `goal`. The weights kept are those with the least loss (plus the penalty, if there
    is `decay`), or the least loss on `validation` if that is given. `continuous` carries the state
    from each example into the next. Ctrl-C returns the best so far, marked `interrupted`.
    `options` are the rule's own, listed in docs/training.md. `method` replaces the rule's general
    form by one that is made for this network.
    """
    check_rule(rule, options)
    check_options(restarts=restarts, seed=seed, passes=passes, goal=goal)
    stream = join(network, examples, continuous)
    scored, silent = census(stream.targets)
    if not scored:
        raise InputError("There is nothing to learn from: no tick has a target.")
    if not network.trainable:
        raise InputError("There is nothing to train: the network has no weight that is not frozen.")
    if passes is None:
        passes = rules.default_passes(rule, network, stream, options.get("online", True))
    run = (method or rules.BY_NAME[rule])(rules.Lesson(network, stream, passes), **options)
    score = _scorer(network, validation, continuous, options.get("decay", 0))
    keepers: list[_Keeper] = []
    interrupted = False
    try:
        with (
            progress(f"Training ({rule})", restarts * (passes + 1)) as show,
            np.errstate(all="ignore"),
        ):
            for number, weights in zip(range(restarts), _starts(network, seed)):
                keeper = _Keeper(weights, score, silent)
                keepers.append(keeper)
                for done, loss in enumerate(run(weights), number * (passes + 1) + 1):
                    show(done)
                    if not keeper.note(loss) or (goal is not None and loss <= goal):
                        break
                if goal is not None and keeper.history[-1] <= goal:
                    break
    except KeyboardInterrupt:
        if not (keepers and keepers[0].history):
            raise
        interrupted = True
    finished = tuple(keeper.finish(network) for keeper in keepers if keeper.history)
    if runaways := sum(restart.diverged for restart in finished):
        notice(
            f"Training by {rule} diverged in {runaways} of {len(finished)} restarts; the best "
            "weights before that are kept. Scale the data to about 1, or take smaller steps."
        )
    return Training(rule, min(finished, key=lambda restart: restart._score), finished, interrupted)


def starting_points(network: Network, restarts: int, seed: int = 0) -> list[Network]:
    """Where `train` starts: at the network's own weights unless all are zero, then at random."""
    return [
        _with_vector(network, start) for _, start in zip(range(restarts), _starts(network, seed))
    ]


def _starts(network: Network, seed: int) -> Iterator[Floats]:
    own = flatten(network)
    if own.any():
        yield own
    tensors = [network.weights[name] for name in network.trainable]
    spreads = [SPREAD / sqrt(tensor.shape[-1]) for tensor in tensors]
    spread = np.repeat(spreads, [tensor.size for tensor in tensors])
    generator = np.random.default_rng(seed)
    while True:
        yield spread * generator.standard_normal(len(spread))


def _with_vector(network: Network, vector: Floats) -> Network:
    return replace(network, weights={**network.weights, **unflatten(network, vector)})


def _scorer(
    network: Network, validation: Examples | None, continuous: bool, decay: float
) -> Callable[[Floats, float], float]:
    """What the best weights minimise, from the weights and their loss."""
    if validation is not None:
        stream = join(network, validation, continuous)
        if not census(stream.targets)[0]:
            raise InputError(
                "The validation examples have no target. Give some, or leave them out."
            )
        machine = forward_machine(network, stream)
        return lambda weights, loss: evaluate(machine, stream, weights, False)
    return partial(rules.penalised, decay)


class _Keeper:
    """Watches one run's weights."""

    def __init__(self, weights: Floats, score: Callable[[Floats, float], float], silent: float):
        self.weights, self.score, self.silent = weights, score, silent
        self.history: list[float] = []
        self.last = weights.copy()
        # One tuple, so that Ctrl-C cannot part the weights from their loss.
        self.best = (inf, inf, self.last)
        self.diverged = False

    def note(self, loss: float) -> bool:
        """Record the loss of the present weights, and say whether the run may go on."""
        self.history.append(loss)
        self.diverged = not (
            isfinite(loss)
            and loss <= RUNAWAY * (self.history[0] + self.silent)
            and isfinite(self.weights.dot(self.weights))
        )
        if not self.diverged:
            self.last = self.weights.copy()
            score = self.score(self.last, loss)
            if score < self.best[0] or len(self.history) == 1:
                self.best = (score if isfinite(score) else inf, loss, self.last)
        return not self.diverged

    def finish(self, network: Network) -> Restart:
        score, loss, best = self.best
        return Restart(loss, tuple(self.history), self.diverged, score, network, best, self.last)
