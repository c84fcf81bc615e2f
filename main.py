"""PareLab's entry point: no arguments or a file opens the explorer, and a verb runs the command line."""

import atexit
import gc
import sys
from pathlib import Path


def main() -> None:
    from parelab.core.cli import cli

    arguments = sys.argv[1:]
    first = arguments[0] if arguments else ""
    names_a_file = any(mark in first for mark in ".:/\\") or Path(first).is_file()
    if arguments and (first in cli.commands or first.startswith("-") or len(arguments) > 1 or not names_a_file):
        # The libraries make many objects that all live to the end. Searching them for cycles, while they
        # are imported and again at exit, would add a fifth to a short command's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        cli(prog_name="parelab")

    from parelab.gui.application import run

    sys.exit(run(first or None))


if __name__ == "__main__":
    main()
