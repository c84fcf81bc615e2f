"""The process that jobs run in, and the messages that it exchanges with the window. It never imports Qt.

The window sends a callable. The worker answers with (kind, value) pairs: any number of "progress" and "partial",
and then one "done" or "failed".
"""

import multiprocessing
import os
import pickle
import signal
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from ..core.errors import explain
from ..core.progress import announces_compiling, listening
from ..core.runtime.log import log_fault
from .partial_results import publisher

_REPORT_INTERVAL = 0.08
"""In seconds. More frequent progress would only keep the window busy."""


def send(connection: Connection, message: object) -> None:
    """Arrays travel beside the pickle, not in it: copying them in would hold the GIL and stall the window."""
    buffers: list[pickle.PickleBuffer] = []
    body = pickle.dumps(message, protocol=5, buffer_callback=buffers.append)
    connection.send((body, len(buffers)))
    for buffer in buffers:
        connection.send_bytes(buffer.raw())


def receive(connection: Connection) -> Any:
    body, count = connection.recv()
    return pickle.loads(body, buffers=[connection.recv_bytes() for _ in range(count)])


def failure_message(error: BaseException) -> str:
    """What to tell the user. A fault in the program is also logged."""
    message = explain(error)
    if message is not None:
        return message
    log_fault(error)
    frames = traceback.extract_tb(error.__traceback__)
    where = f" in {frames[-1].name}" if frames else ""
    fault = f"{type(error).__name__}{where}: {error}"
    return f"PareLab hit a fault of its own ({fault}). Your work is unchanged, and Help ▸ Log has the details."


def serve(connection: Connection) -> None:
    """The worker's main function: run jobs until the window goes away."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to deal with.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # scipy's BLAS tries for ever if it is denied memory while it loads, so it is loaded before any data arrives.
    import scipy.optimize  # noqa: F401

    from . import tasks  # noqa: F401  (ready before the first job is)

    # A job too large to receive leaves the connection out of step, so the window has to start a new worker.
    with suppress(EOFError, OSError, MemoryError):
        while True:
            _run_next(connection)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _run_next(connection: Connection) -> None:
    lock = threading.Lock()  # A job's threads may report at once, and a message is sent in several parts.
    last_report = 0.0

    def tell(kind: str, value: object) -> None:
        with lock:
            send(connection, (kind, value))

    def on_progress(message: str, fraction: float) -> None:
        nonlocal last_report
        if time.monotonic() - last_report > _REPORT_INTERVAL or announces_compiling(message):
            last_report = time.monotonic()
            tell("progress", (message, fraction))

    job = receive(connection)
    publisher.set(lambda value: tell("partial", value))
    try:
        with listening(on_progress):
            tell("done", job())
    except Exception as error:
        tell("failed", failure_message(error))
