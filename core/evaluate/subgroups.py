"""Dividing rows by a column, into subgroups or sites."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..data import Attribute, Dataset
from ..data.conversion import as_labels
from ..data.identifiers import is_personal_detail
from ..errors import InputError, quoted
from ..runtime.limits import Limit

GROUPS = Limit(200, "sites or subgroups", "Group the rare labels, or cut the number into bands.")
MISSING = "(missing)"

_MOST_UNBANDED = 12
"""Distinct values of a number or date. More are cut at their quartiles."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """Rows, or tests, by their value in one column."""

    name: str
    labels: tuple[str, ...]
    codes: Ints
    """Each one's index in `labels`."""

    @classmethod
    def of(cls, data: Dataset, name: str, banded: bool = False) -> Grouping:
        """Only labels that occur are kept. The rows with no value come last, as `MISSING`."""
        check_quotable(data, name)
        attribute = data.attribute(name)
        values = data.column(name)
        known = values[~np.isnan(values)]
        distinct = len(np.unique(known))
        if banded and not attribute.is_coded and distinct > _MOST_UNBANDED:
            labels, codes = _quartile_bands(attribute, values, known)
        else:
            GROUPS.check(distinct, f"{quoted(name)} has {distinct:,} values. ")
            if distinct > max(_MOST_UNBANDED, len(known) / 2):
                raise InputError(f"{quoted(name)} singles out most of its rows, so it makes no sites or subgroups.")
            labels, codes = as_labels(attribute, values)
        used, numbered = np.unique(np.nan_to_num(codes, nan=len(labels)).astype(np.intp), return_inverse=True)
        return cls(name, tuple(labels[code] if code < len(labels) else MISSING for code in used), numbered)

    def take(self, rows: Ints) -> Grouping:
        return replace(self, codes=self.codes[rows].astype(np.int16))

    def members(self) -> Iterator[tuple[str, Ints]]:
        """Each label that some have, with their positions."""
        for code, label in enumerate(self.labels):
            if len(positions := np.flatnonzero(self.codes == code)):
                yield label, positions


def check_quotable(data: Dataset, name: str) -> None:
    """Refuse to divide the rows by the outcome, or by a column whose values no report may show."""
    attribute = data.attribute(name)
    if name == data.roles.outcome:
        raise InputError(f"{quoted(name)} is the outcome, so the rows cannot be divided by it.")
    if name == data.roles.patient or is_personal_detail(data, attribute):
        raise InputError(
            f"{quoted(name)} identifies patients, and the result would quote its values. Derive a coarser column."
        )


def _quartile_bands(attribute: Attribute, values: Floats, known: Floats) -> tuple[tuple[str, ...], Floats]:
    cuts = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="lower"))
    texts = [attribute.text(cut) for cut in cuts]
    labels = (f"≤ {texts[0]}", *(f"> {low} to {high}" for low, high in pairwise(texts)), f"> {texts[-1]}")
    return labels, np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values))


def with_ids(data: Dataset, row_ids: Ints) -> Dataset:
    """The table's rows that have these ids, in this order."""
    order = np.argsort(data.row_ids)
    return data.take(order[np.searchsorted(data.row_ids, row_ids, sorter=order)])
