"""What the command line prints besides its results: progress, notes and errors."""

import shutil
import sys
import time
from collections.abc import Iterable
from typing import Any

import click

from ..errors import explain
from ..progress import announces_compiling, listening
from ..runtime.log import log_fault

_FIRST_DELAY = 0.5
"""In seconds. A quicker command shows no progress at all."""
_UPDATE_INTERVAL = 0.1
_ERASE_TO_END_OF_LINE = "\x1b[K"


class _Progress:
    """One line on a terminal, rewritten in place."""

    def __init__(self) -> None:
        self._next_update = time.monotonic() + _FIRST_DELAY
        self._shown = False

    def __call__(self, message: str, fraction: float) -> None:
        is_due = time.monotonic() >= self._next_update or announces_compiling(message)
        if is_due and sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            line = f"{fraction:4.0%} {message}"[:width]
            click.echo(f"\r{line}{_ERASE_TO_END_OF_LINE}", err=True, nl=False)
            self._next_update = time.monotonic() + _UPDATE_INTERVAL
            self._shown = True

    def clear(self) -> None:
        if self._shown:
            click.echo(f"\r{_ERASE_TO_END_OF_LINE}", err=True, nl=False)
            self._shown = False


_progress = _Progress()


def say(text: str) -> None:
    """Print a result on standard output."""
    _progress.clear()
    click.echo(text)


def note(notes: Iterable[str]) -> None:
    """Notes go to standard error, so that the results can be piped."""
    _progress.clear()
    for text in notes:
        click.echo(f"Note: {text}", err=True)


class Commands(click.Group):
    """Runs each command with a progress line, and reports bad input as one line and exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which they were added; click would sort them."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with listening(_progress):
                return super().invoke(ctx)
        except BrokenPipeError, click.ClickException, click.exceptions.Exit, click.Abort:
            raise  # click deals with these itself.
        except Exception as error:
            message = explain(error)
            if message is None:
                log_fault(error)
                raise
            _progress.clear()
            click.echo(f"Error: {message}", err=True)
            ctx.exit(2)
        finally:
            _progress.clear()
