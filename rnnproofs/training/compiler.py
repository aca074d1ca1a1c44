"""How kernels are compiled: on first use, once, and with a word to the user."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit, typeof
from numba.core import event

from rnnproofs.support import notice

# Numba checks a cached function against its own file only, though it holds copies of its callees.
SOURCES = "vectors program examples sweeps descent backpropagation sensitivities kalman marquardt"
_STAMP = crc32(
    b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in SOURCES.split())
)


def kernel(function: Callable[..., Any], inner: bool = False) -> Callable[..., Any]:
    """Compile a function that allocates nothing, and cache it where a folder can be written."""
    function.__qualname__ += f"_{_STAMP:08x}"
    options = {
        "_nrt": False,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        "no_cpython_wrapper": inner,
    }
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that only other kernels call, which compiles sooner."""
    return kernel(function, inner=True)


def direct(function: Any, *arguments: Any) -> Callable[..., Any]:
    """A kernel that will only get arguments of these types, so that no call needs to check them."""
    if not function.overloads:
        function.compile(tuple(map(typeof, arguments)))
    (compiled,) = function.overloads.values()
    return compiled.entry_point


@cache
def _announce() -> None:
    notice("Compiling the training kernels. This takes some seconds, and the result is cached.")


class _Announcer(event.Listener):
    """Hears of real compilations only, never of a load from the cache."""

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith(__package__):
            _announce()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
