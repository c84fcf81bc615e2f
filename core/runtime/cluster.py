"""Running tasks on a Dask cluster: the only use of the network, and only at an address that the user gives."""

import logging
import pkgutil
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import copy
from queue import Empty, SimpleQueue
from typing import Any

from ... import __version__
from ..errors import InputError
from .parallel import on_one_core

CONNECT_SECONDS = 10.0
WORKERLESS_SECONDS = 30.0
"""How long a cluster may have no worker before it is given up. Dask replaces a lost one well within this."""

_POLL_SECONDS = 0.5
_VERSION = "parelab:__version__"


class _Parcel:
    """Keeps Dask from searching an argument for tasks, which is slow and rebuilds its tuples and dataclasses."""

    def __init__(self, value: object) -> None:
        self.value = value


class Cluster:
    """A connection made by `connected`. Functions must be importable from PareLab, and each task gets one core.

    Dask runs a task again if its worker is lost, so a task must do no harm when repeated.
    """

    def __init__(self, client: Any) -> None:
        self._client = client

    def share(self, value: object) -> Any:
        """A handle that stands for a large `value` among the arguments of tasks, so that it is sent only once."""
        # Scattered data is lost with the worker that holds it. A task's arguments are kept by the scheduler.
        return self._client.submit(copy, _Parcel(value), pure=False)

    def as_finished[Result](
        self, function: Callable[..., Result], tasks: Sequence[Sequence[Any]]
    ) -> Iterator[tuple[int, Result]]:
        """Call `function` with each task's arguments, and give each task's index and result as it finishes."""
        finished: SimpleQueue[Any] = SimpleQueue()
        index_of = {self._submit(function, arguments, finished): index for index, arguments in enumerate(tasks)}
        while index_of:
            future = self._next(finished)
            yield index_of.pop(future), future.result()

    def in_order[Result](self, function: Callable[..., Result], tasks: Iterable[Sequence[Any]]) -> Iterator[Result]:
        """`function(*task)` for each task in turn. Tasks are taken only as the workers near them, however many."""
        ahead = 2 * max(1, sum(self._client.nthreads().values()))
        pending: deque[SimpleQueue[Any]] = deque()
        for arguments in tasks:
            pending.append(SimpleQueue())
            self._submit(function, arguments, pending[-1])
            if len(pending) > ahead:
                yield self._next(pending.popleft()).result()
        while pending:
            yield self._next(pending.popleft()).result()

    def map[Item, Result](
        self, function: Callable[..., Result], items: Sequence[Item], *common: object
    ) -> list[Result]:
        """`[function(item, *common) for item in items]`, with the common arguments sent once."""
        handles = [self.share(value) for value in common]
        results = dict(self.as_finished(function, [(item, *handles) for item in items]))
        return [results[index] for index in range(len(items))]

    def _submit(self, function: Callable[..., Any], arguments: Sequence[Any], finished: SimpleQueue[Any]) -> Any:
        """The task's future, which is put in `finished` once its result has arrived."""
        from distributed import Future

        parcels = [each if isinstance(each, Future) else _Parcel(each) for each in arguments]
        future = self._client.get_executor(pure=False).submit(_run, __version__, function, *parcels)
        future.add_done_callback(finished.put)
        return future

    def _next(self, finished: SimpleQueue[Any]) -> Any:
        """The next finished future. Dask alone would wait for ever on a cluster without workers."""
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < WORKERLESS_SECONDS:
            try:
                return finished.get(timeout=_POLL_SECONDS)
            except Empty:
                if self._client.status != "running":
                    raise ConnectionError from None
                if self._client.nthreads():
                    last_seen = time.monotonic()
        raise InputError(f"The cluster has had no worker for {WORKERLESS_SECONDS:g} seconds. Start one and run again.")


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """The cluster whose scheduler is at `address`, once its versions of PareLab are found to match this one.

    Inside the block, the loss of the scheduler or of all workers is an `InputError`.
    """
    try:
        import dask.config
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise InputError(
            'A scheduler needs the cluster extra. In the checkout, run: pip install ".[cluster]"'
        ) from error
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # It logs tracebacks for what is raised below.
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    # Dask warns of large arguments, which `share` sends on purpose.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        try:
            _check_versions(client)
            yield Cluster(client)
        except KilledWorker as error:
            raise InputError("One task ended several workers of the cluster. They may need more memory.") from error
        except (CancelledError, CommClosedError, ConnectionError) as error:
            raise InputError(f"The connection to the Dask scheduler at {address} was lost. Run again.") from error


def _check_versions(client: Any) -> None:
    # The function is the standard library's, so that it can be called where PareLab is missing.
    try:
        on_scheduler = client.run_on_scheduler(pkgutil.resolve_name, _VERSION)
    except ImportError:
        on_scheduler = None
    _require_version(__version__, on_scheduler, "The scheduler")
    for worker, found in client.run(pkgutil.resolve_name, _VERSION, on_error="return").items():
        _require_version(__version__, found, f"The worker at {worker}")


def _require_version(wanted: str, found: object, who: str) -> None:
    if found != wanted:
        has = f"has PareLab {found}" if isinstance(found, str) else "cannot import PareLab"
        raise InputError(f"{who} {has}. Install PareLab {wanted} on every machine of the cluster.")


def _run[Result](version: str, function: Callable[..., Result], *parcels: _Parcel) -> Result:
    """On a worker, which may have joined since the cluster was checked."""
    _require_version(version, pkgutil.resolve_name(_VERSION), "A worker")
    return on_one_core(function, *(parcel.value for parcel in parcels))
