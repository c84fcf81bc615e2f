"""Edits that say what attributes are for, and which rows belong together."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from ..algorithm import Names, option
from ..arrays import Floats
from ..data import Attribute, Dataset, Kind, Roles
from ..data.conversion import converted
from ..data.outcomes import MOST_NUMBERED_CLASSES
from ..data.safe_roles import set_aside, with_copies_together
from ..errors import InputError
from .edits import Edit, Scope


@dataclass(kw_only=True)
class SetRole(Edit):
    """Says what attributes are for."""

    name = "role"
    title = "Role"

    to: Literal["predictor", "outcome", "patient", "patient-prefix", "ignored"] = option(
        "predictor", "Role", "The new role. A patient-prefix is a patient id with a visit's suffix, as in K07_2."
    )
    positive: str = option("", "Positive class", "The label that is a positive finding.", when=("to", ("outcome",)))

    @property
    def scope(self) -> Scope:
        return Scope.THIS_FILE  # A later file's attributes are matched to these, and so take their roles.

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
