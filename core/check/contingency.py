"""One column's values against the classes, and how well they tell a class from the others."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, Ints
from ..data import Attribute, Dataset, Kind

_MOST_ROWS = 20_000
_MOST_SPARSE_COLUMNS = 200


def examined_predictors(data: Dataset) -> list[Attribute]:
    """Of a sparse table, whose numbers are word counts or the like, only the other columns and the last few."""
    if not data.is_sparse:
        return list(data.predictors)
    last = data.predictors[-_MOST_SPARSE_COLUMNS:]
    return [*(each for each in data.predictors[: -len(last) or None] if each.kind is not Kind.NUMERIC), *last]


def sampled_rows(data: Dataset) -> Ints:
    """Rows with an outcome: all, or enough to measure on."""
    rows = np.flatnonzero(data.classes >= 0)
    if len(rows) <= _MOST_ROWS:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))


@dataclass(frozen=True, eq=False)
class Contingency:
    counts: Array
    """A row for each value that occurs, ascending, and a column for each class."""
    missing: Array
    """The rows of each class that have no value."""

    @classmethod
    def of(cls, values: Floats, classes: Ints, class_count: int) -> Contingency:
        known = ~np.isnan(values)
        levels, level_of = np.unique(values[known], return_inverse=True)
        counts = np.bincount(level_of * class_count + classes[known], minlength=len(levels) * class_count)
        return cls(counts.reshape(len(levels), class_count), np.bincount(classes[~known], minlength=class_count))

    @property
    def with_missing(self) -> Array:
        """With a missing value as one more value."""
        return np.vstack([self.counts, self.missing])

    @property
    def presence(self) -> Array:
        """Two rows: those with a value, and those without."""
        return np.vstack([self.counts.sum(axis=0), self.missing])


def lookup_skill(counts: Array) -> Floats:
    """For each class, sensitivity + specificity − 1 (Youden's J) of calling it by each row's value.

    Each row is left out of its own value's counts, or a column of many rare values would seem perfect.
    """
    others = counts.sum(axis=1, keepdims=True) - counts
    cases = np.maximum(counts.sum(axis=0), 1)
    controls = np.maximum(others.sum(axis=0), 1)
    hits = counts * ((counts - 1) / cases > others / controls)
    false_alarms = others * (counts / cases > (others - 1) / controls)
    return np.asarray(hits.sum(axis=0) / cases - false_alarms.sum(axis=0) / controls)


def marker_skill(counts: Array) -> Floats:
    """For each class, Youden's J of the one value that best marks it, or marks the other classes."""
    others = counts.sum(axis=1, keepdims=True) - counts
    gaps = counts / np.maximum(counts.sum(axis=0), 1) - others / np.maximum(others.sum(axis=0), 1)
    return np.asarray(np.abs(gaps).max(axis=0))


def cutoff_skill(table: Contingency) -> Floats:
    """For each class, Youden's J of the best cut-off. Rows with no value count against it."""
    totals = table.counts.sum(axis=0) + table.missing
    cases = np.maximum(totals, 1)
    controls = np.maximum(totals.sum() - totals, 1)
    others = table.counts.sum(axis=1, keepdims=True) - table.counts
    below = np.cumsum(table.counts / cases - others / controls, axis=0)
    if not len(below):
        return np.zeros(len(totals))
    return np.asarray(np.maximum(below, below[-1] - below).max(axis=0))
