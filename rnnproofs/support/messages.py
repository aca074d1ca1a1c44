"""Progress and notices. They go to standard error, so that standard output stays a result."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import parent_process
from threading import Lock

_showing = Lock()


def notice(text: str) -> None:
    """Tell the user something that is not part of the result."""
    print(text, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, and yield a function that takes the amount done so far.

    Only the outermost bar of the main process is shown.
    """
    if not sys.stderr.isatty() or parent_process() or not _showing.acquire(blocking=False):
        yield lambda done: None
        return
    try:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda done: bar.update(task, completed=done)
    finally:
        _showing.release()
