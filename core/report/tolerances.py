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
    data: Dataset
    """The rows that were grouped: those with an outcome."""
    groups: Groups
    kept: Table
    deviations: dict[str, str]
    """The largest actual deviation of each attribute that has an amount."""

    @classmethod
    def of(cls, data: Dataset, profile: Profile) -> "Counted":
        data, deviations = data.labelled(), {}
        groups = group_rows(data, profile)
        for each in profile.tolerances:
            if each.absolute or each.percent:
                rounded = float(f"{groups.deviation(data, each.attribute):.4g}")
                deviations[each.attribute] = f"{number_text(rounded)} {each.unit}".strip()
        kept = kept_table(data.outcome.labels, data.class_counts(), data.class_counts(groups.kept))
        return cls(data, groups, kept, deviations)


def tolerance_table(profile: Profile, counted: Counted, suggested: Collection[str]) -> Table:
    data, largest = counted.data, counted.deviations
    rows = [
        [
            each.attribute,
            "" if each.note == WITHHELD else each.in_words(data.attribute(each.attribute)),
            largest.get(each.attribute, ""),
            _UNREVIEWED if each.attribute in suggested else each.note,
        ]
        for each in profile.withholding(private_columns(data)).tolerances
    ]
    return Table("Tolerances", ["Attribute", "What counts as the same", "Largest deviation", "Why"], rows, (0, 1, 3))
