"""Grouping rare labels. Which are rare is learned from the training rows, never from the rows that are tested."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..algorithm import Names, option
from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.conversion import as_labels
from ..data.dataset import Column
from ..data.matching import column_positions, positions_in
from ..errors import InputError, counted, quoted
from .relabelling import relabelled
from .steps import ColumnStep, Step


@dataclass(frozen=True)
class Grouping:
    """A fitted `GroupRare`. It goes by the labels' text, so one that it has never met is rare too."""

    common: Mapping[str, Names]
    """By attribute, the labels that stay."""
    merged: Names
    """The attributes that had rare labels. In the others nothing was learned of any, so a new label is missing."""
    into: str

    def apply(self, data: Dataset) -> Dataset:
        return data.changed(self.common, self._grouped)

    def _grouped(self, attribute: Attribute, codes: Floats) -> Column:
        common = self.common[attribute.name]
        rest = self.into if attribute.name in self.merged else None
        stays = set(common)
        new = [label if label in stays else rest for label in attribute.labels]
        labels, codes = relabelled(codes, new, order=(*common, rest) if rest else common)
        return replace(attribute, labels=labels), codes


@dataclass(kw_only=True)
class GroupRare(ColumnStep):
    """Merges the labels that few training rows have."""

    name = "rare"
    title = "Group rare labels"

    attributes: Names = option((), "Attributes", "The predictors to change. With none, all that have labels.")
    percent: float = option(1.0, "Rare below (%)", "A label's share of the known values.", above=0, most=50)
    into: str = option("other", "New label", "What the rare labels become.", key="to")

    def among(self, predictors: Sequence[Attribute]) -> list[Attribute]:
        """Those of the predictors that it changes."""
        nominal = [each for each in predictors if each.kind is Kind.NOMINAL]
        return [each for each in nominal if not self.attributes or each.name in self.attributes]

    def fit(self, data: Dataset) -> Grouping:
        if not self.into:
            raise InputError("rare needs a label for the rare ones, as in to=other.")
        for name in self.attributes:
            if data.attribute(name).kind is not Kind.NOMINAL or name == data.roles.outcome:
                raise InputError(f"rare groups the labels of predictors, which {quoted(name)} is not. Try recode.")
        common = {}
        merged = []
        for attribute in self.among(data.predictors):
            codes, weights = data.weighted_column(attribute.name)
            known = ~np.isnan(codes)
            totals = np.bincount(codes[known].astype(np.intp), weights[known], len(attribute.labels))
            is_common = (100 * totals >= self.percent * totals.sum()) & (totals > 0)
            common[attribute.name] = tuple(compress(attribute.labels, is_common))
            if totals[~is_common].any():
                merged.append(attribute.name)
        return Grouping(common, tuple(merged), self.into)

    def in_words(self) -> str:
        names = ", ".join(self.attributes) or "any predictor"
        return f"Group the rare labels of {names} (under {self.percent:g}% of the training rows) as {quoted(self.into)}"


def grouped_by(steps: Iterable[Step], predictors: Sequence[Attribute]) -> set[str]:
    """The names of the predictors whose rare labels these steps group."""
    return {each.name for step in steps if isinstance(step, GroupRare) for each in step.among(predictors)}


def admitting_new_labels(
    attributes: Sequence[Attribute], grouped: set[str], later: Dataset
) -> tuple[tuple[Attribute, ...], list[str]]:
    """The attributes, with a later file's new labels added to those that are `grouped`; and notes.

    Matching would read a new label as missing, and so fill in the commonest one, before it could be grouped as rare.
    """
    widened = list(attributes)
    notes = []
    found = column_positions(list(later.positions), [attribute.name for attribute in attributes])
    for place, (attribute, at) in enumerate(zip(attributes, found, strict=True)):
        if attribute.name not in grouped or at is None:
            continue
        labels, codes = as_labels(later.attributes[at], later.storage.column(at))
        new = [code for code, known in enumerate(positions_in(attribute.labels, labels)) if known is None]
        if rows := int(np.isin(codes, new).sum()):
            widened[place] = replace(attribute, labels=(*attribute.labels, *(labels[code] for code in new)))
            notes.append(
                f"{counted(rows, 'row has', 'rows have')} a label of {quoted(attribute.name)} that the training data "
                "lacks; it joins the rare labels or, if there were none, is treated as missing."
            )
    return tuple(widened), notes


def open_to_new_labels(data: Dataset, steps: Iterable[Step], test: Dataset, notes: list[str]) -> Dataset:
    """The training data, `admitting_new_labels` of a test file. No training row has them, so they teach nothing."""
    attributes, new_notes = admitting_new_labels(data.attributes, grouped_by(steps, data.predictors), test)
    notes += new_notes
    return replace(data, attributes=attributes) if new_notes else data
