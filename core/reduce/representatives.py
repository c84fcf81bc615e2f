"""Turning groups of rows into one row each."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..algorithm import option
from ..arrays import Array, Floats, Ints
from ..data import Attribute, Dataset, Kind
from ..data.storage import stored
from ..dgsot import Tree
from ..runtime import limits
from .base import Reduction, Task
from .sized import SizedReducer

Representative = Literal["nearest", "centroid"]
PAPER = "representative=centroid weights=false"
"""How both papers' methods represent a group."""


def real_rows(data: Dataset, rows: Ints, groups: Ints, weights: Floats | None) -> Reduction:
    """Keep row `rows[g]` for each group g, in file order. `groups` is -1 for a row that is dropped."""
    order = np.argsort(rows)
    kept_weights = np.ones(len(rows)) if weights is None else weights[order]
    position_of_group = np.append(np.argsort(order), -1)  # Group -1 reads this last entry, and so stays -1.
    return Reduction(data.take(rows[order], kept_weights), stand_ins=position_of_group[groups], kept=rows[order])


def group_weights(data: Dataset, groups: Ints) -> Floats:
    """Each group's total weight. Rows of group -1 count for none."""
    return np.bincount(groups + 1, data.weights)[1:].astype(np.float64)


def class_totalled(weights: Floats, classes: Ints, totals: Array) -> Floats:
    """The weights of rows of these classes, scaled so that each class sums to its entry in `totals`."""
    return np.asarray(weights * (totals[classes] / np.bincount(classes, weights)[classes]))


def numbered(leaf_of: Ints, leaves: Ints) -> Ints:
    """Each row's place in `leaves`, or -1."""
    place = np.full(leaf_of.max() + 1, -1)
    place[leaves] = np.arange(len(leaves))
    return place[leaf_of]


@dataclass(kw_only=True)
class GroupingReducer(SizedReducer):
    """A reducer that forms groups of rows and keeps one row for each."""

    representative: Representative = option(
        "centroid", "Kept rows", "The real row nearest to each group's centre, or its means and commonest labels."
    )

    def _represent(self, task: Task, groups: Ints, classes: Ints) -> Reduction:
        """`groups` numbers each row's group, -1 to drop it; `classes` labels the groups."""
        data = task.data
        if self.representative == "nearest":
            # A real row brings its own class, so only rows of the group's class may stand for it.
            groups = np.where(classes[groups] == data.classes, groups, -1)
            rows = np.flatnonzero(groups >= 0)
            matrix = task.matrix if len(rows) == len(data) else task.matrix[rows]
            # A new tree has one node per group, and knows the row nearest to each node's centre.
            roots = Tree(matrix, data.weights[rows], groups[rows]).nodes
            weights = group_weights(data, groups) if self.weights else None
            return real_rows(data, rows[roots.nearest], groups, weights)
        kept = _centroids(data, groups, classes)
        if not self.weights:
            kept = replace(kept, weights=np.ones(len(kept)))
        return Reduction(kept, stand_ins=groups)


def blank_rows(data: Dataset, classes: Ints) -> Floats:
    """The values of new rows of these classes, in which all else is missing."""
    limits.DENSE_CELLS.check(len(classes) * len(data.attributes))
    values = np.full((len(classes), len(data.attributes)), np.nan, order="F")
    values[:, data.index(data.outcome.name)] = classes
    return values


def _centroids(data: Dataset, groups: Ints, classes: Ints) -> Dataset:
    """A made-up row for each group, with the row id 0."""
    count = len(classes)
    values = blank_rows(data, classes)
    for attribute in data.predictors:  # An average of ids or of free text would mean nothing.
        values[:, data.index(attribute.name)] = _typical(attribute, data, groups, count)
    # A group of one is that row itself, to the last digit.
    size_of_own_group = np.bincount(groups + 1)[groups + 1]
    alone = np.flatnonzero((size_of_own_group == 1) & (groups >= 0))
    values[groups[alone]] = data.take(alone).values
    row_ids = np.zeros(count, np.int64)
    row_ids[groups[alone]] = data.row_ids[alone]
    return replace(data, storage=stored(values), weights=group_weights(data, groups), row_ids=row_ids)


def _typical(attribute: Attribute, data: Dataset, groups: Ints, count: int) -> Floats:
    """Each group's mean or commonest label; missing if it has no value."""
    values = data.column(attribute.name)
    weights = data.weights
    known = ~np.isnan(values) & (groups >= 0)
    if not known.all():
        values = values[known]
        groups = groups[known]
        weights = weights[known]
    if attribute.kind is Kind.NOMINAL:
        return _commonest_labels(values.astype(np.int64), len(attribute.labels), groups, weights, count)
    totals = np.bincount(groups, weights, minlength=count)
    sums = np.bincount(groups, weights * values, minlength=count)
    means = np.full(count, np.nan)
    np.divide(sums, totals, out=means, where=totals > 0)
    return means.round() if attribute.kind is Kind.DATE else means


def _commonest_labels(codes: Ints, label_count: int, groups: Ints, weights: Floats, count: int) -> Floats:
    # Only the (group, label) pairs that occur are counted, because a table of all pairs could be huge.
    pairs, pair_of = np.unique(groups * label_count + codes, return_inverse=True)
    heaviest_first = pairs[np.argsort(-np.bincount(pair_of, weights), kind="stable")]
    present_groups, first_pairs = np.unique(heaviest_first // label_count, return_index=True)
    commonest = np.full(count, np.nan)
    commonest[present_groups] = heaviest_first[first_pairs] % label_count
    return commonest
