"""Progress reports from long computations to whoever is listening, without a callback in every signature."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]
"""Takes what is being done and the fraction of the job that is finished."""

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda message, fraction: None)


def report(message: str, fraction: float = 0.0) -> None:
    """Tell the current listener what is being done, and what fraction of the enclosing stage is finished."""
    _listener.get()(message, fraction)


def announces_compiling(message: str) -> bool:
    """Whether a report says that code is being compiled. A long silence follows, so listeners must not skip it."""
    return "first run" in message


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of every PareLab call inside the block to `listener`.

    Blocks may be nested: the innermost listener alone is told, and the previous one is restored on leaving. The
    listener belongs to the current thread's context, so threads may each have their own.

    Parameters
    ----------
    listener : callable
        Called as ``listener(message, fraction)``, with what is being done and the finished fraction of the job,
        from 0 to 1. It runs inside the computation, so it should return quickly.

    Returns
    -------
    context manager
        For a ``with`` statement. It gives no value.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import Recipe, prepare
    >>> from parelab.core.classify import Svm
    >>> from parelab.core.progress import listening
    >>> from parelab.core.reduce import Tct
    >>> data = load(Source("sample:waveform:600")).data
    >>> messages = []
    >>> with listening(lambda message, fraction: messages.append(message)):
    ...     prepared = prepare(data, Recipe(Svm(C=1.0), reducers=(Tct(keep="10%"),)))
    >>> any("Epoch 1" in message for message in messages)
    True
    """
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
