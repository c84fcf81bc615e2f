"""A private copy of unsaved work, for after a crash."""

import secrets
from pathlib import Path

from PySide6.QtCore import QLockFile, QStandardPaths


def private_folder(name: str) -> Path:
    """A folder among the application's data that only this user can read. It is made if need be."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class RecoveryFile:
    """Locked for as long as its window lives, so a copy with no live lock is one that a crash left."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or private_folder("recovery") / f"{secrets.token_hex(8)}.parelab"
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)
        self.is_ours = self._lock.tryLock(0)

    @classmethod
    def left_by_a_crash(cls) -> RecoveryFile | None:
        """The newest copy that no open window holds, now locked for this one."""
        newest_first = sorted(private_folder("recovery").glob("*.parelab"), key=lambda path: -path.stat().st_mtime)
        for path in newest_first:
            copy = cls(path)
            if copy.is_ours:
                return copy
        return None

    def clear(self) -> None:
        for path in self.path.parent.glob(f"*{self.path.name}*"):  # With any draft of an interrupted write.
            path.unlink(missing_ok=True)

    def release(self) -> None:
        self._lock.unlock()
