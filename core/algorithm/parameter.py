"""One setting of an algorithm: what it may hold, and how it is read and written as text."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, get_origin

from ..errors import InputError, quoted

Names = tuple[str, ...]
"""A list parameter, written with commas between its items."""


@dataclass(frozen=True)
class Parameter:
    label: str
    help: str
    above: float | None = None
    least: float | None = None
    most: float | None = None
    when: tuple[str, tuple[object, ...]] | None = None
    """Another parameter, and the values of it for which this one matters."""
    advanced: bool = False
    name: str = ""
    default: Any = None
    kind: Any = None
    """int, float, bool, str, `Names`, a class with `parse`, or None if there are only `choices`."""
    choices: tuple[str, ...] = ()

    def applies(self, values: Mapping[str, object]) -> bool:
        return self.when is None or values[self.when[0]] in self.when[1]

    def accept(self, value: Any) -> Any:
        """The value, or the one that this text spells, if it is allowed."""
        if isinstance(value, str) and value in self.choices:
            return value
        try:
            accepted = self._read(value) if isinstance(value, str) else value
        except InputError:
            raise
        except (ValueError, KeyError, csv.Error):
            accepted = None
        if not self._allows(accepted):
            raise InputError(f"{self.name} must be {self.expectation()}, not {quoted(value)}.")
        return accepted

    def _read(self, text: str) -> Any:
        if self.kind is bool:
            return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]
        if self.kind == Names:
            return tuple(next(csv.reader([text], skipinitialspace=True), ()))
        return None if self.kind is None else getattr(self.kind, "parse", self.kind)(text)

    def _allows(self, value: Any) -> bool:
        if self.kind not in (int, float):
            return self.kind is not None and isinstance(value, get_origin(self.kind) or self.kind)
        is_number = isinstance(value, Integral if self.kind is int else Real)
        return bool(
            is_number
            and -math.inf < value < math.inf
            and (self.above is None or value > self.above)
            and (self.least is None or value >= self.least)
            and (self.most is None or value <= self.most)
        )

    def expectation(self) -> str:
        bounds = (("above", self.above), ("at least", self.least), ("at most", self.most))
        limits = " and ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        kinds = {int: "a whole number", float: "a number", bool: "true or false", Names: "a list", str: "text"}
        noun = kinds.get(self.kind) or getattr(self.kind, "expectation", "")
        return " or ".join(filter(None, [f"{noun} {limits}".strip(), *self.choices]))


def spelled(value: object) -> str:
    """A parameter's value as `Parameter.accept` reads it."""
    if isinstance(value, tuple):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)
