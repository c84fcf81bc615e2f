"""The one way that this project compiles a loop."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from .progress import report
from .timing import one_off

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# No "nnan" or "ninf": the loops use infinity as a sentinel and NaN as a missing value.
_FAST_SUMS = {"reassoc", "contract", "nsz"}
_OPTIONS = {"nogil": True, "fastmath": _FAST_SUMS, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile with numba: cached on disk, free of the GIL, and allowed to reorder sums."""
    try:
        dispatcher = numba.jit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written to.
        dispatcher = numba.jit(**_OPTIONS)(function)
    return cast("Callable[Parameters, Result]", dispatcher)


def inlined(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """For a small helper of compiled loops, which becomes part of each caller."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast("Callable[Parameters, Result]", numba.jit(**options)(function))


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
        if function.__module__.startswith(__package__):
            report(f"Compiling {function.__name__.strip('_').replace('_', ' ')} (first run only)")

    def on_end(self, ended: Any) -> None:
        pass


class _LoadingIsOneOff(event.Listener):  # type: ignore[misc]
    """numba holds its compiler lock both to compile and to load from its cache."""

    def on_start(self, started: Any) -> None:
        one_off.__enter__()

    def on_end(self, ended: Any) -> None:
        one_off.__exit__()


event.register("numba:compiler_lock", _LoadingIsOneOff())
event.register("numba:compile", _CompilationNotice())
