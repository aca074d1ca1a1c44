"""The proof of completeness on workers, under Ctrl-C, and at its limits of size."""

from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import count

import numpy as np
import pytest

import rnnproofs
from rnnproofs.certificates import ArbBalls
from rnnproofs.certificates.cover import Cover
from rnnproofs.certificates.findings import Examiner
from rnnproofs.certificates.fixed_points import check_fixed_points
from rnnproofs.dynamics import completion, exploring, fixed_points
from rnnproofs.workflows.problem import pose
from rnnproofs.workflows.solving import solve
from rnnproofs.workflows.workers import workers
from tests.dynamics.rooted import driven, many_roots, plain, random_weights, searched

CROWDED = many_roots(4, 0)
OPTIONS = {"input": [0], "only": "fixed-points", "budget": 600}


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(completion, "TASK_BOXES", 4)
    monkeypatch.setattr(completion, "SPELL", 0)


class Relay(Executor):
    """Counts the tasks with boxes, and waits for each, so that no test depends on timing."""

    def __init__(self, executor=None, breaks_at=None):
        self.executor, self.breaks_at, self.tasks = executor, breaks_at, 0

    def submit(self, function, *arguments):
        self.tasks += bool(arguments)
        future = Future()
        if self.tasks == self.breaks_at:
            future.set_exception(BrokenExecutor())
        elif self.executor:
            future.set_result(self.executor.submit(function, *arguments).result())
        else:
            future.set_result(function(*arguments))
        return future


def assert_one_complete_certificate(executor):
    analysis = solve(pose(driven(*CROWDED), **OPTIONS), executor)
    assert executor.tasks > 2 and analysis.complete and len(analysis.fixed_points) == 81
    assert rnnproofs.recheck(analysis.certificate).accepted


def test_tasks_give_one_certificate():
    assert_one_complete_certificate(Relay())


def test_a_dead_worker_loses_nothing(capsys):
    assert_one_complete_certificate(Relay(breaks_at=3))
    assert "worker has died" in capsys.readouterr().err


@pytest.mark.slow
def test_local_processes_give_one_certificate():
    with workers(2) as executor:
        assert_one_complete_certificate(Relay(executor))


@pytest.mark.slow
def test_a_cluster_gives_one_certificate():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **local) as cluster,
        workers(scheduler=cluster.scheduler_address) as executor,
    ):
        assert_one_complete_certificate(Relay(executor))


@pytest.mark.parametrize(
    ("owner", "method", "call"),
    [(Cover, "accept", 0), (Cover, "accept", 4), (Examiner, "census", 0)],
)
def test_ctrl_c_keeps_a_valid_proof(monkeypatch, owner, method, call):
    original, calls = getattr(owner, method), count()

    def interrupted(*arguments):
        if next(calls) == call:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(owner, method, interrupted)
    analysis = rnnproofs.analyze(driven(*CROWDED), **OPTIONS)
    assert analysis.interrupted and analysis.fixed_points
    assert analysis.complete == (owner is Examiner)
    assert rnnproofs.recheck(analysis.certificate).accepted


@pytest.mark.parametrize(
    ("module", "limit"),
    [(completion, "MAX_EVIDENCE"), (completion, "MAX_OWED"), (exploring, "MAX_ENTRIES")],
)
def test_a_limit_of_size_ends_the_proof_with_a_notice(monkeypatch, capsys, module, limit):
    monkeypatch.setattr(module, limit, 100)
    analysis = rnnproofs.analyze(driven(*CROWDED), **OPTIONS)
    assert analysis.fixed_points and not analysis.complete
    assert "limit of size" in capsys.readouterr().err
    assert rnnproofs.recheck(analysis.certificate).accepted


def test_a_long_proof_that_excludes_little_is_not_kept(monkeypatch):
    monkeypatch.setattr(completion, "MAX_EVIDENCE", 5000)
    monkeypatch.setattr(fixed_points, "LONG_PROOF", 1000)
    closed = plain(*random_weights(12, 0))
    evidence = searched(closed).evidence()
    ((lower, upper),) = check_fixed_points(closed, evidence, ArbBalls).undecided
    assert evidence["rounds"] == [] and np.allclose([-lower, upper], 1, atol=0.01)
