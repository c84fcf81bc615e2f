"""Turning groups of rows into one row each."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..algorithm import option
from ..arrays import Floats, Ints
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
    place = np.append(np.argsort(order), -1)
    return Reduction(data.take(rows[order], np.ones(len(rows)) if weights is None else weights[order]), place[groups])


def group_weights(data: Dataset, groups: Ints) -> Floats:
    return np.bincount(groups + 1, data.weights)[1:].astype(np.float64)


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
            groups = np.where(classes[groups] == data.classes, groups, -1)
            rows = np.flatnonzero(groups >= 0)
            matrix = task.matrix if len(rows) == len(data) else task.matrix[rows]
            nearest = rows[Tree(matrix, data.weights[rows], groups[rows]).nodes.nearest]
            return real_rows(data, nearest, groups, group_weights(data, groups) if self.weights else None)
        kept = _centroids(data, groups, classes)
        return Reduction(kept if self.weights else replace(kept, weights=np.ones(len(kept))), groups)


def _centroids(data: Dataset, groups: Ints, classes: Ints) -> Dataset:
    count = len(classes)
    limits.DENSE_CELLS.check(count * len(data.attributes))
    values = np.full((count, len(data.attributes)), np.nan, order="F")
    for attribute in data.predictors:  # An average of ids or of free text would mean nothing.
        values[:, data.index(attribute.name)] = _typical(attribute, data, groups, count)
    values[:, data.index(data.outcome.name)] = classes
    # A group of one is that row itself, to the last digit.
    alone = np.flatnonzero((np.bincount(groups + 1)[groups + 1] == 1) & (groups >= 0))
    row_ids = np.zeros(count, np.int64)
    values[groups[alone]], row_ids[groups[alone]] = data.take(alone).values, data.row_ids[alone]
    return replace(data, storage=stored(values), weights=group_weights(data, groups), row_ids=row_ids)


def _typical(attribute: Attribute, data: Dataset, groups: Ints, count: int) -> Floats:
    """Each group's mean or commonest label; missing if it has no value."""
    values, weights = data.column(attribute.name), data.weights
    if not (known := ~np.isnan(values) & (groups >= 0)).all():
        values, groups, weights = values[known], groups[known], weights[known]
    typical = np.full(count, np.nan)
    if attribute.kind is Kind.NOMINAL:
        labels = len(attribute.labels)
        cells, cell_of = np.unique(groups * labels + values.astype(np.int64), return_inverse=True)
        cells = cells[np.argsort(-np.bincount(cell_of, weights), kind="stable")]
        owners, first = np.unique(cells // labels, return_index=True)
        typical[owners] = cells[first] % labels
        return typical
    totals = np.bincount(groups, weights, count)
    np.divide(np.bincount(groups, weights * values, count), totals, out=typical, where=totals > 0)
    return typical.round() if attribute.kind is Kind.DATE else typical
