"""Packages whose names are imported on first use. numba alone takes longer to import than most jobs to run."""

from collections.abc import Callable
from typing import Any

import lazy_loader

from .timing import one_off


def exports(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """A package's `__getattr__`, `__dir__` and `__all__`, for the imports that its `__init__.pyi` lists."""
    get_attribute, list_attributes, names = lazy_loader.attach_stub(package, file)

    def get_attribute_untimed(name: str) -> Any:
        with one_off:  # An import must not count towards the time reported for whichever job happens to cause it.
            return get_attribute(name)

    return get_attribute_untimed, list_attributes, names
