"""How kernels are compiled: on first use, once, and with a word to the user."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit, typeof
from numba.core import event
from numba.core.caching import FunctionCache

from rnnproofs.support import notice

# Numba checks a cached function against its own file only, though it holds copies of its callees.
SOURCES = "vectors program examples sweeps descent backpropagation sensitivities kalman marquardt"
_STAMP = crc32(
    b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in SOURCES.split())
)


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, which takes over a second.
        # Kernels that allocate nothing run without them.
        with suppress(OSError):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk only costs another compilation
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any], inner: bool = False) -> Callable[..., Any]:
    """Compile a function that allocates nothing, and cache it where a folder can be written."""
    function.__qualname__ += f"_{_STAMP:08x}"  # which names its files in the cache
    wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": inner}
    dispatcher = njit(_nrt=False, error_model="numpy", **wrappers)(function)
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return dispatcher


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
