"""Changes that learn nothing from the data, and so are made once, to the whole table."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import Enum
from typing import ClassVar, Literal, Self

import numpy as np

from ..algorithm import Algorithm, Names, option
from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.conversion import converted, read_value, recoded
from ..data.dataset import number_text
from ..data.matching import positions_in
from ..data.safe_roles import with_copies_together
from ..errors import InputError, quoted

MOST_NAMED = 60
"""A sentence names up to so many attributes, and only counts more."""


class Scope(Enum):
    """The files on which an edit is made. Each value says so to users."""

    EVERY_FILE = "Repeated on test files and on files to predict."
    TEST_FILES = "Repeated on test files. A file to predict keeps all its rows."
    THIS_FILE = "Made to this file only."


@dataclass(kw_only=True)
class Edit(Algorithm, ABC):
    attributes: Names = option((), "Attributes", "The attributes to change.")

    quotes_values: ClassVar[bool] = False
    """Whether its settings are values of the attributes, which could identify somebody."""

    @property
    def scope(self) -> Scope:
        return Scope.EVERY_FILE

    @property
    def reads(self) -> Names:
        """The attributes that it uses."""
        return self.attributes

    @property
    def creates(self) -> str | None:
        """The attribute that it adds, if any."""
        return None

    def apply(self, data: Dataset) -> Dataset:
        if not self.attributes:
            raise InputError(f"{self.name}: name the attributes, as attributes=a,b.")
        for name in self.attributes:
            data.index(name)
        return self._apply(data)

    @abstractmethod
    def _apply(self, data: Dataset) -> Dataset: ...

    @abstractmethod
    def in_words(self) -> str: ...

    def repeated(self, data: Dataset, found: Names) -> Dataset:
        """Make it to a later file, which has some of what it `reads` under the names `found`."""
        return self.replace(attributes=found).apply(data)

    def quoting_only(self, names: Names) -> Self | None:
        """The edit without the values of any but these of its attributes; None if that leaves nothing to do."""
        if not self.quotes_values:
            return self
        return self.replace(attributes=names) if names else None

    def _listed(self) -> str:
        count = len(self.attributes)
        return ", ".join(self.attributes) if count <= MOST_NAMED else f"{count:,} attributes"


def check_is_free(name: str, data: Dataset) -> None:
    """That a new attribute can have this name."""
    if not name.strip():
        raise InputError("Give the new attribute a name.")
    if name in data.positions:
        raise InputError(f"There is already an attribute {quoted(name)}.")


@dataclass(kw_only=True)
class Remove(Edit):
    """Removes attributes."""

    name = "remove"
    title = "Remove"

    def _apply(self, data: Dataset) -> Dataset:
        data = data.with_columns(data.columns_except(set(self.attributes)))
        return with_copies_together(data)[0]  # Rows may have differed in these columns alone.

    def in_words(self) -> str:
        return f"Remove {self._listed()}"


@dataclass(kw_only=True)
class Rename(Edit):
    """Gives an attribute a new name."""

    name = "rename"
    title = "Rename"

    to: str = option("", "New name", "The new name.")

    def _apply(self, data: Dataset) -> Dataset:
        old = self.attributes[0]
        if len(self.attributes) > 1 or not self.to.strip():
            raise InputError("rename takes one attribute, and a new name that is not empty.")
        if self.to != old:
            check_is_free(self.to, data)
        roles = data.roles.renamed(lambda name: self.to if name == old else name)
        attributes = tuple(replace(a, name=self.to) if a.name == old else a for a in data.attributes)
        return replace(data, attributes=attributes, roles=roles)

    def in_words(self) -> str:
        return f"Rename {self._listed()} to {self.to}"


@dataclass(kw_only=True)
class Retype(Edit):
    """Changes the type of attributes."""

    name = "retype"
    title = "Change type"

    to: Literal["numeric", "nominal", "string", "date"] = option("nominal", "New type", "The new type.")

    def _apply(self, data: Dataset) -> Dataset:
        return data.changed(self.attributes, lambda attribute, values: converted(attribute, values, Kind(self.to)))

    def in_words(self) -> str:
        return f"Make {self._listed()} {self.to}"


@dataclass(kw_only=True)
class MissingCodes(Edit):
    """Reads certain values, such as 0 or 999, as missing."""

    name = "missing"
    title = "Missing-value codes"
    quotes_values = True

    codes: Names = option((), "Codes", "The values that mean “not measured”.")

    def _apply(self, data: Dataset) -> Dataset:
        return data.changed(self.attributes, self._blank)

    def _blank(self, attribute: Attribute, values: Floats) -> tuple[Attribute, Floats]:
        if attribute.is_coded:
            gone = set(positions_in(attribute.labels, self.codes))
            kept = {code: place for place, code in enumerate(sorted(set(range(len(attribute.labels))) - gone))}
            meanings = [kept.get(code, np.nan) for code in range(len(attribute.labels))]
            return replace(attribute, labels=tuple(attribute.labels[code] for code in kept)), recoded(values, meanings)
        codes = [read_value(code, attribute.kind) for code in self.codes]
        if None in codes:
            wrong = quoted(self.codes[codes.index(None)])
            raise InputError(f"{wrong} cannot be a value of the {attribute.kind} attribute {quoted(attribute.name)}.")
        return attribute, np.where(np.isin(values, np.array(codes)), np.nan, values)

    def repeated(self, data: Dataset, found: Names) -> Dataset:
        return data.changed(found, self._blank_where_possible)

    def _blank_where_possible(self, attribute: Attribute, values: Floats) -> tuple[Attribute, Floats]:
        """A later file may hold only numbers where the training file had text among them."""
        possible = (code for code in self.codes if attribute.is_coded or read_value(code, attribute.kind) is not None)
        return self.replace(codes=tuple(possible))._blank(attribute, values)

    def in_words(self) -> str:
        return f"Read {', '.join(self.codes)} as missing in {self._listed()}"


@dataclass(kw_only=True)
class ValidRange(Edit):
    """Reads impossible numbers, such as a blood pressure of 16,020, as missing."""

    name = "range"
    title = "Valid range"
    quotes_values = True

    low: float | Literal["none"] = option("none", "Lowest", "The lowest value that can be real.")
    high: float | Literal["none"] = option("none", "Highest", "The highest value that can be real.")

    @property
    def _bounds(self) -> tuple[float, float]:
        return -np.inf if self.low == "none" else self.low, np.inf if self.high == "none" else self.high

    def _apply(self, data: Dataset) -> Dataset:
        if self.low == self.high == "none" or self._bounds[0] > self._bounds[1]:
            raise InputError("range needs a low or a high value, and the low one cannot be above the high one.")
        return data.changed(self.attributes, self._blank)

    def _blank(self, attribute: Attribute, values: Floats) -> tuple[Attribute, Floats]:
        if attribute.kind is Kind.DATE:
            raise InputError(f"{quoted(attribute.name)} holds dates, and only numbers can have a valid range.")
        # Labels may be numbers too: a later file's outcome is read as classes from the start.
        numbers = converted(attribute, values, Kind.NUMERIC)[1]
        low, high = self._bounds
        return attribute, np.where((numbers < low) | (numbers > high), np.nan, values)

    def in_words(self) -> str:
        sides = zip(("below", "above"), self._bounds, strict=True)
        outside = " or ".join(f"{side} {number_text(bound)}" for side, bound in sides if np.isfinite(bound))
        return f"Read values {outside} as missing in {self._listed()}"
