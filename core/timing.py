"""Timing that leaves out one-off costs, so that the first fit of a run compares fairly with the second."""

import threading
from collections.abc import Callable
from time import perf_counter


class _OneOff:
    """A context, re-entrant and shared by threads, whose duration no stopwatch counts."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depth = 0
        self._since = self._spent = 0.0

    def __enter__(self) -> None:
        with self._lock:
            self._since = self._since if self._depth else perf_counter()
            self._depth += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            self._spent += 0 if self._depth else perf_counter() - self._since

    def clock(self) -> float:
        with self._lock:
            return (self._since if self._depth else perf_counter()) - self._spent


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
