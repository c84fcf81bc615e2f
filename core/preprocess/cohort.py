"""Edits that choose the rows of a study. Each can say which rows it would keep, without removing any."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal, Self

import numpy as np

from ..algorithm import Names, option
from ..arrays import Floats, Ints, Mask
from ..data import Attribute, Dataset
from ..data.conversion import recoded
from ..data.dataset import Column
from ..data.duplicates import row_hashes
from ..data.groups import prefix_codes
from ..errors import InputError, quoted
from .edits import Edit, Scope
from .formula import Formula
from .formula.values import Value
from .roles import SetRole


@dataclass(kw_only=True)
class CohortStep(Edit):
    """An edit that removes rows."""

    test_files: bool = option(True, "Also in a test file", "Whether a test file loses such rows too.")

    @property
    def scope(self) -> Scope:
        return Scope.TEST_FILES if self.test_files else Scope.THIS_FILE

    @abstractmethod
    def keeps(self, data: Dataset) -> Mask:
        """Whether each row stays."""

    @abstractmethod
    def keeps_later(self, data: Dataset, found: Names) -> Mask:
        """The same for a later file, which has all that it `reads` under the names `found`."""

    @abstractmethod
    def exclusion(self) -> str:
        """What the removed rows are, for a flow diagram."""

    def caution(self, data: Dataset) -> str:
        """A sentence on the rows of this table that missing values leave in doubt, if there are any."""
        return ""

    def apply(self, data: Dataset) -> Dataset:
        return self._apply(data)

    def _apply(self, data: Dataset) -> Dataset:
        kept = self.keeps(data)
        if not kept.any():
            raise InputError(f"No row would be left by this step: {self.in_words()}.")
        return only_rows(data, kept)


def only_rows(data: Dataset, kept: Mask) -> Dataset:
    """Labels that lose all their rows go too, so that an excluded class is no class, and an excluded id is gone."""
    if kept.all():
        return data
    rows = data.take(np.flatnonzero(kept))
    in_use = {each.name: _labels_in_use(rows, each) for each in rows.attributes if each.is_coded}
    # A label that had no row to begin with was declared on purpose, as in an ARFF header.
    stays = {
        name: used | ~_labels_in_use(data, data.attribute(name)) for name, used in in_use.items() if not used.all()
    }

    def without_the_rest(attribute: Attribute, codes: Floats) -> Column:
        labels = tuple(compress(attribute.labels, stays[attribute.name].tolist()))
        new_codes = np.cumsum(stays[attribute.name]) - 1
        return replace(attribute, labels=labels), recoded(codes, new_codes.tolist())

    return rows.changed(stays, without_the_rest)


def _labels_in_use(data: Dataset, attribute: Attribute) -> Mask:
    used = np.zeros(len(attribute.labels) + 1, bool)
    used[np.fmin(data.column(attribute.name), len(attribute.labels)).astype(np.intp)] = True  # NaN counts as last.
    return used[:-1]


@dataclass(kw_only=True)
class Filter(CohortStep):
    """Keeps, or excludes, the rows that are known to meet a condition."""

    name = "filter"
    title = "Filter rows"

    attributes: Names = field(default=(), init=False)
    where: str = option("", "Condition", "A formula, such as age >= 18.")
    to: Literal["keep", "exclude"] = option("keep", "Rows that meet it", "What becomes of the rows that meet it.")
    reason: str = option("", "Reason", "What the flow diagram calls the rows that go, such as Died in hospital.")

    @property
    def reads(self) -> Names:
        return Formula(self.where).names

    def keeps(self, data: Dataset) -> Mask:
        return self._keeps(Formula(self.where).truths(data))

    def keeps_later(self, data: Dataset, found: Names) -> Mask:
        return self._keeps(Formula(self.where, strict=False).truths(data))

    def _keeps(self, truths: Floats) -> Mask:
        return np.asarray(truths == 1 if self.to == "keep" else truths != 1)

    def caution(self, data: Dataset) -> str:
        undecided = np.count_nonzero(np.isnan(Formula(self.where).truths(data)))
        fate = "removed" if self.to == "keep" else "kept"
        return f"A missing value left {undecided:,} undecided, which were {fate}." if undecided else ""

    def quoting_only(self, names: Names) -> Self:
        return self.replace(where=Formula(self.where).withholding(set(self.reads) - set(names)))

    def exclusion(self) -> str:
        condition = Formula(self.where).in_words()
        return self.reason or (f"Did not meet: {condition}" if self.to == "keep" else condition)

    def in_words(self) -> str:
        action = "Keep only the rows" if self.to == "keep" else "Exclude the rows"
        reason = f" (excluded as “{self.reason}”)" if self.to == "keep" else f" (“{self.reason}”)"
        return f"{action} where {Formula(self.where).in_words()}{reason if self.reason else ''}"


@dataclass(kw_only=True)
class Deduplicate(CohortStep):
    """Drops each row that repeats an earlier one."""

    name = "deduplicate"
    title = "Drop duplicates"

    attributes: Names = option((), "Attributes", "The attributes to compare. With none, all are, identifiers included.")

    def keeps(self, data: Dataset) -> Mask:
        hashes = row_hashes(data, self.attributes or list(data.positions))
        kept = _is_lowest(np.arange(len(data), dtype=float), np.unique(hashes, return_inverse=True)[1])
        # Two rows that both lack an id are not thereby the same row.
        lacks_all = np.full(len(data), bool(self.attributes))
        for name in self.attributes:
            lacks_all &= np.isnan(data.column(name))
        return np.asarray(kept | lacks_all)

    def keeps_later(self, data: Dataset, found: Names) -> Mask:
        return self.replace(attributes=found).keeps(data)

    def exclusion(self) -> str:
        return f"Same {self._listed()} as an earlier row" if self.attributes else "Duplicate of an earlier row"

    def in_words(self) -> str:
        return f"Drop the rows that repeat an earlier one in {self._listed() or 'every attribute'}"


@dataclass(kw_only=True)
class OneVisit(CohortStep):
    """Keeps each patient's first or last row."""

    name = "visit"
    title = "One row per patient"

    attributes: Names = field(default=(), init=False)
    patient: str = option("", "Patient id", "The attribute that says whose row it is.")
    which: Literal["first", "last"] = option("first", "Keep", "Which of a patient's rows to keep.")
    by: str = option("", "In order of", "A date or number that orders the rows. With none, the file's order does.")
    prefix: bool = option(False, "Ids end in a visit's suffix", "Whether K07_1 and K07_2 are one patient.")

    @property
    def reads(self) -> Names:
        return (self.patient, self.by) if self.by else (self.patient,)

    def keeps(self, data: Dataset) -> Mask:
        """A row with no id stands alone. One with no date is kept only if its patient has no row with a date."""
        if not self.patient:
            raise InputError(f"visit: name the patient id, as patient={data.roles.patient or 'NAME'}.")
        patients = data.column(self.patient)
        if self.prefix:
            patients = prefix_codes(data.attribute(self.patient), patients)
        groups = np.unique(patients, return_inverse=True, equal_nan=False)[1]
        sign = 1 if self.which == "first" else -1
        # Of each patient's rows with the best time, the one with the best place in the file.
        times = np.nan_to_num(sign * self._times(data), nan=np.inf)
        places = np.where(_is_lowest(times, groups), sign * np.arange(len(data)), np.inf)
        return _is_lowest(places, groups)

    def _times(self, data: Dataset) -> Floats:
        if not self.by:
            return np.zeros(len(data))
        times = Value.of_column(data.attribute(self.by), data.column(self.by))
        try:
            return times.numbers() if times.kind == "text" else times.array
        except InputError:
            advice = "Change its type to date, or derive a number from it."
            raise InputError(f"{quoted(self.by)} holds text, whose order need not be that of time. {advice}") from None

    def keeps_later(self, data: Dataset, found: Names) -> Mask:
        return self.replace(patient=found[0], by=found[-1] if self.by else "").keeps(data)

    def _apply(self, data: Dataset) -> Dataset:
        data = super()._apply(data)
        if self.patient in (data.roles.patient, data.roles.outcome):
            return data
        # It now differs in every row, and a model must not learn from it.
        role: Literal["patient", "patient-prefix"] = "patient-prefix" if self.prefix else "patient"
        return SetRole(attributes=(self.patient,), to="ignored" if data.roles.patient else role).apply(data)

    def caution(self, data: Dataset) -> str:
        unnamed = np.count_nonzero(np.isnan(data.column(self.patient)))
        undated = np.count_nonzero(np.isnan(data.column(self.by))) if self.by else 0
        sentences = [f"{unnamed:,} had no patient id, and were kept."] if unnamed else []
        sentences += [f"{undated:,} had no {self.by}, and were chosen last."] if undated else []
        return " ".join(sentences)

    def exclusion(self) -> str:
        return f"Not the patient's {self.which} row"

    def in_words(self) -> str:
        return f"Keep each patient's {self.which} row, in the order of {self.by or 'the file'}"


def _is_lowest(values: Floats, groups: Ints) -> Mask:
    """Whether each value is the lowest in its group."""
    lowest = np.full(len(values), np.inf)
    np.minimum.at(lowest, groups, values)
    return np.asarray(values == lowest[groups])
