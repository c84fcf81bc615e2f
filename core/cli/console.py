"""What the command line prints besides its results: progress, notes and errors."""

import shutil
import sys
import time
from collections.abc import Iterable
from typing import Any

import click

from ..errors import explain
from ..progress import listening
from ..runtime.log import log_fault


class _Progress:
    """One line on a terminal, rewritten in place."""

    def __init__(self) -> None:
        self._next = time.monotonic() + 0.5
        self._shown = False

    def __call__(self, message: str, fraction: float) -> None:
        if sys.stderr.isatty() and (time.monotonic() >= self._next or "first run" in message):
            line = f"{fraction:4.0%} {message}"[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r{line}\x1b[K", err=True, nl=False)
            self._next, self._shown = time.monotonic() + 0.1, True

    def clear(self) -> None:
        if self._shown:
            click.echo("\r\x1b[K", err=True, nl=False)
            self._shown = False


_progress = _Progress()


def say(text: str) -> None:
    _progress.clear()
    click.echo(text)


def note(notes: Iterable[str]) -> None:
    """Notes go to standard error, so that the results can be piped."""
    _progress.clear()
    for text in notes:
        click.echo(f"Note: {text}", err=True)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with listening(_progress):
                return super().invoke(ctx)
        except Exception as error:
            if isinstance(error, BrokenPipeError | click.ClickException | click.exceptions.Exit | click.Abort):
                raise
            if (message := explain(error)) is None:
                log_fault(error)
                raise
            _progress.clear()
            click.echo(f"Error: {message}", err=True)
            ctx.exit(2)
        finally:
            _progress.clear()
