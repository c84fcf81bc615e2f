"""The one way that this project compiles a loop.

With NUMBA_DISABLE_JIT=1 nothing is compiled, so that a debugger can step through everything. Loops then run as
plain Python, and those that cannot, because they use SIMD types, give way to their numpy twins.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np
from numba.core import config, event

from ..progress import report
from .compile_cache import SourceKeyedCache
from .timing import one_off

_OPTIONS = {
    "nogil": True,
    # Sums may be reordered, which vectorising them needs. "nnan" and "ninf" are left out, because the loops use
    # infinity as a sentinel and NaN as a missing value.
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",  # Dividing by zero gives infinity, with no test before each division.
    "no_cfunc_wrapper": True,
}
_INLINED_OPTIONS = {
    **_OPTIONS,
    "forceinline": True,
    "no_cpython_wrapper": True,
    "_nrt": False,  # No reference counting of the arguments, and so no new arrays either.
}


def compiled[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile with numba: cached on disk, free of the GIL, and allowed to reorder sums."""
    if config.DISABLE_JIT:
        # Machine code wraps integers round and reaches infinity without a warning, and the loops rely on both.
        return np.errstate(all="ignore")(function)
    dispatcher = numba.jit(**_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # With nowhere to keep a cache, every run compiles.
        dispatcher._cache = SourceKeyedCache(function)
    return cast("Callable[Parameters, Result]", dispatcher)


def compiled_twin_of[Function: Callable[..., Any]](plain: Function) -> Callable[[Function], Function]:
    """Like `compiled`, for a quick version of the numpy function `plain`, which runs instead if numba is off."""

    def decorate(function: Function) -> Function:
        return cast("Function", compiled(plain if config.DISABLE_JIT else function))

    return decorate


def inlined[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """For a small helper that becomes part of each compiled caller. Python code cannot call it."""
    return cast("Callable[Parameters, Result]", numba.jit(**_INLINED_OPTIONS)(function))


@inlined
def scramble(state: Any, value: Any) -> np.uint64:
    """Mix two integers into 64 well-spread bits (the SplitMix64 finaliser), for hashes and random draws."""
    bits = (np.uint64(state) * np.uint64(0xD1342543DE82EF95) + np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """Says why the first run pauses."""

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if function.__module__.startswith(__package__.partition(".")[0]):
            report(f"Compiling {function.__name__.strip('_').replace('_', ' ')} (first run only)")

    def on_end(self, ended: Any) -> None:
        pass


class _LoadingIsOneOff(event.Listener):  # type: ignore[misc]
    """Stops the stopwatches while numba holds its compiler lock, which it does to compile and to load from a cache."""

    def on_start(self, started: Any) -> None:
        one_off.__enter__()

    def on_end(self, ended: Any) -> None:
        one_off.__exit__()


event.register("numba:compiler_lock", _LoadingIsOneOff())
event.register("numba:compile", _CompilationNotice())
