"""One setting of an algorithm: what it may hold, and how it is read and written as text."""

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

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_KIND_NOUNS = {int: "a whole number", float: "a number", bool: "true or false", Names: "a list", str: "text"}


@dataclass(frozen=True)
class Parameter:
    """An option's wording and limits, as given to `option`. The fields from `name` on come from its declaration."""

    label: str
    help: str
    above: float | None = None
    """An exclusive lower bound."""
    least: float | None = None
    most: float | None = None
    """`least` and `most` are inclusive bounds."""
    when: tuple[str, tuple[object, ...]] | None = None
    """Another parameter, and the values of it for which this one matters."""
    advanced: bool = False
    """Whether forms fold it under "More settings"."""
    key: str = ""
    """Its name in a spec, where that cannot be its field's, as `from` and `name` cannot."""
    name: str = ""
    default: Any = None
    kind: Any = None
    """int, float, bool, str, `Names`, a class with `parse`, or None if there are only `choices`."""
    choices: tuple[str, ...] = ()

    def applies(self, values: Mapping[str, object]) -> bool:
        """Whether it matters, given the values of the algorithm's other parameters."""
        if self.when is None:
            return True
        other_parameter, relevant_values = self.when
        return values[other_parameter] in relevant_values

    def accept(self, value: Any) -> Any:
        """The value, or the one that this text spells, if it is allowed."""
        if isinstance(value, str) and value in self.choices:
            return value
        try:
            accepted = self._read(value) if isinstance(value, str) else value
        except InputError:  # It is a ValueError too, but already says what is wrong.
            raise
        except ValueError, KeyError, csv.Error:
            accepted = None
        if not self._allows(accepted):
            raise InputError(f"{self.key or self.name} must be {self.expectation()}, not {quoted(value)}.")
        return accepted

    def _read(self, text: str) -> Any:
        if self.kind is None:
            return None
        if self.kind is bool:
            return _BOOLEANS[text.lower()]
        if self.kind == Names:
            return tuple(next(csv.reader([text], skipinitialspace=True), ()))
        parse = getattr(self.kind, "parse", self.kind)
        return parse(text)

    def _allows(self, value: Any) -> bool:
        if self.kind is None:
            return False
        if self.kind is int:
            return isinstance(value, Integral) and self._is_within_bounds(value)
        if self.kind is float:
            return isinstance(value, Real) and self._is_within_bounds(value)
        return isinstance(value, get_origin(self.kind) or self.kind)

    def _is_within_bounds(self, value: Any) -> bool:
        return bool(
            -math.inf < value < math.inf
            and (self.above is None or value > self.above)
            and (self.least is None or value >= self.least)
            and (self.most is None or value <= self.most)
        )

    def expectation(self) -> str:
        """What it may hold, in words, such as "a number above 0 or auto"."""
        bounds = {"above": self.above, "at least": self.least, "at most": self.most}
        limits = " and ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        noun = _KIND_NOUNS.get(self.kind) or getattr(self.kind, "expectation", "")
        alternatives = [f"{noun} {limits}".strip(), *self.choices]
        return " or ".join(text for text in alternatives if text)


def spelled(value: object) -> str:
    """A parameter's value as `Parameter.accept` reads it."""
    if isinstance(value, tuple):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")  # float() drops numpy's type, whose name repr would show.
    return str(value)
