"""Testing a claim on examples that Hypothesis generates."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, Verbosity, configuration, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from rnnproofs.claims.claim import Effort
from rnnproofs.claims.outcome import Evidence


class Refutation(AssertionError):
    """Raised by a property's test once it has replayed a failure exactly or in balls."""

    def __init__(self, message: str, witness: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.witness = witness


@dataclass(frozen=True)
class Property:
    """A test, run on keyword arguments drawn from `strategies`.

    The test discards an example with `hypothesis.assume`, and fails by an assertion or by
    returning False. Rounding may cause a failure, so only a Refutation refutes the claim.
    `at_most` caps the number of examples of a costly test; `shrink` simplifies a failing one.
    """

    summary: str
    test: Callable[..., object]
    strategies: Mapping[str, st.SearchStrategy[Any]]
    at_most: int | None = None
    shrink: bool = True

    def examine(self, effort: Effort) -> Evidence:
        """Run the test, counting only the examples that it did not discard."""
        held = 0
        latest: dict[str, Any] = {}

        @seed(effort.seed)
        @settings(
            settings.get_profile("default"),
            max_examples=min(effort.examples, self.at_most or effort.examples),
            phases=[Phase.generate, Phase.shrink] if self.shrink else [Phase.generate],
            database=None,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(st.tuples(*self.strategies.values()))
        def trial(values: tuple[Any, ...]) -> None:
            nonlocal held
            latest.update(zip(self.strategies, values))
            result = self.test(**latest)
            if result is not None and not result:
                raise AssertionError("the test returned False")
            held += 1

        try:
            with _isolated():
                trial()
        except Unsatisfiable:
            pass
        except AssertionError as failure:
            return self._failed(failure, latest)
        if held:
            return Evidence("property", "tested", self.summary, examples=held)
        summary = f"No generated example met the hypotheses, so steer the strategy: {self.summary}"
        return Evidence("property", "undecided", summary, examples=0)

    def _failed(self, failure: AssertionError, example: Mapping[str, object]) -> Evidence:
        values = getattr(failure, "witness", None) or example
        witness = tuple((name, str(value)) for name, value in values.items())
        steps = tuple(str(failure).splitlines())
        if isinstance(failure, Refutation):
            summary = f"A generated example fails, and was replayed: {self.summary}"
            return Evidence("counterexample", "refuted", summary, steps, witness=witness)
        summary = f"An example fails; replay it as a Counterexample to refute: {self.summary}"
        return Evidence("property", "undecided", summary, steps, 0, witness)


@contextmanager
def _isolated() -> Iterator[None]:
    """Keep Hypothesis out of the user's folder, and its examples a function of the seed.

    Left alone it draws constants from whichever local modules happen to be imported.
    """
    scanner = "hypothesis.internal.conjecture.providers.is_local_module_file"
    with (
        TemporaryDirectory() as folder,
        patch(scanner, lambda path: False, create=True),
    ):
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(None)
