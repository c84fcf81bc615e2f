"""What every part of the window can call on: runners for work, and a way to tell the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ..core.errors import InputError, explain
from ..core.io.files import check_writable, made_from
from .jobs import Job, ProcessRunner, ThreadRunner

COST = "Measuring the cost"
"""The title of the preview job that tests a profile of tolerances."""


class Services(QObject):
    """One for each window. Each kind of work has its own runner, so that none waits for another."""

    said = Signal(str, str)
    """A message, and its tone as `Notice` knows them."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = ProcessRunner(self)
        """For what the user asked for. The status bar shows it, and can cancel it."""
        self.previews = ProcessRunner(self)
        """For estimates that nobody asked for, which must not hold up a job that somebody did."""
        self.quick = ThreadRunner(self)
        self.scoring = ThreadRunner(self)
        self.lookups = ThreadRunner(self)
        self.drawing = ThreadRunner(self)
        self.writer = ThreadRunner(self)
        """For saving, which is never cancelled."""
        self.inputs: set[Path] = set()
        """Every data file and model that has been read. None may be written over."""
        self.documents: set[Path] = set()
        """Projects and profiles that have been opened. Each may be written over only by its own revision."""
        self._runners = (self.jobs, self.previews, self.quick, self.scoring, self.lookups, self.drawing, self.writer)
        for runner in self._runners:
            runner.failed.connect(self.complain)

    def complain(self, message: str) -> None:
        """Show an error message."""
        self.said.emit(message, "bad")

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Show the user's errors instead of raising them."""
        try:
            yield
        except (InputError, OSError, MemoryError) as error:
            self.complain(str(explain(error)))

    def write(
        self,
        path: Path,
        write: Callable[[], object],
        then: Callable[[], object] | None = None,
        remark: str = "",
        revises: bool = False,
    ) -> None:
        """Call `write` in the background, unless `path` is a file that was read, and tell the user the outcome.

        After success, `then` is called and `remark` is shown as a caution. With `revises`, `path` may be one of the
        `documents`.
        """
        documents = list(self.documents)
        if revises:
            documents = [document for document in documents if document.resolve() != path.resolve()]
        protected = [*self.inputs, *documents]

        def guarded() -> None:
            with made_from(*protected):
                check_writable(path)
                write()

        def done(_: object) -> None:
            self.said.emit(f"Saved {path.name}. {remark}".strip(), "caution" if remark else "good")
            if then:
                then()

        self.writer.submit(Job(f"Saving {path.name}", guarded, done))

    def abandon_work(self) -> None:
        """Drop every computation on the current data. Saves go on."""
        self.jobs.cancel()
        self.quick.discard()
        self.scoring.discard()
        self.lookups.discard()
        if self.previews.current:
            self.previews.supersede(COST)

    def stop(self) -> None:
        """End every runner, after waiting for any save."""
        self.quick.discard()
        self.scoring.discard()
        self.lookups.discard()
        self.drawing.discard()
        for runner in self._runners:
            runner.stop()
