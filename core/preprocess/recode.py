"""Edits that give each value of an attribute another, by a rule that learns nothing from the other rows."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from ..algorithm import Names, option
from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.conversion import as_labels, converted, read_value
from ..data.dataset import Column
from ..data.matching import positions_in
from ..errors import InputError, quoted, suggestion
from . import icd
from .derive import in_place_of_namesake, with_derived
from .edits import Edit
from .relabelling import relabelled


@dataclass(kw_only=True)
class Recoding(Edit):
    """Changes attributes where they stand or, given a name, into a new one."""

    new_name: str = option("", "As a new attribute", "Keep the attribute, and add the result by this name.", key="name")

    @property
    def creates(self) -> str | None:
        return self.new_name or None

    @abstractmethod
    def recoded(self, attribute: Attribute, values: Floats) -> Column:
        """The column's new values. A later file may hold the new ones already, and then they stay."""

    def check(self, attribute: Attribute, values: Floats) -> None:
        """Refuse what is a slip in the data that it is written for, though not in a later file."""

    def _apply(self, data: Dataset) -> Dataset:
        if self.new_name and len(self.attributes) > 1:
            raise InputError(f"{self.name} can make a new attribute from only one at a time.")
        for name in self.attributes:
            self.check(data.attribute(name), data.column(name))
        if self.new_name:
            return with_derived(data, self._new_column(data, self.attributes[0]), self.attributes)
        return self._with_positive_followed(data).changed(self.attributes, self.recoded)

    def _new_column(self, data: Dataset, name: str) -> Column:
        attribute, values = self.recoded(data.attribute(name), data.column(name))
        return replace(attribute, name=self.new_name), values

    def _with_positive_followed(self, data: Dataset) -> Dataset:
        """The positive class stays the positive class under its new label."""
        if data.roles.outcome not in self.attributes or not data.has_classes:
            return data
        if data.roles.positive not in data.outcome.labels:
            return data
        code = data.outcome.code(str(data.roles.positive))
        attribute, values = self.recoded(data.outcome, np.array([float(code)]))
        return data.with_roles(positive=attribute.text(values[0]))

    def repeated(self, data: Dataset, found: Names) -> Dataset:
        if self.new_name:
            return in_place_of_namesake(data, self._new_column(data, found[0]))
        return data.changed(found, self.recoded)

    def _as_new(self) -> str:
        return f", as the new attribute {self.new_name}" if self.new_name else ""


@dataclass(kw_only=True)
class Relabelling(Recoding):
    """A recoding that goes by how each value reads, so that a numbered code is a label too."""

    @abstractmethod
    def new_labels(self, labels: Sequence[str]) -> list[str]:
        """One for each of the old ones."""

    def _order(self, new_labels: list[str]) -> Sequence[str]:
        return ()

    def recoded(self, attribute: Attribute, values: Floats) -> Column:
        old, codes = as_labels(attribute, values)
        new = self.new_labels(old)
        labels, codes = relabelled(codes, new, self._order(new))
        return Attribute(attribute.name, Kind.NOMINAL, labels), codes


@dataclass(kw_only=True)
class Recode(Relabelling):
    """Merges labels, or gives them new names."""

    name = "recode"
    title = "Merge or rename labels"
    quotes_values = True

    old: Names = option((), "Labels", "The labels to change.", key="from")
    to: Names = option((), "New labels", "One for each of them, or one for them all.")
    others: str = option("", "All other labels", "What any other label becomes. With none, it stays as it is.")

    @property
    def _targets(self) -> Names:
        return self.to * len(self.old) if len(self.to) == 1 else self.to

    def _apply(self, data: Dataset) -> Dataset:
        if not self.old or len(self._targets) != len(self.old) or not all(self.to):
            raise InputError("recode needs labels, and a new one for each or for all, as in from=a,b to=c.")
        if len(set(self.old)) < len(self.old):
            raise InputError("recode: give each label once.")
        # Of several attributes, such as a list of drugs, it is enough that one has the label.
        columns = data.columns([data.attribute(name) for name in self.attributes])
        known = list(dict.fromkeys(label for column in columns for label in as_labels(*column)[0]))
        for label, at in zip(self.old, positions_in(known, self.old), strict=True):
            if at is None:
                raise InputError(f"There is no label {quoted(label)} in {self._listed()}. {suggestion(label, known)}")
        return super()._apply(data)

    def new_labels(self, labels: Sequence[str]) -> list[str]:
        new = [label if label in self.to else self.others or label for label in labels]
        for target, at in zip(self._targets, positions_in(labels, self.old), strict=True):
            if at is not None:
                new[at] = target
        return new

    def in_words(self) -> str:
        merged: dict[str, list[str]] = {}
        for label, target in zip(self.old, self._targets, strict=False):
            merged.setdefault(target, []).append(quoted(label))
        changes = [f"{', '.join(labels)} to {quoted(target)}" for target, labels in merged.items()]
        changes += [f"all others to {quoted(self.others)}"] if self.others else []
        return f"Recode {self._listed()} ({'; '.join(changes)}){self._as_new()}"


@dataclass(kw_only=True)
class Prefix(Relabelling):
    """Groups codes by their first characters."""

    name = "prefix"
    title = "Group by first characters"

    length: int = option(3, "Characters", "How many characters to keep.", least=1)

    def new_labels(self, labels: Sequence[str]) -> list[str]:
        return [label[: self.length] for label in labels]

    def _order(self, new_labels: list[str]) -> Sequence[str]:
        return sorted(set(new_labels))

    def in_words(self) -> str:
        part = "character" if self.length == 1 else f"{self.length} characters"
        return f"Group {self._listed()} by the first {part}{self._as_new()}"


@dataclass(kw_only=True)
class IcdChapters(Relabelling):
    """Groups diagnosis codes into the chapters of ICD-9 or ICD-10. Any other label stays as it is."""

    name = "icd"
    title = "Group into ICD chapters"

    version: Literal["9", "10"] = option("10", "ICD version", "Codes that begin with E or V differ between the two.")

    def check(self, attribute: Attribute, values: Floats) -> None:
        labels = as_labels(attribute, values)[0]
        other: icd.Version = "9" if self.version == "10" else "10"
        codes = icd.codes_among(labels, self.version)
        if codes < icd.codes_among(labels, other):
            raise InputError(f"The codes in {quoted(attribute.name)} are those of ICD-{other}. Use version={other}.")
        if labels and not codes:
            raise InputError(f"{quoted(attribute.name)} holds no ICD codes, such as 428.0 or I50.9.")

    def new_labels(self, labels: Sequence[str]) -> list[str]:
        return [icd.chapter(label, self.version) or label for label in labels]

    def _order(self, new_labels: list[str]) -> Sequence[str]:
        present = set(new_labels)
        return [title for title in icd.titles(self.version) if title in present]

    def in_words(self) -> str:
        return f"Group {self._listed()} into ICD-{self.version} chapters{self._as_new()}"


@dataclass(kw_only=True)
class Bands(Recoding):
    """Cuts a number into bands. A value that equals a cut-off is in the band above."""

    name = "bands"
    title = "Cut into bands"

    cuts: Names = option((), "Cut-offs", "Rising numbers, such as 18.5,25,30.")
    labels: Names = option((), "Labels", "The bands' names, from the lowest. With none, they are named by their ends.")

    @property
    def _labels(self) -> Names:
        between = [f"{low} to under {high}" for low, high in pairwise(self.cuts)]
        return self.labels or (f"under {self.cuts[0]}", *between, f"{self.cuts[-1]} or over")

    def _cuts(self) -> Floats:
        cuts = np.array([read_value(text, Kind.NUMERIC) for text in self.cuts], float)
        if not len(cuts) or np.isnan(cuts).any() or (np.diff(cuts) <= 0).any():
            raise InputError("bands needs cut-offs that are rising numbers, as in cuts=18.5,25,30.")
        if len(self._labels) != len(cuts) + 1 or len(set(filter(None, self._labels))) != len(cuts) + 1:
            raise InputError(f"These cut-offs make {len(cuts) + 1} bands, and each needs a label of its own.")
        return cuts

    def check(self, attribute: Attribute, values: Floats) -> None:
        if attribute.kind is not Kind.NUMERIC:
            raise InputError(f"Only numbers can be cut into bands, and {quoted(attribute.name)} is {attribute.kind}.")

    def recoded(self, attribute: Attribute, values: Floats) -> Column:
        cuts = self._cuts()
        are_numbers = all(read_value(label, Kind.NUMERIC) is not None for label in attribute.labels)
        if not are_numbers and set(attribute.labels) <= set(self._labels):
            return attribute, values
        numbers = converted(attribute, values, Kind.NUMERIC)[1]
        codes = np.where(np.isnan(numbers), np.nan, np.searchsorted(cuts, numbers, side="right"))
        return Attribute(attribute.name, Kind.NOMINAL, self._labels), codes

    def in_words(self) -> str:
        named = f" ({', '.join(self.labels)})" if self.labels else ""
        return f"Cut {self._listed()} into bands at {', '.join(self.cuts)}{named}{self._as_new()}"
