"""Running jobs on a Dask cluster: the only use of the network, and only at an address that the user gives."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..errors import InputError
from ..runtime.parallel import on_one_core

Result = TypeVar("Result")


def run_on_cluster(
    address: str,
    function: Callable[..., Result],
    jobs: Mapping[int, tuple[Any, ...]],
    record: Callable[[int, Result], None],
) -> None:
    """Each job's first argument is large and shared with other jobs, so it is sent once."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise InputError(
            'A scheduler needs the cluster extra. In the checkout, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        large = {id(job[0]): job[0] for job in jobs.values()}
        sent = dict(zip(large, client.scatter(list(large.values()), hash=False), strict=True))
        futures = {
            client.submit(on_one_core, function, sent[id(first)], *rest, pure=False): index
            for index, (first, *rest) in jobs.items()
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                record(futures[future], future.result())
            except KilledWorker as error:
                raise InputError("A worker of the cluster died. Finished cells are kept: run again.") from error
