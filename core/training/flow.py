"""How a file's rows became the study's cohort: what each step removed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..data import Dataset, Roles
from ..data.groups import patient_codes
from ..errors import counted
from ..preprocess import CohortStep, Edit, Rename
from .data_setup import DataSetup
from .redaction import Redaction

NO_OUTCOME = "No known outcome"


class Count(NamedTuple):
    rows: int
    patients: int | None
    """None without a patient id. A row whose id is missing counts as a patient."""

    @classmethod
    def of(cls, data: Dataset) -> Count:
        if data.roles.patient is None:
            return cls(len(data), None)
        return cls(len(data), len(np.unique(patient_codes(data), equal_nan=False)))

    def minus(self, other: Count) -> Count:
        if self.patients is None or other.patients is None:
            return Count(self.rows - other.rows, None)
        return Count(self.rows - other.rows, self.patients - other.patients)

    def __str__(self) -> str:
        rows = counted(self.rows, "row")
        return rows if self.patients is None else f"{rows}, {counted(self.patients, 'patient')}"


class Exclusion(NamedTuple):
    reason: str
    removed: Count
    """A patient counts once the last of their rows has gone."""
    left: Count
    caution: str = ""

    @classmethod
    def between(cls, before: Dataset, after: Dataset, reason: str, caution: str = "") -> Exclusion:
        left = Count.of(after)
        return cls(reason, Count.of(before).minus(left), left, caution)

    def __str__(self) -> str:
        return f"{self.reason}: removed {self.removed}; left {self.left}. {self.caution}".strip()


@dataclass(frozen=True)
class Flow:
    start: Count
    exclusions: tuple[Exclusion, ...]
    """One for each cohort step, and a last one for any rows that have no outcome."""
    classes: tuple[tuple[str, int], ...]
    """The outcome's labels, each with its rows at the end."""

    @classmethod
    def of(cls, original: Dataset, setup: DataSetup, data: Dataset, redaction: Redaction | None = None) -> Flow:
        """`data` is `original` after the setup. With a `redaction`, the reasons are fit to pass on."""
        shown = (redaction.setup(setup) if redaction else setup).edits
        reasons = [edit.exclusion() for edit in shown if isinstance(edit, CohortStep)]
        edits = setup.edits
        table = replace(setup, history=()).after_edits(original)
        start = Count.of(data)
        exclusions: list[Exclusion] = []
        for at, edit in enumerate(edits):
            if len(exclusions) == len(reasons):
                break
            before = table
            table = edit.apply(before)
            if isinstance(edit, CohortStep):
                before = _with_final_patients(before, edits[at:], data.roles)
                after = replace(table, roles=before.roles)
                start = start if exclusions else Count.of(before)
                exclusions.append(Exclusion.between(before, after, reasons[len(exclusions)], edit.caution(before)))
        if not data.has_classes:
            return cls(start, tuple(exclusions), ())
        usable = data.labelled()
        if usable is not data:
            reason = NO_OUTCOME if data.weights.all() else f"{NO_OUTCOME}, or no weight"
            exclusions.append(Exclusion.between(data, usable, reason))
        return cls(
            start, tuple(exclusions), tuple(zip(data.outcome.labels, usable.class_counts().tolist(), strict=True))
        )

    @property
    def end(self) -> Count:
        return self.exclusions[-1].left if self.exclusions else self.start


def _with_final_patients(table: Dataset, later_edits: Sequence[Edit], final: Roles) -> Dataset:
    """Patients are counted by one id throughout, even if it was named only after some rows had gone."""
    name = final.patient
    for edit in reversed(later_edits):
        if isinstance(edit, Rename) and edit.to == name:
            name = edit.attributes[0]
    return table.with_roles(patient=name, by_prefix=final.by_prefix) if name in table.positions else table
