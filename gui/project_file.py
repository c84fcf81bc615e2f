"""Saving a project without erasing what another window has saved to the same file."""

from pathlib import Path

from PySide6.QtCore import QLockFile

from ..core.errors import InputError
from ..core.project import Project
from ..core.store import save_project

_LOCK_TIMEOUT = 5000
"""Milliseconds to wait for another window's save to end."""


class ProjectFile:
    """Remembers the version of the file that this window last read or wrote."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known_version = self._version()

    def _version(self) -> tuple[int, int, int] | None:
        """What changes whenever the file is written; None if there is no file."""
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def save(self, project: Project) -> None:
        target = self.path.resolve()
        lock = QLockFile(str(target.with_name(f".{target.name[:100]}.lock")))
        lock.setStaleLockTime(0)  # Never take a lock for stale by its age: a large project may take long to write.
        locked = lock.tryLock(_LOCK_TIMEOUT)
        # Any other failure to lock means that the folder cannot be written to, which saving then reports.
        held_by_another = not locked and lock.error() == QLockFile.LockError.LockFailedError
        try:
            changed_by_another = self._version() not in (self._known_version, None)
            if held_by_another or changed_by_another:
                raise InputError(
                    f"{self.path.name} has been saved by another window or program, and is left as it is. "
                    "To keep both, choose File ▸ Save project as… and give another name."
                )
            save_project(project, self.path)
            self._known_version = self._version()
        finally:
            lock.unlock()
