"""Keeping work off the window's thread."""

import multiprocessing
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from . import worker

_DIED = "The worker process stopped, perhaps for lack of memory. Your work is unchanged; try again."


def _ignore(value: Any) -> None:
    pass


@dataclass(eq=False)
class Job:
    """Work to do elsewhere, and the callbacks that take its outcome on the window's thread."""

    title: str
    call: Callable[[], Any]
    """For a worker process, it must be picklable: a `partial` of a function that needs no Qt."""
    done: Callable[[Any], None] = _ignore
    partial: Callable[[Any], None] = _ignore
    """Takes each result that the job publishes before it ends."""
    failed: Callable[[str], None] | None = None
    """By default, the runner's `failed` signal takes the message."""


class Runner(QObject):
    """What both kinds of runner tell the window."""

    failed = Signal(str)
    busy_changed = Signal()
    _has_stopped = False
    """Later jobs are then ignored: a timer may still fire while the window closes."""

    def _fail(self, job: Job, message: str) -> None:
        if job.failed:
            job.failed(message)
        else:
            self.failed.emit(message)


class ProcessRunner(Runner):
    """Runs jobs in turn in one warm process. Compiled code cannot be interrupted, so Cancel kills it."""

    progressed = Signal(str, float)
    _received = Signal(object, str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.current: Job | None = None
        self.process: Any = None
        self._waiting: deque[Job] = deque()
        self._started_at = 0.0
        self._received.connect(self._handle, Qt.ConnectionType.QueuedConnection)

    @property
    def seconds_invested(self) -> float:
        """How long the current job has run."""
        return time.monotonic() - self._started_at if self.current else 0.0

    def start(self) -> None:
        """Start the worker process, unless it is running."""
        if self.process is None or not self.process.is_alive():
            context = multiprocessing.get_context("spawn")
            self._connection, worker_end = context.Pipe()
            self.process = context.Process(target=worker.serve, args=(worker_end,), daemon=True)
            self.process.start()
            worker_end.close()

    def submit(self, job: Job) -> None:
        if self._has_stopped:
            return
        self._waiting.append(job)
        self._start_next()

    def supersede(self, title: str, patience: float = 1.5) -> None:
        """Drop the jobs of this title.

        One that has run for less than `patience` seconds is left to finish, with its result ignored. That spares
        restarting the process.
        """
        self._waiting = deque(each for each in self._waiting if each.title != title)
        if self.current and self.current.title == title:
            self.current.done = self.current.failed = _ignore
            if self.seconds_invested > patience:
                self._kill()
                self.start()
                self._start_next()

    def cancel(self) -> None:
        """Drop all jobs, and have a fresh worker ready for the next."""
        self._waiting.clear()
        if self.current:
            self._kill()
            self.start()
            self.busy_changed.emit()

    def stop(self) -> None:
        """Drop all jobs, and end the worker for good."""
        self._has_stopped = True
        self._waiting.clear()
        if process := self.process:
            self._kill()
            process.join()

    def _kill(self) -> None:
        self.process.kill()
        self.process = self.current = None

    def _start_next(self) -> None:
        if self.current is None and self._waiting:
            self.start()
            self.current = self._waiting.popleft()
            self._started_at = time.monotonic()
            threading.Thread(target=self._send_and_listen, args=(self.current, self._connection), daemon=True).start()
        self.busy_changed.emit()

    def _send_and_listen(self, job: Job, connection: Any) -> None:
        """Runs in a thread of its own, and passes the worker's messages to `_handle` on the window's thread.

        It adds one kind of message to the worker's: "lost", when the connection can no longer be used.
        """
        try:
            worker.send(connection, job.call)
            kind, value = worker.receive(connection)
            while kind in ("progress", "partial"):
                self._received.emit(job, kind, value)
                kind, value = worker.receive(connection)
        except EOFError, OSError:
            kind = "lost"
            value = _DIED
        except Exception as error:
            kind = "lost"
            value = worker.failure_message(error)
        if job is self.current:
            self._received.emit(job, kind, value)

    def _handle(self, job: Job, kind: str, value: Any) -> None:
        if job is not self.current:  # From a job that was cancelled.
            return
        if kind == "progress":
            self.progressed.emit(*value)
        elif kind == "partial":
            job.partial(value)
        else:
            self._finish(job, kind, value)

    def _finish(self, job: Job, kind: str, value: Any) -> None:
        if kind == "lost":
            self._kill()
        self.current = None
        self.busy_changed.emit()  # Before `done`, which may open a dialog and not return for long.
        try:
            if kind == "done":
                job.done(value)
            else:
                self._fail(job, value)
        finally:
            self._start_next()


class ThreadRunner(Runner):
    """Runs jobs in turn in a thread: quick ones, and writes, which must not be killed halfway."""

    _finished = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs: dict[Job, Future[Any]] = {}
        self._pool = ThreadPoolExecutor(1)
        self._finished.connect(self._handle, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Job) -> None:
        if self._has_stopped:
            return
        future = self._pool.submit(job.call)
        self.jobs[job] = future
        future.add_done_callback(lambda future: self._finished.emit(job, future))
        self.busy_changed.emit()

    def discard(self) -> None:
        """Forget all jobs; those that have not begun never will."""
        for future in self.jobs.values():
            future.cancel()
        self.jobs.clear()
        self.busy_changed.emit()

    def stop(self) -> None:
        """Wait for the jobs to finish, and ignore their results."""
        self._has_stopped = True
        self._pool.shutdown()
        self.jobs.clear()

    def _handle(self, job: Job, future: Future[Any]) -> None:
        if job not in self.jobs:  # It was discarded.
            return
        del self.jobs[job]
        self.busy_changed.emit()
        error = future.exception()
        if error:
            self._fail(job, worker.failure_message(error))
        else:
            job.done(future.result())
