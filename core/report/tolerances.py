"""What a profile does to the data, for the editor and the printed pages."""

from collections.abc import Collection
from typing import NamedTuple

from ..data import Dataset
from ..data.dataset import number_text
from ..data.identifiers import private_columns
from ..tolerance import Groups, Profile, group_rows
from ..tolerance.profile import WITHHELD
from .reductions import kept_table
from .table import Table

_UNREVIEWED = "Not set by the expert"


class Counted(NamedTuple):
    """The groups that a profile forms, with counts of the fewest rows that it allows."""

    data: Dataset
    """The rows that were grouped: those with an outcome."""
    groups: Groups
    kept: Table
    deviations: dict[str, str]
    """The largest actual deviation of each attribute that has an amount."""

    @classmethod
    def of(cls, data: Dataset, profile: Profile) -> Counted:
        data = data.labelled()
        groups = group_rows(data, profile)
        deviations = {}
        for tolerance in profile.tolerances:
            if tolerance.absolute or tolerance.percent:
                largest = groups.deviation(data, tolerance.attribute)
                rounded = float(f"{largest:.4g}")
                deviations[tolerance.attribute] = f"{number_text(rounded)} {tolerance.unit}".strip()
        kept = kept_table(data.outcome.labels, data.class_counts(), data.class_counts(groups.kept), "Fewest allowed")
        return cls(data, groups, kept, deviations)


def tolerance_table(profile: Profile, counted: Counted, suggested: Collection[str]) -> Table:
    """The tolerances in words, without the labels or cut-offs of private columns."""
    data = counted.data
    rows = []
    for tolerance in profile.withholding(private_columns(data)).tolerances:
        wording = "" if tolerance.note == WITHHELD else tolerance.in_words(data.attribute(tolerance.attribute))
        deviation = counted.deviations.get(tolerance.attribute, "")
        reason = _UNREVIEWED if tolerance.attribute in suggested else tolerance.note
        rows.append([tolerance.attribute, wording, deviation, reason])
    header = ["Attribute", "What counts as the same", "Largest deviation", "Why"]
    return Table("Tolerances", header, rows, text_columns=(0, 1, 3))
