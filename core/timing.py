"""Timing that leaves out one-off costs, so that the first fit of a run compares fairly with the second."""

import threading
from collections.abc import Callable
from time import perf_counter


class _OneOff(threading.local):
    """A re-entrant context whose duration no stopwatch of the same thread counts."""

    _depth = 0
    _since = _spent = 0.0

    def __enter__(self) -> None:
        self._since = self._since if self._depth else perf_counter()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        self._spent += 0 if self._depth else perf_counter() - self._since

    def clock(self) -> float:
        return perf_counter() - self._spent


one_off = _OneOff()
"""Put round importing a library and loading compiled code."""


def stopwatch() -> Callable[[], float]:
    """A function that gives the seconds since it was made or last called."""
    last = one_off.clock()

    def lap() -> float:
        nonlocal last
        started, last = last, one_off.clock()
        return last - started

    return lap
