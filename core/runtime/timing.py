"""Timing that leaves out one-off costs, so that the first fit of a run compares fairly with the second."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter


class _OneOff(threading.local):
    """A re-entrant context whose duration no stopwatch of the same thread counts."""

    _depth = 0
    _entered_at = 0.0
    _excluded_seconds = 0.0

    def __enter__(self) -> None:
        if self._depth == 0:
            self._entered_at = perf_counter()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._excluded_seconds += perf_counter() - self._entered_at

    def clock(self) -> float:
        """The time in seconds, less all that this thread has spent inside the context."""
        return perf_counter() - self._excluded_seconds


one_off = _OneOff()
"""Use `with one_off:` around importing a library or loading compiled code."""


def stopwatch() -> Callable[[], float]:
    """A function that gives the seconds since it was made or last called."""
    last = one_off.clock()

    def lap() -> float:
        nonlocal last
        started = last
        last = one_off.clock()
        return last - started

    return lap


repetitions = ContextVar("repetitions", default=1)
"""How many times the current work is being done, such as once a fold. A forecast of the wait multiplies by it."""


@contextmanager
def repeated(count: int) -> Iterator[None]:
    """Use around a loop that does the same work `count` times."""
    token = repetitions.set(count * repetitions.get())
    try:
        yield
    finally:
        repetitions.reset(token)
