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
    """Call `function` with each job's arguments, and `record` with each job's key and result as it finishes.

    Each job's first argument is large and shared with other jobs, so it is sent once.
    """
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
        shared_by_id = {id(arguments[0]): arguments[0] for arguments in jobs.values()}
        handles = client.scatter(list(shared_by_id.values()), hash=False)
        handle_by_id = dict(zip(shared_by_id, handles, strict=True))
        key_of = {}
        for key, (shared, *other_arguments) in jobs.items():
            future = client.submit(on_one_core, function, handle_by_id[id(shared)], *other_arguments, pure=False)
            key_of[future] = key
        for future in as_completed(key_of, loop=client.loop):
            try:
                record(key_of[future], future.result())
            except KilledWorker as error:
                raise InputError("A worker of the cluster died. Finished cells are kept: run again.") from error
