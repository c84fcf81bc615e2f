"""The confusion matrix, and the rates that are read from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints

_ROUNDING = 1e-12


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
        return self.kappa_with_gradient()[0]

    @property
    def mcc(self) -> float:
        """Matthews' correlation coefficient, in Gorodkin's form for many classes."""
        return self.mcc_with_gradient()[0]

    def kappa_with_gradient(self) -> tuple[float, Floats]:
        """The measure, and its derivative by each cell's share of the total."""
        truly, called = self._margins
        chance = float(truly @ called)
        if chance > 1 - _ROUNDING:
            return math.nan, np.zeros_like(self.counts)
        kappa = (self.correct.value - chance) / (1 - chance)
        return kappa, (np.eye(len(truly)) - (1 - kappa) * np.add.outer(called, truly)) / (1 - chance)

    def mcc_with_gradient(self) -> tuple[float, Floats]:
        """As `kappa_with_gradient`."""
        truly, called = self._margins
        true_spread = float(1 - truly @ truly)
        called_spread = float(1 - called @ called)
        if min(true_spread, called_spread) < _ROUNDING:
            return math.nan, np.zeros_like(self.counts)
        scale = math.sqrt(true_spread * called_spread)
        mcc = (self.correct.value - float(truly @ called)) / scale
        of_covariance = (np.eye(len(truly)) - np.add.outer(called, truly)) / scale
        return mcc, of_covariance + mcc * np.add.outer(truly / true_spread, called / called_spread)

    @property
    def _margins(self) -> tuple[Floats, Floats]:
        """Each class's share of the true classes, and of the predicted ones."""
        shares = self.counts / self.counts.sum()
        return shares.sum(axis=1), shares.sum(axis=0)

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
