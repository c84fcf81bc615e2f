"""Where the pieces are worked on: this machine's cores, or a Dask cluster's."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

from ..runtime.cluster import connected
from ..runtime.parallel import cores, on_one_core, serial_blas

_MOST_THREADS = 8
"""Each holds a piece, and more would wait for the disk."""


class Workers(Protocol):
    def share(self, value: object) -> Any:
        """What to put among the tasks' arguments for a large value that they all need."""

    def in_order[Result](self, function: Callable[..., Result], tasks: Iterable[Sequence[Any]]) -> Iterator[Result]:
        """`function(*task)` for each task. Only a few tasks are taken ahead of the result that is next due."""


class Threads:
    """This machine's cores. Parsing and numpy release the GIL."""

    def share(self, value: object) -> object:
        return value

    def in_order[Result](self, function: Callable[..., Result], tasks: Iterable[Sequence[Any]]) -> Iterator[Result]:
        threads = min(cores(), _MOST_THREADS)
        pending: deque[Future[Result]] = deque()
        with serial_blas(), ThreadPoolExecutor(threads, thread_name_prefix="parelab-piece") as pool:
            for task in tasks:
                pending.append(pool.submit(on_one_core, function, *task))
                if len(pending) > threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def workers_at(scheduler: str | None) -> AbstractContextManager[Workers]:
    """The cluster of the Dask scheduler at this address, or else this machine."""
    return connected(scheduler) if scheduler else nullcontext(Threads())
