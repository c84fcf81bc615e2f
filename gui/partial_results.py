"""Letting a job in the worker show the window what it has so far."""

from collections.abc import Callable
from contextvars import ContextVar

publisher: ContextVar[Callable[[object], None]] = ContextVar("publisher", default=lambda value: None)
"""The worker sets it for each job."""


def publish(value: object) -> None:
    publisher.get()(value)
