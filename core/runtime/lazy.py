"""Packages whose names are imported on first use. numba alone takes longer to import than most jobs to run."""

from collections.abc import Callable
from typing import Any

import lazy_loader

from .timing import one_off


def exports(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """A package's `__getattr__`, `__dir__` and `__all__`, for the imports that its `__init__.pyi` lists."""
    fetch, listing, names = lazy_loader.attach_stub(package, file)

    def fetch_untimed(name: str) -> Any:
        with one_off:
            return fetch(name)

    return fetch_untimed, listing, names
