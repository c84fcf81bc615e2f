"""Changes that learn nothing from the data, and so are made once, to the whole table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from ..algorithm import Algorithm, Names, option
from ..arrays import Floats
from ..data import Attribute, Dataset, Kind, Roles
from ..data.conversion import converted, read_value, recoded
from ..data.dataset import number_text
from ..data.matching import positions_in
from ..data.outcomes import MOST_NUMBERED_CLASSES
from ..data.safe_roles import set_aside, with_copies_together
from ..errors import InputError, quoted


@dataclass(kw_only=True)
class Edit(Algorithm, ABC):
    attributes: Names = option((), "Attributes", "The attributes to change.")

    quotes_values: ClassVar[bool] = False
    """Whether its settings are values of the attributes, which could identify somebody."""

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

    def quoting_only(self, names: Names) -> Self | None:
        """The edit without the values of any but these of its attributes; None if that leaves nothing to do."""
        if not self.quotes_values:
            return self
        return self.replace(attributes=names) if names else None

    def _listed(self) -> str:
        return ", ".join(self.attributes) if len(self.attributes) < 6 else f"{len(self.attributes)} attributes"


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
        if self.to in data.positions and self.to != old:
            raise InputError(f"There is already an attribute {quoted(self.to)}.")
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

    def blank_where_possible(self, attribute: Attribute, values: Floats) -> tuple[Attribute, Floats]:
        """For a later file, which may hold only numbers where the training file had text among them."""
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


@dataclass(kw_only=True)
class SetRole(Edit):
    """Says what attributes are for."""

    name = "role"
    title = "Role"

    to: Literal["predictor", "outcome", "patient", "patient-prefix", "ignored"] = option(
        "predictor", "Role", "The new role. A patient-prefix is a patient id with a visit's suffix, as in K07_2."
    )
    positive: str = option("", "Positive class", "The label that is a positive finding.", when=("to", ("outcome",)))

    def _apply(self, data: Dataset) -> Dataset:
        if self.to not in ("predictor", "ignored") and len(self.attributes) > 1:
            raise InputError(f"Only one attribute can be the {'outcome' if self.to == 'outcome' else 'patient id'}.")
        old = data.roles
        # The attributes give up whatever roles they had.
        roles = old.renamed(lambda name: None if name in self.attributes else name)
        data = replace(data, roles=replace(roles, confirmed=(*roles.confirmed, *self.attributes)))
        if self.to == "outcome":
            return self._make_outcome(data, old)
        if self.to == "predictor":
            return data
        if self.to == "ignored":
            return with_copies_together(data.with_roles(ignored=(*roles.ignored, *self.attributes)))[0]
        return self._make_patient(data, old)

    def _make_outcome(self, data: Dataset, old: Roles) -> Dataset:
        name = self.attributes[0]
        data = _with_classes(data, name)
        if self.positive:
            data.attribute(name).code(self.positive)
        if name == old.outcome:
            return data.with_roles(outcome=name, positive=self.positive or old.positive)
        confirmed = tuple(other for other in data.roles.confirmed if other != old.outcome)
        data = data.with_roles(outcome=name, positive=self.positive or None, confirmed=confirmed)
        # The former outcome becomes a predictor, and has not yet been looked at as an identifier.
        return set_aside(data, [old.outcome])[0] if old.outcome else data

    def _make_patient(self, data: Dataset, old: Roles) -> Dataset:
        name = self.attributes[0]
        ignored = data.roles.ignored
        former = data.roles.patient
        if former and former not in ignored:  # An id that gives up this role must not become a predictor.
            ignored = (*ignored, former)
        by_prefix = self.to == "patient-prefix" or (old.by_prefix and name == old.patient and name in old.guessed)
        return data.with_roles(patient=name, by_prefix=by_prefix, ignored=ignored)

    def quoting_only(self, names: Names) -> Self:
        return self if names else self.replace(positive="")

    def in_words(self) -> str:
        if self.to == "ignored":
            return f"Ignore {self._listed()}"
        role = {
            "predictor": "a predictor",
            "outcome": "the outcome",
            "patient": "the patient id",
            "patient-prefix": "the patient id, without its suffix",
        }[self.to]
        positive = f", with {self.positive} positive" if self.positive else ""
        return f"Use {self._listed()} as {role}{positive}"


@dataclass(kw_only=True)
class Duplicates(Edit):
    """Says what becomes of rows that are identical in every predictor and the outcome."""

    name = "duplicates"
    title = "Duplicated rows"

    to: Literal["together", "apart", "untested"] = option(
        "together",
        "Copies",
        "Keep them in one fold, split them like other rows, or also leave a test file's copies of training rows out.",
    )

    def apply(self, data: Dataset) -> Dataset:
        if self.attributes:
            raise InputError("duplicates compares whole rows, and takes no attributes.")
        return self._apply(data)

    def _apply(self, data: Dataset) -> Dataset:
        return data.with_roles(duplicates=self.to)

    def in_words(self) -> str:
        return {
            "together": "Keep identical rows in one fold",
            "apart": "Split identical rows like any others",
            "untested": "Never test on a copy of a training row",
        }[self.to]


def _with_classes(data: Dataset, name: str) -> Dataset:
    return data if data.attribute(name).kind is Kind.NOMINAL else data.changed([name], _as_classes)


def _as_classes(attribute: Attribute, values: Floats) -> tuple[Attribute, Floats]:
    """Text, or a few whole numbers such as 0 and 1, are classes. A measurement stays as it is."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) <= MOST_NUMBERED_CLASSES and attribute.kind is not Kind.DATE and (distinct % 1 == 0).all():
        return converted(attribute, values, Kind.NOMINAL)
    return attribute, values


def with_outcome(data: Dataset, name: str | None = None) -> Dataset:
    """Settle the outcome: the named attribute, else the one that the file implies."""
    if name:
        return SetRole(attributes=(name,), to="outcome").apply(data)
    return _with_classes(data, data.roles.outcome) if data.roles.outcome else data


def original_name(name: str, history: Sequence[Algorithm]) -> str:
    """What the file calls the attribute that has this name after the history."""
    for entry in reversed(history):
        if isinstance(entry, Rename) and entry.to == name:
            name = entry.attributes[0]
    return name


def _changed_by(kind: type[Edit], edits: Sequence[Edit]) -> list[str]:
    """The attributes that edits of this kind were made to, by their names in the file."""
    made = ((at, edit) for at, edit in enumerate(edits) if isinstance(edit, kind))
    return [original_name(name, edits[:at]) for at, edit in made for name in edit.attributes]


def removed_columns(edits: Sequence[Edit]) -> list[str]:
    """By their names in the file."""
    return _changed_by(Remove, edits)


def before_edits(attributes: Iterable[Attribute], edits: Sequence[Edit]) -> list[Attribute]:
    """The edited attributes as a later file is expected to hold them.

    One whose type was changed is left out: like the training file's, it is read as it looks and then changed.
    """
    retyped = set(_changed_by(Retype, edits))
    by_origin = {original_name(attribute.name, edits): attribute for attribute in attributes}
    expected = [replace(attribute, name=name) for name, attribute in by_origin.items() if name not in retyped]
    # A later file may have the new names already, as an export of the edited data does.
    taken = {name.casefold() for name in (*by_origin, *removed_columns(edits))}
    return [*expected, *(attribute for attribute in by_origin.values() if attribute.name.casefold() not in taken)]


def replayed(edits: Iterable[Edit], data: Dataset) -> Dataset:
    """Make the training data's edits to another file, as far as it has the attributes."""
    removed: set[str] = set()
    for edit in edits:
        found = _present(edit.attributes, data)
        if isinstance(edit, Remove):
            # Left in place until the name is used again: a loose match might be a column that is needed.
            removed.update(edit.attributes)
        elif isinstance(edit, Rename):
            data = _renamed(edit, data, name_was_removed=edit.to in removed)
            removed.discard(edit.to)
        elif isinstance(edit, MissingCodes):
            data = data.changed(found, edit.blank_where_possible)
        elif found and not isinstance(edit, SetRole):
            data = edit.replace(attributes=found).apply(data)
    return data


def _present(wanted: Names, data: Dataset) -> Names:
    """Those of the names that the table has, as it spells them."""
    names = list(data.positions)
    return tuple(names[at] for at in positions_in(names, wanted) if at is not None)


def _renamed(edit: Rename, data: Dataset, name_was_removed: bool) -> Dataset:
    """A column that has the new name already is not the one that was trained on, and gives way."""
    if found := _present(edit.attributes, data):
        if edit.to in data.positions and edit.to not in found:
            data = data.with_columns(data.columns_except({edit.to}))
        return edit.replace(attributes=found).apply(data)
    if name_was_removed and _present((edit.to,), data):
        old = quoted(edit.attributes[0])
        new = quoted(edit.to)
        raise InputError(f"The file lacks {old}, which took the place of the removed {new} in the training data.")
    return data
