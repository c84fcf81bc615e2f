"""Values that a view shows, but that take too long to work out while it is being painted."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial

from .jobs import Job, ThreadRunner

PENDING = "…"
QUICK_ROWS = 50_000
"""Up to this many rows, a pass over a column is over sooner than the eye can tell."""


class Lookups[Key: Hashable, Value]:
    """Works out each value once, in the background, and then calls `ready`."""

    def __init__(self, runner: ThreadRunner, compute: Callable[[Key], Value], ready: Callable[[], object]) -> None:
        self._runner = runner
        self._compute = compute
        self._ready = ready
        self._values: dict[Key, Value] = {}
        self._asked: set[Key] = set()

    def now(self, key: Key) -> Value:
        if key not in self._values:
            self._values[key] = self._compute(key)
        return self._values[key]

    def soon(self, key: Key) -> Value | None:
        """None until the value is ready."""
        if key not in self._values and key not in self._asked:
            self._asked.add(key)
            self._runner.submit(Job("", partial(self._compute, key), done=partial(self._take, key)))
        return self._values.get(key)

    def keep_only(self, keys: Iterable[Key]) -> None:
        """Let go of the other keys, which may be large."""
        self._asked &= set(keys)
        self._values = {key: value for key, value in self._values.items() if key in self._asked}

    def _take(self, key: Key, value: Value) -> None:
        self._values[key] = value
        self._ready()
