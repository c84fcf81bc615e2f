"""Progress reports from long computations to whoever is listening, without a callback in every signature."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]
"""Takes what is being done and the fraction of the job that is finished."""

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda message, fraction: None)


def report(message: str, fraction: float = 0.0) -> None:
    _listener.get()(message, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def stage(title: str, start: float, stop: float) -> Iterator[None]:
    """Make the reports inside the block fill the range from `start` to `stop` of the outer job."""
    outer = _listener.get()
    outer(title, start)

    def relay(message: str, fraction: float) -> None:
        outer(f"{title} · {message}", start + fraction * (stop - start))

    with listening(relay):
        yield


def part(title: str, number: int, count: int) -> AbstractContextManager[None]:
    """A stage that is one of `count` of equal size, numbered from 0."""
    return stage(title, number / count, (number + 1) / count)
