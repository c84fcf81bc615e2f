"""The confusion matrix, and the rates that are read from it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints


class Proportion(NamedTuple):
    hits: float
    total: float

    @property
    def value(self) -> float:
        return self.hits / self.total if self.total > 0 else math.nan


class Rates(NamedTuple):
    """One class against all the others."""

    sensitivity: Proportion
    specificity: Proportion
    ppv: Proportion
    npv: Proportion

    @property
    def f_measure(self) -> float:
        return Proportion(2 * self.ppv.hits, self.ppv.total + self.sensitivity.total).value


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Floats
    """Summed weights, with a row per true class and a column per predicted class."""

    @classmethod
    def of(cls, truth: Ints, predicted: Ints, weights: Floats, classes: int) -> Confusion:
        counts = np.bincount(truth * classes + predicted, weights, classes**2).reshape(classes, classes)
        return cls(counts.astype(np.float64))

    @property
    def correct(self) -> Proportion:
        return Proportion(float(self.counts.trace()), float(self.counts.sum()))

    @property
    def kappa(self) -> float:
        chance = float((self.counts.sum(axis=0) * self.counts.sum(axis=1)).sum() / self.counts.sum() ** 2)
        return (self.correct.value - chance) / (1 - chance) if chance < 1 else math.nan

    def rates(self, positive: int) -> Rates:
        others = np.arange(len(self.counts)) != positive
        true_positives = float(self.counts[positive, positive])
        true_negatives = float(self.counts[others][:, others].sum())
        false_negatives = float(self.counts[positive, others].sum())
        false_positives = float(self.counts[others, positive].sum())
        return Rates(
            Proportion(true_positives, true_positives + false_negatives),
            Proportion(true_negatives, true_negatives + false_positives),
            Proportion(true_positives, true_positives + false_positives),
            Proportion(true_negatives, true_negatives + false_negatives),
        )
