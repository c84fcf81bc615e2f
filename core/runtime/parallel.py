"""Threads for work that releases the GIL: compiled loops and BLAS.

Callers cut work into pieces whose results do not depend on who computes them, so a seed gives
the same result on any number of cores.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, cast

from threadpoolctl import ThreadpoolController

from ..errors import InputError, quoted

WORTH_A_THREAD = 4_000_000
"""Multiply-adds below which waking another thread costs more than it saves."""

_CELLS_IN_CACHE = 100_000
"""Array cells that fit in a core's own cache."""
_PIECES_PER_THREAD = 8
"""More pieces than threads, so that a thread that finishes early finds more to do."""

_nested = ContextVar("nested", default=False)
"""Whether the current code is already one piece of parallel work, and so must start no threads of its own."""


def cores() -> int:
    """The threads that the caller may use: one inside parallel work, else PARELAB_THREADS or all."""
    if _nested.get():
        return 1
    setting = os.environ.get("PARELAB_THREADS", "").strip()
    if setting.lower() in ("", "auto"):
        return _available_cores()
    with suppress(ValueError):
        if int(setting) >= 1:
            return int(setting)
    raise InputError(f"PARELAB_THREADS must be a whole number from 1 up, or auto, but it is {quoted(setting)}.")


def _available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # A container or a job scheduler may allow only some of the cores.
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_one_core[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """`function(*arguments)`, with all the parallel work inside it done by the calling thread."""
    token = _nested.set(True)
    try:
        return function(*arguments)
    finally:
        _nested.reset(token)


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(threads, thread_name_prefix="parelab")


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], most_threads: int = sys.maxsize
) -> list[Result]:
    """`[function(item) for item in items]` on all cores, the calling thread among them."""
    threads = cores()
    busy = min(threads, most_threads, len(items))
    if busy < 2:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))  # Shared: each thread takes the next index when it is free.

    def drain() -> None:
        _nested.set(True)
        try:
            for index in waiting:
                results[index] = function(items[index])
        finally:
            for _ in waiting:  # After a failure, leave nothing for the other threads to start.
                pass

    pool = _pool(os.getpid(), threads - 1)
    # Each thread runs in a copy of the caller's context, which carries the progress listener.
    helpers = [pool.submit(copy_context().run, drain) for _ in range(busy - 1)]
    try:
        copy_context().run(drain)
    finally:
        for helper in helpers:
            # A helper that never started is dropped. One that did is waited for, and its error raised here.
            if not helper.cancel():
                helper.result()
    return results


def cache_sized(rows: int, width: int) -> list[slice]:
    """The rows in pieces small enough for numpy's temporaries to stay in the processor's cache."""
    step = max(16, _CELLS_IN_CACHE // max(1, width))
    return [slice(start, start + step) for start in range(0, rows, step)]


def parallel_ranges(function: Callable[[int, int], object], count: int, work: float) -> None:
    """Cover `range(count)` with calls of `function(start, stop)`; `work` is the total in multiply-adds."""
    threads = cores()
    pieces = int(min(count, work // WORTH_A_THREAD, _PIECES_PER_THREAD * threads))
    if threads == 1 or pieces < 2:
        function(0, count)
        return
    edges = [count * piece // pieces for piece in range(pieces + 1)]
    parallel_map(lambda piece: function(edges[piece], edges[piece + 1]), range(pieces))


class _SerialBlas:
    """Holds BLAS to one thread while any caller needs it so; the setting is global to the process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limits: dict[Any, Any] = {}

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            controller = _blas_controller("scipy.linalg" in sys.modules)
            if controller not in self._limits:
                self._limits[controller] = controller.limit(limits=1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._restore()

    def _restore(self) -> None:
        # Newest first, because a later limit recorded the earlier one as the original.
        while self._limits:
            _, limit = self._limits.popitem()
            limit.restore_original_limits()


@cache
def _blas_controller(with_scipy: bool) -> Any:
    """scipy brings a second BLAS, which can be found only once it is loaded."""
    if with_scipy:
        import scipy.linalg  # noqa: F401  (waits, if another thread is still importing it)

    return ThreadpoolController().select(user_api="blas")


serial_blas = _SerialBlas()
"""Use around BLAS work: its own threads would spin against ours and make sums depend on the core count."""


def serial_openmp() -> AbstractContextManager[Any]:
    """Use around scikit-learn's compiled code, whose sums would depend on the core count. Import that first."""
    return cast("AbstractContextManager[Any]", _openmp_controller().limit(limits=1))


@cache
def _openmp_controller() -> Any:
    return ThreadpoolController().select(user_api="openmp")
