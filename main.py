"""PareLab's entry point: no arguments or a file opens the explorer, and a verb runs the command line."""

import atexit
import gc
import sys
from collections.abc import Container
from io import TextIOWrapper
from pathlib import Path


def _opens_window(arguments: list[str], commands: Container[str]) -> bool:
    """Whether there is no argument, or a single one that looks like a file or a sample and not like a verb."""
    if not arguments:
        return True
    first = arguments[0]
    if len(arguments) > 1 or first in commands or first.startswith("-"):
        return False
    return any(mark in first for mark in ".:/\\") or Path(first).is_file()


def main() -> None:
    from parelab.core.cli import cli

    arguments = sys.argv[1:]
    if not _opens_window(arguments, cli.commands):
        # The libraries make many objects that all live to the end. Searching them for cycles, while they
        # are imported and again at exit, would add a fifth to a short command's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # Windows would write to a pipe in its local code page, which lacks most characters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        # On Windows, click would take the name export[1].csv for a pattern. It exits when it is done.
        cli(prog_name="parelab", windows_expand_args=False)

    from parelab.gui.application import run

    sys.exit(run(arguments[0] if arguments else None))


if __name__ == "__main__":
    main()
