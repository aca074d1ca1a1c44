"""Where parallel work runs: in local processes, or on an existing Dask cluster."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from threading import Thread
from time import sleep

from rnnproofs.support import InputError, require

MAX_JOBS = 256
CONNECTION_SECONDS = 10


def cores() -> int:
    """How many cores this process may use."""
    from loky import cpu_count

    return cpu_count()


@contextmanager
def workers(jobs: int | None = 1, scheduler: str | None = None) -> Iterator[Executor | None]:
    """An executor for `jobs` processes or the scheduler's cluster. None means: work in place."""
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be between 1 and {MAX_JOBS}, not {jobs}.")
    if scheduler is not None:
        with _cluster(scheduler) as executor:
            yield executor
    elif jobs is None or jobs == 1:
        yield None
    else:
        with _processes(jobs) as executor:
            yield executor


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    # Unlike multiprocessing's, loky's workers do not rerun the user's script, and can be stopped.
    from loky import ProcessPoolExecutor
    from threadpoolctl import threadpool_limits

    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    executor = ProcessPoolExecutor(jobs, initializer=_start_worker, env=one_thread)
    try:
        # Idle BLAS threads of this process would spin on the workers' cores.
        with threadpool_limits(1):
            yield executor
    finally:
        executor.shutdown(kill_workers=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and stop when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        sleep(1)
    os._exit(1)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECTION_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The cluster has no workers. Start one with `dask worker {address}`."
            ) from error
        yield client.get_executor(pure=False)
