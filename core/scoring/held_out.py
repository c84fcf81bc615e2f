"""The rows on which predictions are tested, and the kinds of measure that can be taken on them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Floats, Ints, Mask
from ..data import Dataset
from ..data.groups import groups_of
from .confusion import Confusion
from .statistic import Statistic

_MOST_GROUPS = 1000
"""More patients than this are dealt into as many groups. That keeps a stored measure small, and moves the
width of an interval by about 2%."""


def patients_of(data: Dataset) -> Ints:
    """A number from 0 for each row's patient: the group that no split parts, and that intervals count once."""
    return groups_of(data)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each array has an entry per test. Repeated splits test a row more than once."""

    truth: Ints
    weights: Floats
    rows: Ints
    patients: Ints
    split_of: Ints
    """Ascending from 0."""
    test_to_training: float = 0.0
    """The ratio of a split's test rows to its training rows."""

    @classmethod
    def of(cls, data: Dataset, tested: Sequence[Ints], test_to_training: float = 0.0) -> HeldOut:
        """`tested` holds each split's rows of `data`."""
        rows = np.concatenate(tested)
        split_of = np.repeat(np.arange(len(tested)), list(map(len, tested)))
        return cls(data.classes[rows], data.weights[rows], rows, patients_of(data)[rows], split_of, test_to_training)

    def among(self, tests: Ints) -> HeldOut:
        """Some of the tests, such as a subgroup's. They are taken as one split: its parts would be too small."""
        rows, patients = (np.unique(each[tests], return_inverse=True)[1] for each in (self.rows, self.patients))
        return HeldOut(self.truth[tests], self.weights[tests], rows, patients, np.zeros(len(tests), np.intp))

    @cached_property
    def counted(self) -> Floats:
        """Weights by which a row counts once in all, however often it was tested."""
        return self.weights / np.bincount(self.rows)[self.rows]

    @cached_property
    def classes(self) -> list[int]:
        """Those that were tested."""
        return list(np.flatnonzero(np.bincount(self.truth)).tolist())

    @cached_property
    def _splits(self) -> list[slice]:
        stops = np.cumsum(np.bincount(self.split_of)).tolist()
        return list(map(slice, [0, *stops[:-1]], stops, strict=True))

    @cached_property
    def _groups(self) -> Ints:
        return self.patients % _MOST_GROUPS

    def ratio(self, numerator: Array, denominator: Array | float = 1.0, is_count: bool = True) -> Statistic:
        """The weighted sum of the numerators over that of the denominators."""
        hits = self.counted * numerator
        totals = self.counted * denominator
        total = totals.sum() or math.nan
        value = float(hits.sum() / total)
        with np.errstate(invalid="ignore"):
            split_totals = np.bincount(self.split_of, self.weights * denominator)
            by_split = np.bincount(self.split_of, self.weights * numerator) / split_totals
        return self._statistic(value, (hits - value * totals) / total, by_split, totals, is_count)

    def auc(self, is_case: Mask, ranking: Floats) -> Statistic:
        """The chance that a case ranks above a control, with DeLong's influences."""
        value, influence = _auc(is_case, ranking, self.counted)
        by_split = [value]
        if len(self._splits) > 1:
            by_split = [_auc(is_case[split], ranking[split], self.weights[split])[0] for split in self._splits]
        rarer = is_case if 2 * np.count_nonzero(is_case) <= len(is_case) else ~is_case
        return self._statistic(value, influence, np.array(by_split), self.counted * rarer, is_count=False)

    def agreement(
        self, predicted: Ints, classes: int, measure: Callable[[Confusion], tuple[float, Floats]]
    ) -> Statistic:
        """A measure of the whole confusion matrix, from −1 to 1. `measure` also gives its gradient."""
        value, gradient = measure(Confusion.of(self.truth, predicted, self.counted, classes))
        shares = self.counted / self.counted.sum()
        pulls = gradient[self.truth, predicted]
        influence = shares * (pulls - (shares * pulls).sum())
        by_split = [
            measure(Confusion.of(self.truth[split], predicted[split], self.weights[split], classes))[0]
            for split in self._splits
        ]
        return replace(self._statistic(value, influence, np.array(by_split), shares, is_count=False), lowest=-1.0)

    def _statistic(self, value: float, influence: Floats, by_split: Floats, basis: Floats, is_count: bool) -> Statistic:
        """`basis` is the weight with which each test stands behind the measure."""
        return Statistic(
            value,
            np.bincount(self._groups, influence).astype(np.float64),
            by_split,
            effective_count(np.bincount(self.patients, basis)),
            effective_count(np.bincount(self.rows, basis)),
            is_count,
            self.test_to_training,
        )


def effective_count(weights: Array) -> float:
    """Kish's effective sample size: the number of equal weights that would be as informative."""
    total = weights.sum()
    return float(1 / np.square(weights / total).sum()) if total else 0.0


def _auc(is_case: Mask, ranking: Floats, weights: Floats) -> tuple[float, Floats]:
    """The AUC, and each row's influence on it."""
    case_weight = weights[is_case].sum()
    control_weight = weights[~is_case].sum()
    if not (case_weight and control_weight):
        return math.nan, np.zeros(len(weights))
    shares = weights / np.where(is_case, case_weight, control_weight)
    level_of = np.unique(ranking, return_inverse=True)[1]
    cases = np.bincount(level_of, shares * is_case)
    controls = np.bincount(level_of, shares * ~is_case)
    # A tie counts as half.
    controls_below = np.cumsum(controls) - controls / 2
    cases_above = 1 - np.cumsum(cases) + cases / 2
    value = min(1.0, float((cases * controls_below).sum()))
    placements = np.where(is_case, controls_below[level_of], cases_above[level_of])
    return value, shares * (placements - value)
