"""A log of PareLab's own faults, which a user can send to its developers.

It holds each fault's class and the lines of code that it passed through. An error's message may quote a value
or a file's name, so no message is logged, and no folder either.
"""

import os
import platform
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ... import __version__

_MOST_CHARACTERS = 200_000


def log_file() -> Path:
    """In the folder that PARELAB_LOG names, or else where the system keeps a user's logs."""
    from platformdirs import user_log_path

    return Path(os.environ.get("PARELAB_LOG") or user_log_path("PareLab", appauthor=False)) / "faults.log"


def log_fault(error: BaseException) -> None:
    """Never raises: a log that cannot be written must not hide the fault itself."""
    moment = datetime.now().isoformat(" ", "seconds")
    heading = f"{moment}  PareLab {__version__}, Python {platform.python_version()}, {platform.platform()}"
    entry = "\n".join([heading, *_trace(error), "", ""])
    with suppress(OSError):
        path = log_file()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MOST_CHARACTERS:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8") as stream:  # Appending lets the window and its workers share it.
            stream.write(entry)


def _trace(error: BaseException) -> list[str]:
    """From the first cause to the error itself."""
    lines: list[str] = []
    seen = set()
    cause: BaseException | None = error
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        frames = [
            f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(cause.__traceback__)
        ]
        lines = [*frames, type(cause).__name__, *lines]
        cause = cause.__cause__ or cause.__context__
    return lines
